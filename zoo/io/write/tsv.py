"""A row a residue."""

from collections.abc import Iterable, Sequence

import numpy as np

from zoo.core.precision import rounded, thousandths
from zoo.io.escape import cell
from zoo.tasks.base import Task
from zoo.tasks.letters import of_letters, two_class_findings
from zoo.tasks.numbers import of_numbers
from zoo.tasks.prediction import Prediction

# Looking a number's text up is several times faster than formatting it.
_THOUSANDTHS = np.array([f"{n / 1000:.3f}" for n in range(1001)], object)


def header(tasks: Sequence[Task]) -> str:
    first, last = ["id", "position", "residue"], ["profile"]
    for task in of_letters(tasks):
        (last if task.has_last_columns else first).extend([task.name, f"{task.name}_confidence"])
    last += [task.name for task in of_numbers(tasks)]
    last += [f"{task.name}_probability" for task in two_class_findings(tasks)]
    return "\t".join([*first, *last, "model", "version"]) + "\n"


def record(prediction: Prediction) -> str:
    length = len(prediction.sequence)
    first = [[cell(prediction.id)] * length, map(str, range(1, length + 1)), prediction.sequence]
    last: list[Iterable[str]] = [["yes" if prediction.used_profile else "no"] * length]
    for task, labels in prediction.labels.items():
        columns = labels, _texts(prediction.confidence[task])
        (last if prediction.tasks[task].has_last_columns else first).extend(columns)
    last += [map("{:.3f}".format, rounded(x).tolist()) for x in prediction.values.values()]
    last += map(_texts, prediction.probability.values())
    end = f"\t{cell(prediction.model)}\t{cell(prediction.version)}\n"
    return end.join(map("\t".join, zip(*first, *last, strict=True))) + end


def _texts(probabilities: np.ndarray) -> list[str]:
    return _THOUSANDTHS[thousandths(probabilities)].tolist()
