"""What a model says about one protein."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from zoo.errors import needs_extra
from zoo.sequence import unknown_runs
from zoo.tasks import FEATURES, TASKS, UNLABELLED, Task

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


class Segment(NamedTuple):
    """A run of one label, 1-based and inclusive."""

    label: str
    start: int
    end: int


def runs(labels: str) -> list[Segment]:
    """The runs in a string of labels, but for unlabelled ones."""
    found = re.finditer(r"(.)\1*+", labels)
    return [Segment(run[1], run.start() + 1, run.end()) for run in found if run[1] != UNLABELLED]


def signal_length(labels: str) -> int:
    return len(labels) - len(labels.lstrip("S"))


@dataclass(frozen=True, eq=False)
class Prediction:
    id: str
    sequence: str
    model: str
    labels: dict[str, str]
    """For each task, one letter a residue."""
    probabilities: dict[str, np.ndarray] = field(repr=False)
    """For each task, (L, classes) with the columns in the order of the task's letters."""
    used_profile: bool = False
    description: str = ""
    tasks: Mapping[str, Task] = field(default_factory=lambda: TASKS, repr=False)
    """By name. That of a model which a user trained may not be in `zoo.TASKS`."""

    @cached_property
    def confidence(self) -> dict[str, np.ndarray]:
        """For each task, the probability of each reported label."""
        residues = np.arange(len(self.sequence))
        return {
            task: self.probabilities[task][residues, self.tasks[task].encode(labels)]
            for task, labels in self.labels.items()
        }

    @cached_property
    def unknown_runs(self) -> list[tuple[int, int]]:
        """(start, end) of each long run of X."""
        return unknown_runs(self.sequence)

    @property
    def unknown_residues(self) -> int:
        """How many residues those runs hold."""
        return sum(end - start + 1 for start, end in self.unknown_runs)

    def known_labels(self, task: str) -> str:
        """The labels, with `?` along the long runs of X.

        A feature that has a known residue, such as a membrane helix, stays whole.
        """
        labels = self.labels[task]
        if not self.unknown_runs:
            return labels
        known = bytearray(labels, "ascii")
        for start, end in self.unknown_runs:
            known[start - 1 : end] = UNLABELLED.encode() * (end - start + 1)
        for feature in re.finditer(FEATURES[task], labels) if task in FEATURES else ():
            span = slice(*feature.span())
            if known[span].strip(UNLABELLED.encode()):
                known[span] = feature[0].encode()
        return known.decode()

    def segments(self, task: str) -> list[Segment]:
        """The runs of one label in `known_labels`."""
        return runs(self.known_labels(task))

    def select(self, tasks: Sequence[str]) -> "Prediction":
        return replace(
            self,
            labels={task: self.labels[task] for task in tasks},
            probabilities={task: self.probabilities[task] for task in tasks},
        )

    def to_dataframe(self) -> "DataFrame":
        """A row a residue, indexed by position, with each task's label and confidence."""
        with needs_extra("notebook"):
            import pandas as pd

        columns: dict[str, object] = {"residue": list(self.sequence)}
        for task, labels in self.labels.items():
            columns |= {task: list(labels), f"{task}_confidence": self.confidence[task]}
        return pd.DataFrame(columns, pd.RangeIndex(1, len(self.sequence) + 1, name="position"))

    def plot(self) -> "Figure":
        """A track a task: colour is the label and height its confidence."""
        with needs_extra("notebook"):
            from zoo.io.write.plot import plot

        return plot(self)

    def _repr_html_(self) -> str:
        from zoo.io.write.html import notebook_view

        return notebook_view(self)
