"""ESM-2's weights under our names, and the int8 file that the exported graphs read them from.

The file is its tensors back to back, with no header. The shipped graphs hold offsets into a
copy that each user's machine writes, so no library's choices may enter its layout.
"""

from collections.abc import Iterable, Iterator
from math import prod
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import safe_open

from zoo.architecture import EsmArchitecture
from zoo.features import ESM_VOCABULARY, Arrays
from zoo.rounding import SCALE, round_kernel

BITS = 7
"""Without VNNI, x86 adds pairs of products in 16 bits, which 8-bit weights can overflow."""


class Stored(NamedTuple):
    dtype: np.dtype
    dims: tuple[int, ...]
    offset: int

    @property
    def length(self) -> int:
        return prod(self.dims) * self.dtype.itemsize


def _parts(shape: EsmArchitecture) -> Iterator[tuple[str, tuple[int, ...], list[str]]]:
    """Each weight's name and dimensions, and the checkpoint's tensors that make it up."""
    width = shape.width

    def norm(name: str, source: str) -> Iterator[tuple[str, tuple[int, ...], list[str]]]:
        yield f"{name}.gamma", (width,), [f"{source}.weight"]
        yield f"{name}.beta", (width,), [f"{source}.bias"]

    yield "embedding.table", (ESM_VOCABULARY, width), ["esm.embeddings.word_embeddings.weight"]
    for number in range(shape.layers):
        name, layer = f"layer{number}", f"esm.encoder.layer.{number}"
        yield from norm(f"{name}_attention_norm", f"{layer}.attention.LayerNorm")
        yield from norm(f"{name}_feed_norm", f"{layer}.LayerNorm")
        for part, inputs, outputs, sources in [
            ("qkv", 1, 3, [f"attention.self.{role}" for role in ("query", "key", "value")]),
            ("out", 1, 1, ["attention.output.dense"]),
            ("up", 1, 4, ["intermediate.dense"]),
            ("down", 4, 1, ["output.dense"]),
        ]:
            dims = (1, inputs * width, outputs * width)
            yield f"{name}_{part}.kernel1", dims, [f"{layer}.{s}.weight" for s in sources]
            yield f"{name}_{part}.bias", dims[2:], [f"{layer}.{s}.bias" for s in sources]
    yield from norm("backbone", "esm.encoder.emb_layer_norm_after")


def backbone_sizes(shape: EsmArchitecture) -> dict[str, int]:
    return {name: prod(dims) for name, dims, _ in _parts(shape)}


def checkpoint_weights(shape: EsmArchitecture, file: Path) -> Iterator[tuple[str, np.ndarray]]:
    """One weight at a time, from a Hugging Face checkpoint."""
    with safe_open(file, "numpy") as checkpoint:
        for name, dims, sources in _parts(shape):
            joined = np.concatenate([checkpoint.get_tensor(source) for source in sources])
            yield name, joined.T[None] if len(dims) == 3 else joined


def layout(shape: EsmArchitecture) -> dict[str, Stored]:
    places, offset = {}, 0
    for name, dims, _ in _parts(shape):
        tensors = [(name, "<f4", dims)]
        if len(dims) == 3:
            tensors = [(name, "i1", dims), (name + SCALE, "<f4", dims[2:])]
        for key, dtype, own_dims in tensors:
            places[key] = Stored(np.dtype(dtype), own_dims, offset)
            offset += places[key].length
    return places


def write_backbone(
    path: Path, shape: EsmArchitecture, weights: Iterable[tuple[str, np.ndarray]]
) -> None:
    """`weights` may come in any order, and may include others."""
    places = layout(shape)
    with path.open("wb") as file:
        for name, array in weights:
            tensors = round_kernel(name, array, BITS) if name + SCALE in places else {name: array}
            for key in tensors.keys() & places.keys():
                file.seek(places[key].offset)
                file.write(np.ascontiguousarray(tensors[key], places[key].dtype).data)


def read_backbone(content: bytes | memoryview, shape: EsmArchitecture) -> Arrays:
    """The tensors as they are stored."""
    return {
        name: np.frombuffer(content, dtype, prod(dims), offset).reshape(dims)
        for name, (dtype, dims, offset) in layout(shape).items()
    }
