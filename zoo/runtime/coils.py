"""Where the coiled coils are first, then the heptad register along each."""

import re
from collections.abc import Sequence

import numpy as np

from zoo.runtime.viterbi import Grammar, Viterbi, learn_grammar

HEPTAD = "abcdefg"
SHORTEST_COIL = 21
_NONE = len(HEPTAD)
_COIL = re.compile(f"[{HEPTAD}]{{{SHORTEST_COIL},}}")


def learn_coils(labels: Sequence[str]) -> list[Grammar]:
    """In the first grammar, `H` is a coil's obligatory head and `t` its tail."""

    def spell(coil: re.Match[str]) -> str:
        return ("H" * SHORTEST_COIL).ljust(len(coil[0]), "t")

    places = [re.sub("[^Ht]", ".", _COIL.sub(spell, text)) for text in labels]
    registers = [coil for text in labels for coil in _COIL.findall(text)]
    return [learn_grammar(places, {"H": (SHORTEST_COIL,) * 2}), learn_grammar(registers)]


def decode_coils(
    grammars: Sequence[Grammar], scores: np.ndarray, lengths: np.ndarray, weight: float
) -> np.ndarray:
    scores = weight * scores
    # The likeliest register, not their sum: a helix that fits all registers a little is no coil.
    pooled = np.stack([scores[_NONE], scores[:_NONE].max(axis=0)])
    in_coil = Viterbi(grammars[0], {".": 0, "H": 1, "t": 1}).decode(pooled, lengths) == 1
    labels = np.full(len(in_coil), _NONE)
    if in_coil.any():
        opens = np.diff(in_coil, prepend=False)
        opens[np.cumsum(lengths) - lengths] = True
        coil_lengths = np.diff(np.flatnonzero(opens[in_coil]), append=in_coil.sum())
        register = Viterbi(grammars[1], {letter: row for row, letter in enumerate(HEPTAD)})
        labels[in_coil] = register.decode(scores[:, in_coil], coil_lengths)
    return labels
