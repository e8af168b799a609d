"""The decoders of tasks that give each residue a number."""

import numpy as np

from .batch import Batch, Declaration, Decoder, Results
from .rule import Rule


class NumberDecoder(Decoder):
    """The network gives the range from `low` to `high` on a scale from -1 to 1."""

    is_reported = True

    def __init__(self, task: Declaration) -> None:
        super().__init__(task)
        self._low, self._high = task["low"], task["high"]

    def decode(self, batch: Batch, rule: Rule, results: Results) -> None:
        share = (batch.scores[self.name][0].clip(-1, 1) + 1) / 2
        results.values[self.name] = self._low + (self._high - self._low) * share


class AngleDecoder(Decoder):
    """The network gives the sine and the cosine."""

    is_reported = True

    def decode(self, batch: Batch, rule: Rule, results: Results) -> None:
        results.values[self.name] = np.degrees(np.arctan2(*batch.scores[self.name]))
