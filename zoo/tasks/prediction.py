"""What a model says about one protein."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from zoo.core.chain import UNLABELLED
from zoo.core.sequence import unknown_runs
from zoo.core.version import VERSION


class Segment(NamedTuple):
    """A run of one label, 1-based and inclusive."""

    label: str
    start: int
    end: int


def runs(labels: str) -> list[Segment]:
    """The runs in a string of labels, but for unlabelled ones."""
    found = re.finditer(r"(.)\1*+", labels)
    return [Segment(run[1], run.start() + 1, run.end()) for run in found if run[1] != UNLABELLED]


@dataclass(frozen=True, eq=False)
class Prediction:
    id: str
    sequence: str
    model: str
    labels: dict[str, str]
    """For each task of letters, one letter a residue."""
    probabilities: dict[str, np.ndarray] = field(repr=False)
    """For the same tasks, (L, classes) with the columns in the order of the task's letters."""
    tasks: Mapping[str, Any] = field(repr=False)
    """The model's declaration of each task, which need not be in `zoo.TASKS`."""
    values: dict[str, np.ndarray] = field(default_factory=dict, repr=False)
    """For each task of numbers, (L,) float32."""
    used_profile: bool = False
    description: str = ""
    version: str = VERSION
    """Of the zoo that made it."""

    @property
    def own_tasks(self) -> list[Any]:
        """The declarations of the tasks that it has results for."""
        return [self.tasks[name] for name in [*self.labels, *self.values]]

    @cached_property
    def confidence(self) -> dict[str, np.ndarray]:
        """For each task, the probability of each reported label."""
        residues = np.arange(len(self.sequence))
        return {
            task: self.probabilities[task][residues, self.tasks[task].encode(labels)]
            for task, labels in self.labels.items()
        }

    @cached_property
    def probability(self) -> dict[str, np.ndarray]:
        """For each finding of two classes, its probability at each residue, whatever the label."""
        return {
            task: table[:, 0]
            for task, table in self.probabilities.items()
            if self.tasks[task].is_two_class_finding
        }

    @property
    def findings(self) -> list[str]:
        """In words, such as `signal peptide 1-21`."""
        return list(dict.fromkeys(text for task in self.own_tasks for text in task.describe(self)))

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
        pattern = self.tasks[task].features
        for feature in re.finditer(pattern, labels) if pattern else ():
            span = slice(*feature.span())
            if known[span].strip(UNLABELLED.encode()):
                known[span] = feature[0].encode()
        return known.decode()

    def known_values(self, task: str) -> np.ndarray:
        """The numbers, with NaN along the long runs of X."""
        values = self.values[task].copy()
        for start, end in self.unknown_runs:
            values[start - 1 : end] = np.nan
        return values

    def segments(self, task: str) -> list[Segment]:
        """The runs of one label in `known_labels`, for the task of that name."""
        return runs(self.known_labels(task))

    def select(self, tasks: Sequence[str]) -> Self:
        """The results of the tasks with these names, in this order."""

        def chosen(results: dict[str, Any]) -> dict[str, Any]:
            return {task: results[task] for task in tasks if task in results}

        probabilities = chosen(self.probabilities)
        return replace(
            self,
            labels=chosen(self.labels),
            probabilities=probabilities,
            values=chosen(self.values),
        )
