"""Membrane topology and signal peptides, which are decoded together."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from zoo.core.chain import UNLABELLED, Chain
from zoo.core.features import NO_LABEL
from zoo.core.precision import rounded
from zoo.decoding.rule import Rule
from zoo.decoding.topology import INSIDE, NONE, SIGNAL, STRAND, learn_topology
from zoo.tasks import membrane_findings, membrane_metrics
from zoo.tasks.base import Column, Scores, Task
from zoo.tasks.findings import Fact, Value
from zoo.tasks.letters import Label, LetterTask
from zoo.tasks.metrics import Pairs

if TYPE_CHECKING:
    from zoo.tasks.prediction import Prediction
    from zoo.tasks.rule_search import RuleSearch

_SHORTEST_SIGNAL, _LONGEST_SIGNAL = 10, 60
_PERIPLASM = Label("I", "periplasmic side", "#e69f00", "non_cytoplasmic_polypeptide_region")


def without_idle_sides(topology: str) -> str:
    """Where there is no membrane, there are no sides."""
    return topology if re.search("[MB]", topology) else re.sub("[IO]", ".", topology)


class SignalTask(LetterTask, frozen=True, kw_only=True, tag="signal"):
    @property
    def facts(self) -> tuple[Fact, ...]:
        return (Fact(f"{self.name}_probability", self._probability),)

    def _probability(self, prediction: "Prediction") -> float:
        """The mean over the first residues, which every signal peptide covers."""
        return round(float(rounded(prediction.probability[self.name][:_SHORTEST_SIGNAL]).mean()), 3)

    def _own_metrics(self, pairs: Pairs) -> Scores:
        return membrane_metrics.signal_scores(pairs)


class CleavageTask(LetterTask, frozen=True, kw_only=True, tag="cleavage_site"):
    """The last residue of a signal peptide, as a help to the topology's decoder."""

    reach: ClassVar[int] = _LONGEST_SIGNAL + 10

    def truth(self, chain: Chain) -> str:
        start = SIGNAL_PEPTIDE.truth(chain)[:_LONGEST_SIGNAL]
        return re.sub("S(?!S)", "C", start).replace("S", ".").ljust(len(chain), UNLABELLED)


