"""The best labelling under a grammar that was learned from true labels."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from string import ascii_uppercase
from typing import TypedDict

import numpy as np

START, END = "^", "$"


class Grammar(TypedDict):
    moves: dict[str, float]
    """The log-probability of each pair of letters that can be neighbours."""
    lengths: dict[str, dict[str, float]]
    """The log-probability of each length, for letters whose runs count as one move."""


def learn_grammar(texts: Iterable[str], limits: Mapping[str, tuple[int, int]] = {}) -> Grammar:
    """A move that no text makes is impossible, as is a run outside its letter's `limits`."""
    moves: Counter[str] = Counter()
    runs: dict[str, list[int]] = {letter: [] for letter in limits}
    for text in texts:
        for letter, lengths in runs.items():
            lengths += map(len, re.findall(f"{letter}+", text))
            text = re.sub(f"{letter}+", letter, text)
        moves.update(map("".join, pairwise(START + text + END)))
    totals = {k[0]: sum(n for move, n in moves.items() if move[0] == k[0]) for k in moves}
    return Grammar(
        moves={move: _log(n / totals[move[0]]) for move, n in sorted(moves.items())},
        lengths={k: _length_scores(runs[k], *limits[k]) for k in limits if k in totals},
    )


def _log(probability: float) -> float:
    return round(float(np.log(probability)), 4)


def _length_scores(seen: Sequence[int], shortest: int, longest: int) -> dict[str, float]:
    lengths = np.arange(shortest, longest + 1)
    smoothed = 0.5 + np.exp(-0.5 * np.subtract.outer(lengths, seen) ** 2).sum(axis=1)
    return dict(zip(map(str, lengths), map(_log, smoothed / smoothed.sum()), strict=True))


class Viterbi:
    """A state is a letter and the residues left in its run, so each has few predecessors."""

    def __init__(self, grammar: Grammar, rows: Mapping[str, int]) -> None:
        """`rows` names the row of scores that each letter reads."""
        moves = grammar["moves"]
        letters = sorted({move[0] for move in moves} - {START})
        lengths = {letter: grammar["lengths"].get(letter, {"1": 0.0}) for letter in letters}
        states = [(k, n) for k in letters for n in range(1, max(map(int, lengths[k])) + 1)]
        index = {state: number for number, state in enumerate(states)}

        def entry(before: str, letter: str, left: int) -> float:
            return moves.get(before + letter, -np.inf) + lengths[letter].get(str(left), -np.inf)

        costs = np.full((len(states), len(states)), -np.inf, np.float32)  # (from, to)
        for state, number in index.items():
            costs[[index[k, 1] for k in letters], number] = [entry(k, *state) for k in letters]
            if state[1] > 1:
                costs[number, number - 1] = 0
        self._sources = np.argsort(-costs, axis=0, kind="stable")[: (costs > -np.inf).sum(0).max()]
        self._costs = np.take_along_axis(costs, self._sources, axis=0)
        self._first = np.array([entry(START, *state) for state in states], np.float32)
        self._last = np.array(
            [moves.get(k + END, -np.inf) if n == 1 else -np.inf for k, n in states]
        )
        self._rows = np.array([rows[letter] for letter, _ in states])

    def decode(self, scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """The row of each residue. `scores` is (rows, residues), for proteins end to end."""
        order = np.argsort(-lengths, kind="stable")  # The unfinished proteins are always a prefix.
        starts = (np.cumsum(lengths) - lengths)[order]
        counts = np.searchsorted(-lengths[order], -np.arange(lengths.max())).tolist()
        scores, costs = scores.astype(np.float32, copy=False), self._costs[:, :, None]

        best = self._first[:, None] + scores.take(starts, axis=1)[self._rows]
        trellis = [best]
        for position, count in enumerate(counts[1:], 1):
            arrivals = best[:, :count].take(self._sources, axis=0)
            arrivals += costs
            best = arrivals.max(axis=0)
            best += scores.take(starts[:count] + position, axis=1).take(self._rows, axis=0)
            trellis.append(best)

        path, protein = np.empty(scores.shape[1], np.intp), np.arange(len(lengths))
        states = np.empty(0, np.intp)
        for position in reversed(range(len(counts))):
            best, going = trellis.pop(), protein[: len(states)]
            sources = self._sources[:, states]
            states = sources[(best[sources, going] + self._costs[:, states]).argmax(axis=0), going]
            if len(states) < counts[position]:
                ending = best[:, len(states) :] + self._last[:, None]
                states = np.concatenate([states, ending.argmax(axis=0)])
            path[starts[: len(states)] + position] = states
        return self._rows[path]


def shortest_runs(lengths: Sequence[int]) -> Viterbi:
    """A decoder whose only rule is that each row of scores is chosen so many times running."""
    # A run is an upper-case head of the least length, and then any number of its lower case.
    heads = dict(zip(ascii_uppercase, lengths, strict=False))
    tails = [head.lower() for head, length in heads.items() if length > 1]
    moves = [before + head for before in (START, *heads, *tails) for head in (*heads, END)]
    moves += [before + tail for tail in tails for before in (tail.upper(), tail)]
    grammar = Grammar(
        moves=dict.fromkeys(moves, 0.0), lengths={k: {str(n): 0.0} for k, n in heads.items()}
    )
    return Viterbi(grammar, {k: ascii_uppercase.index(k.upper()) for k in (*heads, *tails)})
