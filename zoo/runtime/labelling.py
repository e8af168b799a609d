"""From a network's log-probabilities to labels and calibrated probabilities.

Arrays here are (classes, residues), for many proteins end to end.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from zoo.features import Arrays
from zoo.runtime.coils import decode_coils
from zoo.runtime.topology import SIGNAL, decode_topology
from zoo.runtime.viterbi import Grammar, Viterbi
from zoo.tasks import CLEAVAGE, HEADS, SS3, SS3_OF_SS8, Task

_EVEN_CUT = np.float32(4)
"""A cleavage head's log-odds, negated, at a residue that it knows nothing about."""
_FLOOR = np.float32(-30)
"""No label is ever impossible to the network, so a grammar can always be obeyed."""


class Scored(NamedTuple):
    """What the network says about one protein."""

    heads: Arrays
    """(L, classes) log-probabilities of each output."""
    path: np.ndarray | None = None
    """The labels of the only head, if a beam search has chosen them."""


def split_heads(outputs: Iterable[np.ndarray], heads: Sequence[Task]) -> Iterator[Scored]:
    """Each of `outputs` has the columns of all heads side by side."""
    edges = pairwise(accumulate((len(head.letters) for head in heads), initial=0))
    columns = {head.name: slice(*edge) for head, edge in zip(heads, edges, strict=True)}
    for rows in outputs:
        yield Scored({head: rows[:, part] for head, part in columns.items()})


@dataclass(frozen=True)
class Rule:
    """How one task's labels are chosen and its probabilities calibrated."""

    bias: list[float] = field(default_factory=list)
    """Added to each class before choosing. For two classes, this is a threshold."""
    grammars: list[Grammar] = field(default_factory=list)
    weight: float = 1.0
    """Of the network's scores against the grammars'."""
    cut_weight: float = 1.0
    """The same for a cleavage head."""
    ss3_weight: float = 0.0
    """Of a class of ss3, in the choice among the ss8 labels: the wrong helix beats no helix."""
    length_slope: float = 0.0
    """Added to the first class for each unit of `log_length`."""
    temperature: float = 1.0
    offsets: list[list[float]] = field(default_factory=list)
    """Added after the temperature. The row is that of the chosen label."""


class Batch:
    def __init__(self, proteins: Sequence[Scored], tasks: Mapping[str, Task] = HEADS) -> None:
        self.tasks = tasks
        self.lengths = np.array([len(next(iter(p.heads.values()))) for p in proteins])
        self.scores = _reconcile(
            {
                head: np.maximum(
                    np.concatenate([p.heads[head] for p in proteins]).T, _FLOOR, order="C"
                )
                for head in proteins[0].heads
            }
        )
        paths = [protein.path for protein in proteins if protein.path is not None]
        self.path = np.concatenate(paths) if paths else None

    def log_length(self) -> np.ndarray:
        """For each residue. It is zero for a typical chain, and level beyond the usual ones."""
        lengths = self.lengths.clip(50, 800)
        return np.log(lengths / 200).astype(np.float32).repeat(self.lengths)

    def add_length_prior(self, task: str, slope: float) -> None:
        if slope:
            self.scores[task][0] += np.float32(slope) * self.log_length()

    def choose(self, task: str, rule: Rule, chosen: Arrays) -> np.ndarray:
        """`chosen` holds the labels of the tasks before this one."""
        scores = self.scores[task]
        if rule.bias:
            scores = scores + np.array(rule.bias, np.float32)[:, None]
        if self.path is not None:
            return self.path
        if rule.ss3_weight:
            odds = np.exp(scores)
            return (odds + np.float32(rule.ss3_weight) * _by_ss3(odds)[SS3_OF_SS8]).argmax(axis=0)
        if task == "ss8" and "ss3" in chosen:
            scores = np.where(SS3_OF_SS8[:, None] == chosen["ss3"], scores, scores - 1000)
        if task == "topology":
            cuts = np.zeros_like(scores[0])
            if "cleavage" in self.scores:
                cuts = rule.cut_weight * (np.subtract(*self.scores["cleavage"]) + _EVEN_CUT)
            return decode_topology(rule.grammars[0], scores, cuts, self.lengths, rule.weight)
        if task == "coiled_coil":
            return decode_coils(rule.grammars, scores, self.lengths, rule.weight)
        if rule.grammars:
            rows = {letter: row for row, letter in enumerate(self.tasks[task].letters)}
            return Viterbi(rule.grammars[0], rows).decode(rule.weight * scores, self.lengths)
        return (
            (scores[1] > scores[0]).astype(np.intp) if len(scores) == 2 else scores.argmax(axis=0)
        )

    def label(self, rules: Mapping[str, Rule]) -> tuple[Arrays, Arrays]:
        """Labels and probabilities of the tasks in `rules`, and of those that they imply."""
        labels: Arrays = {}
        probabilities = {}
        for task in ruled_tasks(rules):
            self.add_length_prior(task, rules[task].length_slope)
            labels[task] = self.choose(task, rules[task], labels)
            probabilities[task] = calibrate(self.scores[task], labels[task], rules[task])
        if "ss8" in labels:
            labels["ss3"] = SS3_OF_SS8[labels["ss8"]]
            probabilities["ss3"] = np.minimum(_by_ss3(probabilities["ss8"]), 1)
        if "topology" in labels:
            labels["signal_peptide"] = (labels["topology"] != SIGNAL).astype(np.intp)
            signal = probabilities["topology"][SIGNAL]
            probabilities["signal_peptide"] = np.stack([signal, 1 - signal])
        return labels, probabilities


def ruled_tasks(tasks: Iterable[str]) -> list[str]:
    """In the order of choosing: an ss3 head goes first and confines ss8."""
    return sorted((task for task in tasks if task != CLEAVAGE.name), key=lambda task: task != "ss3")


def calibrate(scores: np.ndarray, labels: np.ndarray, rule: Rule) -> np.ndarray:
    logits = scores / np.float32(rule.temperature)
    if rule.offsets:
        logits += np.array(rule.offsets, np.float32).T.take(labels, axis=1)
    odds = np.exp(logits - logits.max(axis=0))
    return odds / _total(odds)


def _total(rows: np.ndarray) -> np.ndarray:
    """Unlike `sum`, this adds in the same order for one residue as for many."""
    return reduce(np.add, rows)


def _by_ss3(ss8: np.ndarray) -> np.ndarray:
    return np.stack([_total(ss8[row == SS3_OF_SS8]) for row in range(len(SS3.letters))])


def _reconcile(scores: Arrays) -> Arrays:
    """Make heads that speak of the same thing agree."""
    if "ss8" in scores and "ss3" in scores:
        scores["ss8"] += (scores["ss3"] - np.log(_by_ss3(np.exp(scores["ss8"]))))[SS3_OF_SS8]
    if "topology" in scores and "signal_peptide" in scores:
        topology, (signal, mature) = scores["topology"], scores.pop("signal_peptide")
        others = np.log(_total(np.exp(np.delete(topology, SIGNAL, axis=0))))
        topology[SIGNAL] = (topology[SIGNAL] + others + signal - mature) / 2
        topology -= np.log(_total(np.exp(topology)))
    return scores
