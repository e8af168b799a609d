"""Inputs and Keras's outputs for them, which a folder keeps so that a graph can be checked."""

from typing import NamedTuple

import numpy as np
from safetensors.numpy import load, save

from zoo.core.features import Arrays

ROUNDED_TOLERANCE = 0.05
"""On the `mean_gap` of a graph in int8 or float16. Rounded activations cost about 0.01."""


class Pinned(NamedTuple):
    inputs: Arrays
    expected: Arrays

    def to_bytes(self) -> bytes:
        groups = {"input": self.inputs, "output": self.expected}
        return save({f"{g}.{name}": x for g, own in groups.items() for name, x in own.items()})

    @classmethod
    def from_bytes(cls, content: bytes) -> "Pinned":
        groups: dict[str, Arrays] = {"input": {}, "output": {}}
        for key, array in load(content).items():
            group, name = key.split(".", 1)
            groups[group][name] = array
        return cls(groups["input"], groups["output"])


def gaps(actual: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Of probabilities, given as logarithms. For a positive output, a number, it is relative."""
    first, second = (
        np.exp(np.minimum(x, 0)) + np.log1p(np.maximum(x, 0)) for x in (actual, expected)
    )
    return np.abs(first - second)


def mean_gap(actual: np.ndarray, expected: np.ndarray) -> float:
    """Over the residues, of each one's largest."""
    return float(gaps(actual, expected).max(axis=-1).mean())
