"""Decoding many proteins at once. Arrays here are (columns, residues), for proteins end to end."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any, ClassVar, NamedTuple

import numpy as np

from .rule import Rule

Arrays = dict[str, np.ndarray]
Declaration = Mapping[str, Any]
"""A task as plain data, such as one of the `heads` of a manifest's `architecture`."""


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


class Decoder:
    """Decodes one head. A subclass serves one kind of task, and this one reports nothing."""

    is_reported: ClassVar[bool] = False
    """False for an output that only training or another head's decoder reads."""
    is_decoded_first: ClassVar[bool] = False

    def __init__(self, task: Declaration) -> None:
        self.name: str = task["name"]
        self.alphabets: dict[str, str] = {}
        """The letters of each task that it labels: its own, and those that follow from it."""

    def to_scores(self, outputs: np.ndarray) -> np.ndarray:
        """From a network's (residues, width) outputs to the (width, residues) that are decoded."""
        return outputs.T

    def reconcile(self, scores: Arrays) -> None:
        """Make the scores of heads that speak of the same thing agree, in place."""

    def decode(self, batch: "Batch", rule: Rule, results: Results) -> None:
        """Add the results of its tasks to `results`."""
        raise NotImplementedError


class Batch:
    """The scores of some proteins, with a decoder for each of the network's heads."""

    def __init__(self, proteins: Sequence[Scored], heads: Sequence[Decoder]) -> None:
        self.lengths = np.array([len(protein.heads[heads[0].name]) for protein in proteins])
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.scores = {
            head.name: head.to_scores(np.concatenate([p.heads[head.name] for p in proteins]))
            for head in heads
        }
        for head in heads:
            head.reconcile(self.scores)
        self.alphabets = {name: own for head in heads for name, own in head.alphabets.items()}
        decoded = [head for head in heads if head.is_reported and head.name in self.scores]
        self.decoding_order = sorted(decoded, key=lambda head: not head.is_decoded_first)
        paths = [protein.path for protein in proteins if protein.path is not None]
        self.path = np.concatenate(paths) if paths else None

    def log_length(self) -> np.ndarray:
        """For each residue. It is zero for a typical chain, and level beyond the usual ones."""
        return np.log(self.lengths.clip(50, 800) / 200).astype(np.float32).repeat(self.lengths)

    def decode(self, rules: Mapping[str, Rule]) -> Results:
        """The results of the heads that have a rule, and of the tasks that follow from them."""
        results = Results()
        for head in self.decoding_order:
            if head.name in rules:
                head.decode(self, rules[head.name], results)
        return results

    def by_protein(self, rules: Mapping[str, Rule]) -> Iterator[dict[str, Any]]:
        """The same for each protein: `labels` as text, (L, classes) `probabilities`, `values`."""
        results = self.decode(rules)
        texts = {
            name: spell(results.labels[name], letters)
            for name, letters in self.alphabets.items()
            if name in results.labels
        }
        for start, end in pairwise(accumulate(self.lengths.tolist(), initial=0)):
            yield {
                "labels": {name: text[start:end] for name, text in texts.items()},
                "probabilities": {
                    name: results.probabilities[name][:, start:end].T.copy() for name in texts
                },
                "values": {name: x[start:end].copy() for name, x in results.values.items()},
            }


def spell(columns: np.ndarray, letters: str) -> str:
    return np.frombuffer(letters.encode(), np.uint8)[columns].tobytes().decode()
