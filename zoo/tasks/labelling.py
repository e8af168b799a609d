"""From a network's outputs to labels, calibrated probabilities and numbers.

Arrays here are (columns, residues), for many proteins end to end.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from zoo.core.features import Arrays
from zoo.tasks.base import Rule, Task
from zoo.tasks.letters import of_letters


class Scored(NamedTuple):
    """What the network says about one protein."""

    heads: Arrays
    """The (L, width) outputs of each head."""
    path: np.ndarray | None = None
    """The labels of the only head, if a beam search has chosen them."""


@dataclass
class Results:
    """By the name of the task."""

    labels: Arrays = field(default_factory=dict)
    probabilities: Arrays = field(default_factory=dict)
    values: Arrays = field(default_factory=dict)


def split_heads(outputs: Iterable[np.ndarray], heads: Sequence[Task]) -> Iterator[Scored]:
    """Each of `outputs` has the columns of all heads side by side."""
    edges = pairwise(accumulate((head.width for head in heads), initial=0))
    columns = {head.name: slice(*edge) for head, edge in zip(heads, edges, strict=True)}
    for rows in outputs:
        yield Scored({head: rows[:, part] for head, part in columns.items()})


def reported_tasks(heads: Sequence[Task]) -> dict[str, Task]:
    """What a network with these heads predicts, in the order of the outputs' columns."""
    return {t.name: t for head in heads for t in (head, *head.implied) if t.is_reported}


class Batch:
    def __init__(self, proteins: Sequence[Scored], heads: Sequence[Task]) -> None:
        self.lengths = np.array([len(protein.heads[heads[0].name]) for protein in proteins])
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.scores = {
            head.name: head.to_scores(np.concatenate([p.heads[head.name] for p in proteins]))
            for head in heads
        }
        for head in heads:
            head.reconcile(self.scores)
        self.tasks = reported_tasks(heads)
        decoded = [head for head in heads if head.is_reported and head.name in self.scores]
        self.decoding_order = sorted(decoded, key=lambda head: not head.is_decoded_first)
        paths = [protein.path for protein in proteins if protein.path is not None]
        self.path = np.concatenate(paths) if paths else None

    def log_length(self) -> np.ndarray:
        """For each residue. It is zero for a typical chain, and level beyond the usual ones."""
        return np.log(self.lengths.clip(50, 800) / 200).astype(np.float32).repeat(self.lengths)

    def decode(self, rules: Mapping[str, Rule]) -> Results:
        """The results of the tasks that have a rule, and of those that they imply."""
        results = Results()
        for task in self.decoding_order:
            if task.name in rules:
                task.decode(self, rules[task.name], results)
        return results

    def by_protein(self, rules: Mapping[str, Rule]) -> Iterator[dict[str, Any]]:
        """The same as the fields of each protein's prediction."""
        results = self.decode(rules)
        texts = {
            task.name: task.spell(results.labels[task.name])
            for task in of_letters(self.tasks.values())
            if task.name in results.labels
        }
        for start, end in pairwise(accumulate(self.lengths.tolist(), initial=0)):
            yield {
                "labels": {name: text[start:end] for name, text in texts.items()},
                "probabilities": {
                    name: results.probabilities[name][:, start:end].T.copy() for name in texts
                },
                "values": {name: x[start:end].copy() for name, x in results.values.items()},
                "tasks": self.tasks,
            }
