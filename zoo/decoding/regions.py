"""The decoder of stretches, which the network alone would give as scattered residues."""

import numpy as np

from .batch import Batch, Declaration, Results
from .letters import LetterDecoder
from .rule import Rule


class RegionDecoder(LetterDecoder):
    def __init__(self, task: Declaration) -> None:
        super().__init__(task)
        self._half_window, self._not_in = task["half_window"], task["not_in"]

    def decode(self, batch: Batch, rule: Rule, results: Results) -> None:
        super().decode(batch, rule, results)
        other, letters = self._not_in
        if other in results.labels:
            columns = [batch.alphabets[other].index(letter) for letter in letters]
            results.labels[self.name][np.isin(results.labels[other], columns)] = 1
            elsewhere = 1 - results.probabilities[other][columns].sum(axis=0)
            found = results.probabilities[self.name][0] * elsewhere.clip(0)
            results.probabilities[self.name] = np.stack([found, 1 - found])

    def scores_in(self, batch: Batch, rule: Rule) -> np.ndarray:
        log_odds = np.subtract(*batch.scores[self.name])
        proteins = np.split(log_odds, batch.starts[1:])
        smooth = np.concatenate([self._averaged(own) for own in proteins], dtype=np.float32)
        return np.stack([smooth, np.zeros_like(smooth)])

    def _averaged(self, values: np.ndarray) -> np.ndarray:
        weights = np.bartlett(2 * self._half_window + 3)[1:-1]
        means = np.convolve(values, weights) / np.convolve(np.ones_like(values), weights)
        return means[self._half_window : self._half_window + len(values)]
