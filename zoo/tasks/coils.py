"""Coiled coils, with the heptad register along each."""

from typing import TYPE_CHECKING

from zoo.decoding.coils import HEPTAD, learn_coils
from zoo.decoding.rule import Rule
from zoo.tasks.base import Column, Scores
from zoo.tasks.letters import Label, LetterTask
from zoo.tasks.metrics import Pairs, Ratio, correct_residues, pooled, segment_scores

if TYPE_CHECKING:
    from zoo.tasks.rule_search import RuleSearch

_ANY_REGISTER = str.maketrans(HEPTAD, "a" * len(HEPTAD))


class CoilTask(LetterTask, frozen=True, kw_only=True, tag="coils"):
    def _best_rule(self, search: "RuleSearch") -> Rule:
        start = Rule(grammars=learn_coils(search.training_labels))
        return search.climb(start, [HEPTAD], search.quality)

    def _own_metrics(self, pairs: Pairs) -> Scores:
        any_register = pooled([correct_in_any_register(*pair) for pair in pairs])
        return segment_scores("segment", pairs, self.features) | {
            "any_register_accuracy": any_register
        }


def correct_in_any_register(truth: str, predicted: str) -> Ratio:
    return correct_residues(truth.translate(_ANY_REGISTER), predicted.translate(_ANY_REGISTER))


COILED_COIL = CoilTask(
    name="coiled_coil",
    subject="coils",
    labels=(Label(HEPTAD, "coiled coil", "#7b3294", "coiled_coil"), Label(".", "none")),
    rare=HEPTAD,
    features="[a-g]+",
    summary=(Column("coiled_coils", "count", "[a-g]+"),),
    summary_rank=40,
)
