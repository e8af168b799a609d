"""A model folder's weights: safetensors and, where it has one, its backbone file."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save

from zoo.artifacts.backbone import read_backbone
from zoo.artifacts.manifest import BACKBONE, WEIGHTS, Manifest, checksum
from zoo.artifacts.rounding import as_floats, round_kernel
from zoo.core.errors import InputError
from zoo.core.features import Arrays
from zoo.core.files import mapped, replacing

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
    weights, backbone = own_weights(folder, manifest), manifest.architecture.backbone
    if backbone and manifest.has_backbone_file:
        weights |= as_floats(read_backbone(backbone_content(folder, manifest), backbone))
    return weights


def backbone_content(
    folder: Path, manifest: Manifest, source: Path | None = None
) -> bytes | memoryview:
    """The folder's backbone file or, where a frozen model has none, the cache's."""
    if not manifest.architecture.is_frozen:
        return manifest.read_file(folder, BACKBONE)
    path = folder / BACKBONE
    if not path.exists() and (backbone := manifest.architecture.backbone):
        from zoo.artifacts.hub import cached_backbone

        path = cached_backbone(backbone, source)
    content = mapped(path)
    if BACKBONE in manifest.checksums and checksum(content) != manifest.checksums[BACKBONE]:
        raise InputError(f"{path} is damaged; remove it to have it made again")
    return content
