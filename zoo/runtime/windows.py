"""Running a language model, in overlapping windows where a protein is too long for it."""

from collections.abc import Callable

import numpy as np

from zoo.features import esm_tokens

Network = Callable[..., np.ndarray]
"""(T,) `tokens` to (T, columns) log-probabilities."""

WINDOW = 1024
"""Tokens: ESM-2's 1,022 residues and its two end marks."""
_OVERLAP = 192


def windowed(network: Network, residues: np.ndarray, window: int = WINDOW) -> np.ndarray:
    """Windows fade into each other. Only a real end has its mark, as in ESM-2's own training."""
    tokens = esm_tokens(residues)
    if len(tokens) <= window:
        return network(tokens=tokens)[1:-1]
    count = -(-(len(tokens) - _OVERLAP) // (window - _OVERLAP))
    # Equal windows, no longer than they must be: attention costs the square of the length.
    size = -(-(len(tokens) - _OVERLAP) // count) + _OVERLAP
    from_edge = np.minimum(np.arange(1, size + 1), np.arange(size, 0, -1))
    fade = np.minimum(from_edge, _OVERLAP).astype(np.float32)[:, None] ** 2
    starts = np.linspace(0, len(tokens) - size, count).round().astype(int)
    outputs = [network(tokens=tokens[start : start + size]) for start in starts]
    total = np.zeros((len(tokens), outputs[0].shape[1]), np.float32)
    weights = np.zeros((len(tokens), 1), np.float32)
    for start, rows in zip(starts, outputs, strict=True):
        total[start : start + size] += fade * rows
        weights[start : start + size] += fade
    return (total / weights)[1:-1]
