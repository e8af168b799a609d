"""The decoder of coiled coils. It places the coils first, and then the register along each."""

import re
from collections.abc import Sequence

import numpy as np

from .batch import Arrays, Batch
from .letters import LetterDecoder
from .rule import Rule
from .viterbi import Grammar, Viterbi, learn_grammar

HEPTAD = "abcdefg"
SHORTEST_COIL = 21
_NONE = len(HEPTAD)
_COIL = re.compile(f"[{HEPTAD}]{{{SHORTEST_COIL},}}")


class CoilDecoder(LetterDecoder):
    def _best_path(
        self, scores: np.ndarray, batch: Batch, rule: Rule, earlier: Arrays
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


def learn_coils(labels: Sequence[str]) -> list[Grammar]:
    """In the first grammar, `H` is a coil's obligatory head and `t` its tail."""

    def head_and_tail(coil: re.Match[str]) -> str:
        return ("H" * SHORTEST_COIL).ljust(len(coil[0]), "t")

    places = [re.sub("[^Ht]", ".", _COIL.sub(head_and_tail, text)) for text in labels]
    registers = [coil for text in labels for coil in _COIL.findall(text)]
    return [learn_grammar(places, {"H": (SHORTEST_COIL,) * 2}), learn_grammar(registers)]
