"""A row a protein, with the columns that its tasks declare. Long runs of X count for no share."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial
from operator import attrgetter

import numpy as np

from zoo.core.chain import UNLABELLED
from zoo.core.precision import rounded
from zoo.io.escape import cell
from zoo.tasks.base import Column, Task
from zoo.tasks.findings import Fact, Value
from zoo.tasks.prediction import Prediction


@lru_cache(maxsize=16)
def _columns(tasks: tuple[Task, ...]) -> list[Fact]:
    ranked = sorted(tasks, key=lambda task: (task.summary_rank, task.name))
    return [
        Fact("id", attrgetter("id")),
        Fact("length", lambda prediction: len(prediction.sequence)),
        Fact("unknown", attrgetter("unknown_residues")),
        Fact("profile", lambda prediction: "yes" if prediction.used_profile else "no"),
        *(
            Fact(column.name, partial(_measure, task=task.name, column=column))
            for task in ranked
            for column in task.summary
        ),
        *(fact for task in ranked for fact in task.facts),
        *(Fact(name, attrgetter(name)) for name in ("description", "model", "version")),
    ]


def _measure(prediction: Prediction, task: str, column: Column) -> Value:
    if column.measure == "mean":
        values = rounded(prediction.known_values(task))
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
    return [column.name for column in _columns(tuple(tasks))]


def summarise(prediction: Prediction) -> list[Value]:
    return [column.measure(prediction) for column in _columns(tuple(prediction.own_tasks))]


def header(tasks: Sequence[Task]) -> str:
    return "\t".join(column_names(tasks)) + "\n"


def record(prediction: Prediction) -> str:
    return "\t".join("" if v is None else cell(str(v)) for v in summarise(prediction)) + "\n"
