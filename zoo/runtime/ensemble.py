"""Combining and calibrating log-probabilities, outside the graph."""

from collections.abc import Callable, Sequence

import numpy as np

Scorer = Callable[..., np.ndarray]


def mean_of(members: Sequence[Scorer]) -> Scorer:
    """The paper's ensemble: the mean of the members' log-probabilities, not renormalised."""
    if len(members) == 1:
        return members[0]
    return lambda *inputs: np.mean([member(*inputs) for member in members], axis=0)


def to_probabilities(log_probabilities: np.ndarray, temperature: float) -> np.ndarray:
    odds = np.exp((log_probabilities - log_probabilities.max(axis=1, keepdims=True)) / temperature)
    return odds / odds.sum(axis=1, keepdims=True)
