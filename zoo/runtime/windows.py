"""Running a language model, in overlapping windows where a protein is too long for it."""

from collections.abc import Callable, Generator, Iterable, Sequence
from itertools import islice

import numpy as np

from zoo.features import esm_tokens

Network = Callable[[Sequence[np.ndarray]], Iterable[np.ndarray]]
"""The (T,) tokens of each window to its (T, columns) outputs, in order."""

WINDOW = 1024
"""Tokens: ESM-2's 1,022 residues and its two end marks."""
OVERLAP = 192


def windowed(
    network: Network, proteins: Sequence[np.ndarray], marks: bool = False
) -> Generator[np.ndarray, None, None]:
    """Each protein's outputs, and with `marks` those of its start and end marks too.

    Only a real end has its mark, as in ESM-2's own training.
    """
    tokens = [esm_tokens(residues) for residues in proteins]
    spans = [_spans(len(own)) for own in tokens]
    outputs = iter(network([x[span] for x, own in zip(tokens, spans, strict=True) for span in own]))
    for own in spans:
        rows = next(outputs) if len(own) == 1 else _blend(own, islice(outputs, len(own)))
        yield rows if marks else rows[1:-1]


def _spans(length: int) -> list[slice]:
    if length <= WINDOW:
        return [slice(0, length)]
    count = -(-(length - OVERLAP) // (WINDOW - OVERLAP))
    # Equal windows, no longer than they must be: attention costs the square of the length.
    size = -(-(length - OVERLAP) // count) + OVERLAP
    starts = np.linspace(0, length - size, count).round().astype(int)
    return [slice(start, start + size) for start in starts]


def _blend(spans: Sequence[slice], outputs: Iterable[np.ndarray]) -> np.ndarray:
    """The windows fade into each other, so that no seam shows."""
    size, length, windows = spans[0].stop, spans[-1].stop, list(outputs)
    from_edge = np.minimum(np.arange(1, size + 1), np.arange(size, 0, -1))
    fade = np.minimum(from_edge, OVERLAP).astype(np.float32)[:, None] ** 2
    total = np.zeros((length, windows[0].shape[1]), np.float32)
    weights = np.zeros((length, 1), np.float32)
    for span, rows in zip(spans, windows, strict=True):
        total[span] += fade * rows
        weights[span] += fade
    return total / weights
