"""A row a protein, with the columns that its tasks declare. Long runs of X count for no share."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from zoo.core.chain import UNLABELLED
from zoo.io.escape import cell
from zoo.tasks.base import Column, Task
from zoo.tasks.prediction import Prediction

Value = str | int | float | None


def _columns(tasks: Iterable[Task]) -> list[tuple[str, Column]]:
    ranked = sorted(tasks, key=lambda task: (task.summary_rank, task.name))
    return [(task.name, column) for task in ranked for column in task.summary]


def _measure(prediction: Prediction, task: str, column: Column) -> Value:
    if column.measure == "mean":
        values = prediction.known_values(task)
        return round(float(np.nanmean(values)), 3) if np.isfinite(values).any() else None
    labels = prediction.known_labels(task)
    if column.measure == "share":
        known = len(labels) - labels.count(UNLABELLED)
        return round(labels.count(column.pattern) / known, 3) if known else None
    if column.measure == "count":
        return len(re.findall(column.pattern, labels))
    first = re.match(column.pattern, labels)
    return first.end() if first else None


def column_names(tasks: Sequence[Task]) -> list[str]:
    return ["id", "length", "unknown", "profile", *(column.name for _, column in _columns(tasks))]


def summarise(prediction: Prediction) -> list[Value]:
    profile = "yes" if prediction.used_profile else "no"
    row: list[Value] = [
        prediction.id,
        len(prediction.sequence),
        prediction.unknown_residues,
        profile,
    ]
    columns = _columns(prediction.tasks[name] for name in [*prediction.labels, *prediction.values])
    return row + [_measure(prediction, task, column) for task, column in columns]


def header(tasks: Sequence[Task]) -> str:
    return "\t".join(column_names(tasks)) + "\n"


def record(prediction: Prediction) -> str:
    return "\t".join("" if v is None else cell(str(v)) for v in summarise(prediction)) + "\n"
