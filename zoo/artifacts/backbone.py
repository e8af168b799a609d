"""The int8 file that exported graphs read a backbone's weights from.

The file is its tensors back to back, with no header. The shipped graphs hold offsets into a
copy that each user's machine writes, so no library's choices may enter its layout.
"""

from collections.abc import Iterable, Iterator
from math import prod
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import safe_open

from zoo.artifacts.rounding import round_kernel
from zoo.core.features import SCALE, Arrays
from zoo.families.base import Backbone

BITS = 7
"""Without VNNI, x86 adds pairs of products in 16 bits, which 8-bit weights can overflow."""


class Stored(NamedTuple):
    dtype: np.dtype
    dims: tuple[int, ...]
    offset: int

    @property
    def length(self) -> int:
        return prod(self.dims) * self.dtype.itemsize


def checkpoint_weights(backbone: Backbone, file: Path) -> Iterator[tuple[str, np.ndarray]]:
    """One weight at a time, from a Hugging Face checkpoint."""
    with safe_open(file, "numpy") as checkpoint:
        for name, (dims, sources) in backbone.parts.items():
            joined = np.concatenate([checkpoint.get_tensor(source) for source in sources])
            yield name, joined.T[None] if len(dims) == 3 else joined


def layout(backbone: Backbone) -> dict[str, Stored]:
    places, offset = {}, 0
    for name, (dims, _) in backbone.parts.items():
        tensors = [(name, "<f4", dims)]
        if len(dims) == 3:
            tensors = [(name, "i1", dims), (name + SCALE, "<f4", dims[2:])]
        for key, dtype, own_dims in tensors:
            places[key] = Stored(np.dtype(dtype), own_dims, offset)
            offset += places[key].length
    return places


def write_backbone(
    path: Path, backbone: Backbone, weights: Iterable[tuple[str, np.ndarray]]
) -> None:
    """`weights` may come in any order, and may include others."""
    places = layout(backbone)
    with path.open("wb") as file:
        for name, array in weights:
            tensors = round_kernel(name, array, BITS) if name + SCALE in places else {name: array}
            for key in tensors.keys() & places.keys():
                file.seek(places[key].offset)
                file.write(np.ascontiguousarray(tensors[key], places[key].dtype).data)


def read_backbone(content: bytes | memoryview, backbone: Backbone) -> Arrays:
    """The tensors as they are stored."""
    return {
        name: np.frombuffer(content, dtype, prod(dims), offset).reshape(dims)
        for name, (dtype, dims, offset) in layout(backbone).items()
    }
