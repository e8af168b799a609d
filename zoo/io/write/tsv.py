"""A row a residue."""

from collections.abc import Iterable, Sequence

import numpy as np

from zoo.io.escape import cell
from zoo.tasks.base import Task
from zoo.tasks.letters import of_letters
from zoo.tasks.numbers import of_numbers
from zoo.tasks.prediction import Prediction

# Looking a number's text up is several times faster than formatting it.
_THOUSANDTHS = np.array([f"{n / 1000:.3f}" for n in range(1001)], object)


def thousandths(probabilities: np.ndarray) -> np.ndarray:
    return np.rint(probabilities.astype(np.float64) * 1000).astype(int)


def header(tasks: Sequence[Task]) -> str:
    first, last = ["id", "position", "residue"], ["profile"]
    for task in of_letters(tasks):
        (last if task.has_last_columns else first).extend([task.name, f"{task.name}_confidence"])
    return "\t".join([*first, *last, *(task.name for task in of_numbers(tasks))]) + "\n"


def record(prediction: Prediction) -> str:
    length = len(prediction.sequence)
    first = [[cell(prediction.id)] * length, map(str, range(1, length + 1)), prediction.sequence]
    last: list[Iterable[str]] = [["yes" if prediction.used_profile else "no"] * length]
    for task, labels in prediction.labels.items():
        confidence = _THOUSANDTHS[thousandths(prediction.confidence[task])].tolist()
        (last if prediction.tasks[task].has_last_columns else first).extend([labels, confidence])
    last += [map("{:.3f}".format, values.tolist()) for values in prediction.values.values()]
    return "\n".join(map("\t".join, zip(*first, *last, strict=True))) + "\n"
