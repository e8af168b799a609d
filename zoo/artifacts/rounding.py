"""Kernels as int8, with a scale for each output channel."""

from collections.abc import Mapping

import numpy as np

from zoo.core.features import SCALE, Arrays


def round_kernel(name: str, kernel: np.ndarray, bits: int) -> Arrays:
    largest = np.abs(kernel).max(axis=tuple(range(kernel.ndim - 1)))
    scale = np.maximum(largest, np.float32(1e-12)) / (2 ** (bits - 1) - 1)
    return {name: np.rint(kernel / scale).astype(np.int8), name + SCALE: scale}


def as_floats(tensors: Mapping[str, np.ndarray]) -> Arrays:
    return {
        name: tensor * tensors[name + SCALE] if tensor.dtype == np.int8 else tensor
        for name, tensor in tensors.items()
        if not name.endswith(SCALE)
    }
