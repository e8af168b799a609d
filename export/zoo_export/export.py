"""A model to a folder that holds all that is needed to run it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
from safetensors.numpy import load

from zoo import decoding
from zoo.artifacts.manifest import BACKBONE, CARD, PINNED, WEIGHTS, Manifest, checksums
from zoo.artifacts.pinned import Pinned
from zoo.artifacts.registry import PRETRAINED, ModelName, Selection, find_member, select
from zoo.artifacts.weights import backbone_content
from zoo.core.errors import InputError, needs_extra
from zoo.core.files import replacing
from zoo_export.parity import Parity

Format = Literal["onnx", "savedmodel"]


def export(
    models: ModelName | Sequence[ModelName], folder: Path, format: Format, int8: bool = False
) -> float:
    """Write `folder` only if its graphs agree with Keras. Returns the largest difference.

    Args:
        models: Shipped names or model folders. Several, or an ensemble, give a subfolder each.
        folder: A new or empty folder.
        format: ONNX graphs, or a TensorFlow SavedModel.
        int8: Whether to store large kernels in a quarter of the space.
    """
    selection = select(models)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder")
    folder.parent.mkdir(parents=True, exist_ok=True)
    is_shipped = folder.parent.resolve() == PRETRAINED.resolve()
    with replacing(folder) as staging:
        if len(selection.members) == 1:
            difference = _export_one(*selection.members[0], staging, format, int8)
        else:
            name = selection.name if len(selection.models) == 1 else folder.resolve().name
            difference = _export_ensemble(selection, name, staging, format, int8, is_shipped)
        if not is_shipped:
            _add_decoders(staging)
    return difference


def _export_ensemble(
    selection: Selection, name: str, folder: Path, format: Format, int8: bool, is_shipped: bool
) -> float:
    names, differences = [], [0.0]
    for number, (source, manifest) in enumerate(selection.members):
        # The package stores each weight once, so its own ensembles only name its models.
        if is_shipped and source.parent.resolve() == PRETRAINED.resolve():
            names.append(source.name)
        else:
            names.append(f"member{number}")
            differences.append(_export_one(source, manifest, folder / names[-1], format, int8))
    first = find_member(folder, names[0])[1]
    whole = replace(first, name=name, members=names, parameters=selection.parameters)
    replace(whole, checksums={}, scores={}).write(folder)
    return max(differences)


def _add_decoders(folder: Path) -> None:
    """For programs that run without zoo. zoo itself never reads this copy."""
    (folder / "decoding").mkdir()
    for module in Path(decoding.__file__).parent.glob("*.py"):
        (folder / "decoding" / module.name).write_bytes(module.read_bytes())


def _export_one(
    source: Path, manifest: Manifest, folder: Path, format: Format, int8: bool
) -> float:
    folder.mkdir(parents=True)
    if format == manifest.format == "onnx" and (not int8 or _has_int8(source, manifest)):
        difference = _copy(source, manifest, folder)
    else:
        with needs_extra("train"):
            from zoo_export.convert import convert

        difference = convert(source, manifest, folder, format, int8)
    if (source / CARD).is_file():
        (folder / CARD).write_bytes((source / CARD).read_bytes())
    sums = checksums(folder)
    sums.pop(CARD, None)  # Its owner may add to it.
    replace(manifest, format=format, checksums=sums).write(folder)
    return difference


def _has_int8(source: Path, manifest: Manifest) -> bool:
    return any(x.dtype == np.int8 for x in load(manifest.read_file(source, WEIGHTS)).values())


def _copy(source: Path, manifest: Manifest, folder: Path) -> float:
    """The stored graphs, which needs no Keras."""
    for name in manifest.checksums:
        if Path(name).name != name:
            raise InputError(f"{source} is damaged: its manifest names {name!r}")
        if name == BACKBONE:
            (folder / name).write_bytes(backbone_content(source, manifest))
        else:
            (folder / name).write_bytes(manifest.read_file(source, name))
    pinned = Pinned.from_bytes(manifest.read_file(source, PINNED))
    return Parity(pinned).check_onnx(folder, manifest.architecture.padding)
