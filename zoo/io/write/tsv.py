"""A row a residue."""

from collections.abc import Sequence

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
    columns = [
        name for task in of_letters(tasks) for name in (task.name, f"{task.name}_confidence")
    ]
    numbers = [task.name for task in of_numbers(tasks)]
    return "\t".join(["id", "position", "residue", *columns, "profile", *numbers]) + "\n"


def record(prediction: Prediction) -> str:
    length = len(prediction.sequence)
    columns = [[cell(prediction.id)] * length, map(str, range(1, length + 1)), prediction.sequence]
    for task, labels in prediction.labels.items():
        columns += [labels, _THOUSANDTHS[thousandths(prediction.confidence[task])].tolist()]
    columns.append(["yes" if prediction.used_profile else "no"] * length)
    columns += [map("{:.3f}".format, values.tolist()) for values in prediction.values.values()]
    return "\n".join(map("\t".join, zip(*columns, strict=True))) + "\n"
