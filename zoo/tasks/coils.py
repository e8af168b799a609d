"""Coiled coils. The decoder places the coils first, and then the heptad register along each."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from zoo.core.features import Arrays
from zoo.decoding.viterbi import Grammar, Viterbi, learn_grammar
from zoo.tasks.base import Column, Rule, Scores
from zoo.tasks.letters import Label, LetterTask
from zoo.tasks.metrics import Pairs, Ratio, correct_residues, pooled, segment_scores

if TYPE_CHECKING:
    from zoo.tasks.labelling import Batch
    from zoo.tasks.rule_search import RuleSearch

HEPTAD = "abcdefg"
SHORTEST_COIL = 21
_NONE = len(HEPTAD)
_COIL = re.compile(f"[{HEPTAD}]{{{SHORTEST_COIL},}}")
_ANY_REGISTER = str.maketrans(HEPTAD, "a" * len(HEPTAD))


class CoilTask(LetterTask, frozen=True, kw_only=True, tag="coils"):
    def _best_path(
        self, scores: np.ndarray, batch: "Batch", rule: Rule, earlier: Arrays
    ) -> np.ndarray:
        places, registers = rule.grammars
        scores, lengths = rule.weight * scores, batch.lengths
        # The likeliest register, not their sum: a helix that fits each a little is no coil.
        none_or_coil = np.stack([scores[_NONE], scores[:_NONE].max(axis=0)])
        in_coil = Viterbi(places, {".": 0, "H": 1, "t": 1}).decode(none_or_coil, lengths) == 1
        labels = np.full(len(in_coil), _NONE)
        if in_coil.any():
            opens = np.diff(in_coil, prepend=False)
            opens[np.cumsum(lengths) - lengths] = True
            coil_lengths = np.diff(np.flatnonzero(opens[in_coil]), append=in_coil.sum())
            register = Viterbi(registers, {letter: row for row, letter in enumerate(HEPTAD)})
            labels[in_coil] = register.decode(scores[:, in_coil], coil_lengths)
        return labels

    def _best_rule(self, search: "RuleSearch") -> Rule:
        start = Rule(grammars=_learn_grammars(search.training_labels))
        return search.climb(start, [HEPTAD], search.quality)

    def _own_metrics(self, pairs: Pairs) -> Scores:
        any_register = pooled([correct_in_any_register(*pair) for pair in pairs])
        return segment_scores("segment", pairs, self.features) | {
            "any_register_accuracy": any_register
        }


def _learn_grammars(labels: Sequence[str]) -> list[Grammar]:
    """In the first grammar, `H` is a coil's obligatory head and `t` its tail."""

    def head_and_tail(coil: re.Match[str]) -> str:
        return ("H" * SHORTEST_COIL).ljust(len(coil[0]), "t")

    places = [re.sub("[^Ht]", ".", _COIL.sub(head_and_tail, text)) for text in labels]
    registers = [coil for text in labels for coil in _COIL.findall(text)]
    return [learn_grammar(places, {"H": (SHORTEST_COIL,) * 2}), learn_grammar(registers)]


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
