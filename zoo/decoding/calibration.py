"""From log-probabilities, as (classes, residues), to calibrated probabilities."""

from collections.abc import Sequence
from functools import reduce

import numpy as np


def calibrate(
    scores: np.ndarray, labels: np.ndarray, temperature: float, offsets: Sequence[Sequence[float]]
) -> np.ndarray:
    """The softmax of `scores` over `temperature`, plus each chosen label's row of `offsets`."""
    logits = scores / np.float32(temperature)
    if offsets:
        logits += np.array(offsets, np.float32).T.take(labels, axis=1)
    odds = np.exp(logits - logits.max(axis=0))
    return odds / sum_rows(odds)


def sum_rows(rows: np.ndarray) -> np.ndarray:
    """Unlike `sum`, this adds in the same order for one residue as for many."""
    return reduce(np.add, rows)
