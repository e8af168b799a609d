"""Combining the outputs of several networks, outside the graph."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

Scorer = Callable[..., np.ndarray]
Map = Callable[..., Iterable[np.ndarray]]


def mean_of(members: Sequence[Scorer], each: Map = map) -> Scorer:
    """The paper's ensemble: the mean of the members' log-probabilities, not renormalised."""
    if len(members) == 1:
        return members[0]
    return lambda *inputs: np.mean(list(each(lambda member: member(*inputs), members)), axis=0)
