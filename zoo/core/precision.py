"""Every format starts from thousandths, so one made from a saved `jsonl` is the same file."""

import numpy as np


def thousandths(numbers: np.ndarray) -> np.ndarray:
    return np.rint(numbers.astype(np.float64) * 1000).astype(int)


def hundredths(numbers: np.ndarray) -> np.ndarray:
    return (thousandths(numbers) + 5) // 10


def rounded(numbers: np.ndarray) -> np.ndarray:
    """As float64, with NaN kept and no negative zero."""
    return np.rint(numbers.astype(np.float64) * 1000) / 1000 + 0.0
