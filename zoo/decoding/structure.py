"""The decoders of secondary structure, in DSSP's eight classes and in three."""

from functools import cached_property

import numpy as np

from .batch import Arrays, Batch, Declaration, Results
from .calibration import sum_rows
from .letters import LetterDecoder, letters_of
from .rule import Rule
from .viterbi import Viterbi, shortest_runs

THREE_CLASSES = dict(zip("HGIEBTSC", "HHHEECCC", strict=True))
_SHORTEST_RUNS = {"H": 4, "G": 3, "I": 5, "E": 2}
"""DSSP's, as a helix takes two turns and a ladder two bridges."""


class ThreeClassDecoder(LetterDecoder):
    """Where a network has this head beside the eight-class one, it confines that one's labels."""

    is_decoded_first = True


class EightClassDecoder(LetterDecoder):
    def __init__(self, task: Declaration) -> None:
        super().__init__(task)
        self._coarse = task["coarse"]["name"]
        classes = self.alphabets[self._coarse] = letters_of(task["coarse"])
        self.class_of = np.array([classes.index(THREE_CLASSES[own]) for own in self.letters])
        """The three-class column of each of the eight."""

    @cached_property
    def _possible_runs(self) -> Viterbi:
        return shortest_runs([_SHORTEST_RUNS.get(letter, 1) for letter in self.letters])

    def _by_class(self, odds: np.ndarray) -> np.ndarray:
        return np.stack([sum_rows(odds[row == self.class_of]) for row in range(3)])

    def reconcile(self, scores: Arrays) -> None:
        if self._coarse in scores:
            own_classes = np.log(self._by_class(np.exp(scores[self.name])))
            scores[self.name] += (scores[self._coarse] - own_classes)[self.class_of]

    def decode(self, batch: Batch, rule: Rule, results: Results) -> None:
        super().decode(batch, rule, results)
        results.labels[self._coarse] = self.class_of[results.labels[self.name]]
        by_class = self._by_class(results.probabilities[self.name])
        results.probabilities[self._coarse] = np.minimum(by_class, 1)

    def _best_path(
        self, scores: np.ndarray, batch: Batch, rule: Rule, earlier: Arrays
    ) -> np.ndarray:
        if rule.ss3_weight or rule.keeps_shortest_runs:
            odds = np.exp(scores)
            gains = odds + np.float32(rule.ss3_weight) * self._by_class(odds)[self.class_of]
            if rule.keeps_shortest_runs:
                return self._possible_runs.decode(gains, batch.lengths)
            return gains.argmax(axis=0)
        if self._coarse in earlier:
            is_in_class = self.class_of[:, None] == earlier[self._coarse]
            scores = np.where(is_in_class, scores, scores - 1000)
        return super()._best_path(scores, batch, rule, earlier)
