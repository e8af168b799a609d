"""Combining log-probabilities, outside the graph."""

from collections.abc import Callable, Sequence

import numpy as np

Scorer = Callable[..., np.ndarray]


def mean_of(members: Sequence[Scorer]) -> Scorer:
    """The paper's ensemble: the mean of the members' log-probabilities, not renormalised."""
    if len(members) == 1:
        return members[0]
    return lambda *inputs, **named: np.mean(
        [member(*inputs, **named) for member in members], axis=0
    )