class TopologyTask(LetterTask, frozen=True, kw_only=True, tag="membrane_topology"):
    signal: SignalTask
    cleavage_head: str
    learns_location: bool = False
    """Whether the network gives sides to soluble proteins too, which are then not reported."""

    @property
    def implied(self) -> tuple[Task, ...]:
        return (self.signal,)

    @property
    def facts(self) -> tuple[Fact, ...]:
        def fact(name: str, of_labels: Callable[[str], Value]) -> Fact:
            return Fact(name, lambda prediction: of_labels(prediction.known_labels(self.name)))

        return (
            fact("class", membrane_findings.protein_class),
            fact(self.name, membrane_findings.compact),
            fact("n_terminus", membrane_findings.n_terminal_side),
        )

    def describe(self, prediction: "Prediction") -> list[str]:
        return membrane_findings.phrases(prediction.known_labels(self.name))

    def legend_for(self, labels: str) -> dict[str, Label]:
        """A barrel sits in an outer membrane, whose inside is not the cytoplasm."""
        return self.legend | {"I": _PERIPLASM} if "B" in labels else self.legend

    def findings_in(self, chain: Chain) -> str:
        """Only the scarcest, so that barrels, helical and secreted proteins count apart."""
        truth = self.truth(chain)
        return next((letter for letter in "BMSR" if letter in truth), "")

    def truth(self, chain: Chain) -> str:
        return without_idle_sides(super().truth(chain))

    def targets(self, chain: Chain) -> np.ndarray:
        """For a protein of unknown location, a row marks all the classes that may be true."""
        if not self.learns_location:
            return super().targets(chain)
        targets = self._one_hot(super().truth(chain))
        targets[targets[:, NONE] == 1, INSIDE:] = 1
        return targets

    def loss(self, ops: Any, targets: Any, outputs: Any) -> Any:
        any_of_them = -ops.log(ops.sum(targets * ops.exp(outputs), axis=-1) + 1e-9)
        is_a_choice = ops.sum(targets, axis=-1) > 2
        return ops.where(is_a_choice, any_of_them, super().loss(ops, targets, outputs))

    def lesson(self, outputs: np.ndarray, prediction: "Prediction") -> np.ndarray:
        """The decoder carries a side along a whole loop, which the network alone does not."""
        labels = prediction.labels[self.name]
        return np.exp(outputs) if "." in labels else self._one_hot(labels)

    def mixed(self, targets: np.ndarray, lesson: np.ndarray, share: float) -> np.ndarray:
        is_a_choice = targets.sum(axis=1, keepdims=True) > 2
        return super().mixed(np.where(is_a_choice, np.nan, targets), lesson, share)

    def can_fit_rule_on(self, chain: Chain) -> bool:
        return self.is_in(chain) or self.signal.is_in(chain)

    def _best_rule(self, search: "RuleSearch") -> Rule:
        truths = [(self.truth(chain), self.signal.truth(chain)) for chain in search.validation]

        def quality(labels: np.ndarray) -> float:
            return membrane_metrics.mean_f1(truths, self.spell_each(labels, search.batch.lengths))

        start = Rule(grammars=[learn_topology(search.training_labels)])
        rule = search.climb(start, ["S", "M"], quality)
        # Until strands are favoured enough to make a barrel, a climb has no slope to follow.
        biases = rule.bias + np.outer(np.arange(11) / 2, np.eye(self.width)[STRAND])
        rule = search.best((replace(rule, bias=bias) for bias in biases.tolist()), quality)
        if self.cleavage_head not in search.batch.scores:
            return rule
        rule = search.best((replace(rule, cut_weight=w) for w in (1.0, 2.0, 4.0, 8.0)), quality)
        return search.climb(rule, ["S"], quality)

    def _truth_to_calibrate(self, search: "RuleSearch", labels: np.ndarray) -> np.ndarray:
        """Chains with only a known signal peptide count for that label."""
        signal = self.signal.true_columns(search.validation)
        from_signal = np.select(
            [signal == 0, (signal == 1) & (labels == SIGNAL)], [SIGNAL, NONE], NO_LABEL
        )
        return np.where(search.truth == NO_LABEL, from_signal, search.truth)

    def _own_metrics(self, pairs: Pairs) -> Scores:
        return membrane_metrics.topology_scores(pairs)


def class_of(prediction: "Prediction") -> str:
    """One of DeepTMHMM's classes, or nothing if the model predicts no topology."""
    for task in prediction.own_tasks:
        if isinstance(task, TopologyTask):
            return membrane_findings.protein_class(prediction.known_labels(task.name))
    return ""


_SIGNAL = Label("S", "signal peptide", "#009e73", "signal_peptide")
SIGNAL_PEPTIDE = SignalTask(
    name="signal_peptide",
    subject="membrane",
    labels=(_SIGNAL, Label(".", "mature")),
    rare="S",
    features="S+",
    summary=(Column("cleavage_site", "end", "S+"),),
    summary_rank=30,
)
CLEAVAGE = CleavageTask(
    name="cleavage", subject="membrane", labels=(Label("C", "cut"), Label(".", "none")), rare="C"
)
TOPOLOGY = TopologyTask(
    name="topology",
    subject="membrane",
    labels=(
        _SIGNAL,
        Label("M", "membrane helix", "#d55e00", "transmembrane_helix"),
        Label("B", "membrane strand", "#0072b2", "transmembrane_polypeptide_region"),
        Label("R", "re-entrant", "#cc79a7", "membrane_peptide_loop"),
        Label("I", "inside", "#e69f00", "cytoplasmic_polypeptide_region"),
        Label("O", "outside", "#56b4e9", "non_cytoplasmic_polypeptide_region"),
        Label(".", "no membrane"),
    ),
    rare="SMBR",
    features="S+|M+|B+|R+",
    summary=(Column("membrane_helices", "count", "M+"), Column("membrane_strands", "count", "B+")),
    summary_rank=20,
    signal=SIGNAL_PEPTIDE,
    cleavage_head=CLEAVAGE.name,
    learns_location=True,
)
