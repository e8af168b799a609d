"""Weights on disk: safetensors, with the large kernels optionally as int8."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save

from zoo.files import replacing
from zoo.manifest import WEIGHTS, Manifest

SCALE = ".scale"
"""The suffix of the tensor that holds an int8 kernel's scale for each output channel."""
_LARGE = 10_000


def save_weights(folder: Path, weights: Mapping[str, np.ndarray], bits: int | None = None) -> None:
    """With `bits`, the large kernels are rounded to that many and stored as int8."""
    tensors = dict(weights)
    for name, kernel in weights.items():
        if bits and "kernel" in name and kernel.size >= _LARGE:
            largest = np.abs(kernel).reshape(-1, kernel.shape[-1]).max(axis=0)
            scale = np.maximum(largest, np.float32(1e-12)) / (2 ** (bits - 1) - 1)
            tensors[name + SCALE] = scale
            tensors[name] = np.rint(kernel / scale).astype(np.int8)
    with replacing(folder / WEIGHTS) as partial:
        partial.write_bytes(save(tensors))


def load_weights(folder: Path, manifest: Manifest) -> dict[str, np.ndarray]:
    return decode_weights(manifest.read_file(folder, WEIGHTS))


def decode_weights(content: bytes) -> dict[str, np.ndarray]:
    tensors = load(content)
    return {
        name: tensor * tensors[name + SCALE] if tensor.dtype == np.int8 else tensor
        for name, tensor in tensors.items()
        if not name.endswith(SCALE)
    }
