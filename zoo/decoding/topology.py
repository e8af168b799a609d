"""Signal peptides and membrane segments first, then the sides between them.

A network tells sides apart only weakly, and summed over a long domain that would outvote a helix.
"""

import re
from collections.abc import Iterable

import numpy as np

from .batch import Arrays, Batch, Declaration, Results
from .calibration import sum_rows
from .letters import FLOOR, LetterDecoder, letters_of
from .rule import Rule
from .viterbi import END, Grammar, Viterbi, learn_grammar

SIGNAL, HELIX, STRAND, REENTRANT, INSIDE, OUTSIDE, NONE = range(len("SMBRIO."))
_LIMITS = {"S": (9, 54), "M": (12, 35), "R": (9, 22)} | dict.fromkeys("BDE", (5, 14))
# A loop is named for what came before it. B is a barrel's first strand, D an even one and E a
# later odd one. So a lone strand, or a re-entrant loop with no membrane around it, is a move that
# was never seen. C is a signal peptide's last residue.
_NEXT_STRAND = {"b": "D", "d": "E", "e": "D"}
_CUT = NONE + 1
_ROWS = {"S": SIGNAL, "C": _CUT, "M": HELIX, "R": REENTRANT} | dict.fromkeys("BDE", STRAND)
_ROWS |= dict.fromkeys(".mbde", NONE)
_ODD_BARREL = -20.0
"""The score of ending a barrel on an odd strand. A clear strand scores more."""
_WHOLE_BARREL = 8
"""The fewest strands with which one chain closes a barrel."""
_EVEN_CUT = np.float32(4)
"""A cleavage head's log-odds, negated, at a residue that it knows nothing about."""


class TopologyDecoder(LetterDecoder):
    def __init__(self, task: Declaration) -> None:
        super().__init__(task)
        self._signal, self._cleavage_head = task["signal"]["name"], task["cleavage_head"]
        self._learns_location = task["learns_location"]
        self.alphabets[self._signal] = letters_of(task["signal"])

    def reconcile(self, scores: Arrays) -> None:
        if self._signal in scores:
            own, (signal, mature) = scores[self.name], scores.pop(self._signal)
            others = np.log(sum_rows(np.exp(np.delete(own, SIGNAL, axis=0))))
            own[SIGNAL] = (own[SIGNAL] + others + signal - mature) / 2
            own -= np.log(sum_rows(np.exp(own)))

    def decode(self, batch: Batch, rule: Rule, results: Results) -> None:
        super().decode(batch, rule, results)
        results.labels[self._signal] = (results.labels[self.name] != SIGNAL).astype(np.intp)
        signal = results.probabilities[self.name][SIGNAL]
        results.probabilities[self._signal] = np.stack([signal, 1 - signal])

    def scores_behind(self, labels: np.ndarray, batch: Batch, rule: Rule) -> np.ndarray:
        scores = self.scores_in(batch, rule)
        if not self._learns_location:
            return scores
        pooled = scores.copy()
        pooled[INSIDE:NONE], pooled[NONE] = FLOOR, np.log(sum_rows(np.exp(scores[INSIDE:])))
        return np.where(labels == NONE, pooled, scores)

    def _best_path(
        self, scores: np.ndarray, batch: Batch, rule: Rule, earlier: Arrays
    ) -> np.ndarray:
        cuts = np.zeros_like(scores[0])
        if self._cleavage_head in batch.scores:
            cuts = rule.cut_weight * (np.subtract(*batch.scores[self._cleavage_head]) + _EVEN_CUT)
        labels = _segments_then_sides(rule.grammars[0], scores, cuts, batch.lengths, rule.weight)
        if self._learns_location:
            _turn_barrels(labels, batch.lengths)
        return labels


def learn_topology(labels: Iterable[str]) -> Grammar:
    grammar = learn_grammar(map(_spell, labels), _LIMITS)
    moves = grammar["moves"]
    if "eD" in moves:
        for move in [move for move in moves if move[0] in "Ee" and move[1] not in "eD"]:
            del moves[move]
        moves |= {before + END: moves.get("d" + END, 0.0) + _ODD_BARREL for before in "Ee"}
    return grammar


def _spell(labels: str) -> str:
    parts, loop = [], "."
    for run in re.findall("S+|M+|B+|R+|[^SMBR]+", labels):
        letter = run[0]
        if letter in "MB":
            letter = _NEXT_STRAND.get(loop, "B") if letter == "B" else letter
            loop = letter.lower()
        elif letter != "S" and (letter != "R" or loop != "m"):
            letter = loop
        parts.append(letter * len(run))
    return re.sub("S(?!S)", "C", "".join(parts))


def _segments_then_sides(
    grammar: Grammar, scores: np.ndarray, cuts: np.ndarray, lengths: np.ndarray, weight: float
) -> np.ndarray:
    """`cuts` scores each residue as the last of a signal peptide."""
    pooled = np.vstack([scores, scores[SIGNAL] + cuts / weight])
    pooled[NONE] = np.logaddexp(np.logaddexp(scores[INSIDE], scores[OUTSIDE]), scores[NONE])
    labels = Viterbi(grammar, _ROWS).decode(weight * pooled, lengths)
    labels[labels == _CUT] = SIGNAL
    in_membrane, starts = (labels == HELIX) | (labels == STRAND), np.cumsum(lengths) - lengths
    for protein in np.flatnonzero(np.logical_or.reduceat(in_membrane, starts)):
        own = slice(starts[protein], starts[protein] + lengths[protein])
        _add_sides(labels[own], in_membrane[own], scores[:, own])
    return labels


def _turn_barrels(labels: np.ndarray, lengths: np.ndarray) -> None:
    """A whole barrel ends in the periplasm, where a domain looks like any exported protein."""
    for own in np.split(labels, np.cumsum(lengths)[:-1]):
        strands = np.count_nonzero(np.diff(own == STRAND, prepend=False) & (own == STRAND))
        if strands >= _WHOLE_BARREL and own[-1] == OUTSIDE:
            own[:] = np.select([own == INSIDE, own == OUTSIDE], [OUTSIDE, INSIDE], own)


def _add_sides(labels: np.ndarray, in_membrane: np.ndarray, scores: np.ndarray) -> None:
    """Sides alternate, so there are two ways round.

    After a signal peptide comes the outside, but for a barrel, whose inside is the periplasm.
    """
    loops = labels == NONE
    crossings = np.cumsum(np.diff(in_membrane, prepend=False) & in_membrane)
    like_first = crossings[loops] % 2 == 0
    inwardness = np.exp(scores[INSIDE, loops]) - np.exp(scores[OUTSIDE, loops])
    exported = labels[0] == SIGNAL and labels[in_membrane][0] == HELIX
    starts_inside = not exported and np.where(like_first, inwardness, -inwardness).sum() >= 0
    labels[loops] = np.where(like_first == starts_inside, INSIDE, OUTSIDE)
