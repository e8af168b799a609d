"""Running a network of limited reach over a longer protein, in windows that overlap."""

from collections.abc import Iterable, Sequence

import numpy as np


def window_spans(length: int, window: int, overlap: int) -> list[slice]:
    """Windows of at most `window` positions, each sharing at least `overlap` with the next."""
    if length <= window:
        return [slice(0, length)]
    count = -(-(length - overlap) // (window - overlap))
    # Equal windows, no longer than they must be: attention costs the square of the length.
    size = -(-(length - overlap) // count) + overlap
    starts = np.linspace(0, length - size, count).round().astype(int)
    return [slice(start, start + size) for start in starts]


def blend(spans: Sequence[slice], outputs: Iterable[np.ndarray], overlap: int) -> np.ndarray:
    """The windows' (positions, width) outputs fade into each other, so that no seam shows."""
    size, length, windows = spans[0].stop, spans[-1].stop, list(outputs)
    if len(windows) == 1:
        return windows[0]
    from_edge = np.minimum(np.arange(1, size + 1), np.arange(size, 0, -1))
    fade = np.minimum(from_edge, overlap).astype(np.float32)[:, None] ** 2
    total = np.zeros((length, windows[0].shape[1]), np.float32)
    weights = np.zeros((length, 1), np.float32)
    for span, rows in zip(spans, windows, strict=True):
        total[span] += fade * rows
        weights[span] += fade
    return total / weights
