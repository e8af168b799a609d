"""A model folder's weights: safetensors and, for an int8 language model, its backbone file."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save

from zoo.architecture import EsmArchitecture, read_architecture
from zoo.backbone import read_backbone
from zoo.errors import InputError
from zoo.features import Arrays
from zoo.files import mapped, replacing
from zoo.manifest import BACKBONE, WEIGHTS, Manifest, checksum
from zoo.rounding import as_floats, round_kernel

_LARGE = 10_000


def save_weights(folder: Path, weights: Mapping[str, np.ndarray], bits: int | None = None) -> None:
    """With `bits`, the large kernels are rounded to that many and stored as int8."""
    tensors = dict(weights)
    for name, kernel in weights.items():
        if bits and "kernel" in name and kernel.size >= _LARGE:
            tensors |= round_kernel(name, kernel, bits)
    with replacing(folder / WEIGHTS) as partial:
        partial.write_bytes(save({name: np.ascontiguousarray(x) for name, x in tensors.items()}))


def own_weights(folder: Path, manifest: Manifest) -> Arrays:
    """Without those of a backbone file."""
    return as_floats(load(manifest.read_file(folder, WEIGHTS)))


def load_weights(folder: Path, manifest: Manifest) -> Arrays:
    weights, shape = own_weights(folder, manifest), read_architecture(manifest.architecture)
    if isinstance(shape, EsmArchitecture) and "embedding.table" not in weights:
        weights |= as_floats(read_backbone(backbone_content(folder, manifest), shape))
    return weights


def backbone_content(
    folder: Path, manifest: Manifest, source: Path | None = None
) -> bytes | memoryview:
    """The folder's backbone file or, where a frozen model has none, the cache's."""
    shape = read_architecture(manifest.architecture)
    assert isinstance(shape, EsmArchitecture)
    if not shape.frozen:
        return manifest.read_file(folder, BACKBONE)
    path = folder / BACKBONE
    if not path.exists():
        from zoo.hub import cached_backbone

        path = cached_backbone(shape, source)
    content = mapped(path)
    if BACKBONE in manifest.checksums and checksum(content) != manifest.checksums[BACKBONE]:
        raise InputError(f"{path} is damaged; remove it to have it made again")
    return content
