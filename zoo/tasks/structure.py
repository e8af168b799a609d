"""Secondary structure, in DSSP's eight classes and in three, and the backbone's angles."""

from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar, cast

import numpy as np

from zoo.core.chain import Chain
from zoo.decoding.rule import Rule
from zoo.decoding.structure import THREE_CLASSES, EightClassDecoder
from zoo.tasks.base import Column, Scores, Task
from zoo.tasks.letters import Label, LetterTask
from zoo.tasks.metrics import Pairs, pooled, segment_overlap, share_correct
from zoo.tasks.numbers import AngleTask

if TYPE_CHECKING:
    from zoo.tasks.rule_search import RuleSearch

_MOST_COST_OF_RUNS = 0.02
"""About half a point of accuracy. Labels that lose more to the shortest runs are not DSSP's."""
_TO_THREE = str.maketrans(THREE_CLASSES)


class ThreeClassTask(LetterTask, frozen=True, kw_only=True, tag="three_class_structure"):
    def truth(self, chain: Chain) -> str:
        return super().truth(chain) if self.name in chain.labels else ss3_labels(SS8.truth(chain))

    def _own_metrics(self, pairs: Pairs) -> Scores:
        return _overlap(pairs)


class EightClassTask(LetterTask, frozen=True, kw_only=True, tag="eight_class_structure"):
    coarse: ThreeClassTask

    marks_resolved_residues: ClassVar[bool] = True

    @property
    def implied(self) -> tuple[Task, ...]:
        return (self.coarse,)

    def _best_rule(self, search: "RuleSearch") -> Rule:
        if not search.may_smooth or self.coarse.name in search.earlier:
            return super()._best_rule(search)
        true_classes = self.coarse.true_columns(search.validation)
        class_of = cast(EightClassDecoder, self.decoder).class_of

        def q8_and_q3(labels: np.ndarray) -> float:
            q3 = share_correct(true_classes, class_of[labels])
            return 3 * share_correct(search.truth, labels) + q3

        rules = (Rule(ss3_weight=w, keeps_shortest_runs=True) for w in (0.0, 0.15, 0.3, 0.6))
        kept = search.best(rules, q8_and_q3)
        free = replace(kept, keeps_shortest_runs=False)
        cost = q8_and_q3(search.choose(free)) - q8_and_q3(search.choose(kept))
        return kept if cost < _MOST_COST_OF_RUNS else free

    def _own_metrics(self, pairs: Pairs) -> Scores:
        return _overlap(pairs)


def _overlap(pairs: Pairs) -> Scores:
    return {"sov": pooled([segment_overlap(*pair) for pair in pairs])}


def ss3_labels(ss8: str) -> str:
    return ss8.translate(_TO_THREE)


_STRAND, _COIL = Label("E", "strand", "#0072b2", "beta_strand"), Label("C", "coil")
SS3 = ThreeClassTask(
    name="ss3",
    subject="structure",
    labels=(Label("H", "helix", "#d55e00", "peptide_helix"), _STRAND, _COIL),
    synonyms=("L-~P", "CCCC"),
    summary=tuple(
        Column(name, "share", letter)
        for name, letter in zip(("helix", "strand", "coil"), "HEC", strict=True)
    ),
    summary_rank=0,
)
SS8 = EightClassTask(
    name="ss8",
    subject="structure",
    labels=(
        Label("H", "alpha helix", "#d55e00", "alpha_helix"),
        Label("G", "3-10 helix", "#e69f00", "three_ten_helix"),
        Label("I", "pi helix", "#8c2d04", "pi_helix"),
        _STRAND,
        Label("B", "bridge", "#56b4e9", "polypeptide_secondary_structure"),
        Label("T", "turn", "#009e73", "polypeptide_turn_motif"),
        Label("S", "bend", "#cc79a7", "polypeptide_secondary_structure"),
        _COIL,
    ),
    synonyms=SS3.synonyms,
    summary=tuple(Column(f"ss8_{letter}", "share", letter) for letter in "HGIEBTSC"),
    summary_rank=90,
    coarse=SS3,
)
PHI = AngleTask(name="phi", subject="structure", colour="#009e73")
PSI = AngleTask(name="psi", subject="structure", colour="#7b3294")
CARTOON_TASKS = (SS3.name, SS8.name)
"""Those that can be drawn as helices and arrows, the best first."""
