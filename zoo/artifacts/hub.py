"""A published backbone: fetched once, rounded, and kept in the cache."""

import hashlib
from pathlib import Path

from filelock import FileLock

from zoo.artifacts.backbone import checkpoint_weights, write_backbone
from zoo.artifacts.manifest import BACKBONE, PRETRAINED
from zoo.core.cache import cache_folder
from zoo.core.errors import InputError, ZooError, notices
from zoo.core.files import replacing
from zoo.families import ARCHITECTURES
from zoo.families.base import Backbone

_CHECKPOINT = "model.safetensors"


def cached_backbone(backbone: Backbone, source: Path | None = None) -> Path:
    """`source` is a folder with the checkpoint, to use in place of a download."""
    for name, preset in ARCHITECTURES.items():
        packaged = PRETRAINED / name / BACKBONE
        if preset.is_frozen and packaged.exists() and preset.backbone == backbone:
            return packaged
    key = hashlib.sha256(f"{backbone.checkpoint_sha256} {backbone.layers}".encode()).hexdigest()
    path = cache_folder() / "backbones" / key[:16] / BACKBONE
    if path.exists():  # Without a lock, so that a filled cache may be read-only.
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name("lock")):
        if not path.exists():
            for left_by_a_kill in path.parent.glob(".*.partial"):
                left_by_a_kill.unlink()
            weights = checkpoint_weights(backbone, checkpoint(backbone, source))
            notices.warning("preparing %s in %s, once", backbone.repository, path.parent)
            with replacing(path) as partial:
                write_backbone(partial, backbone, weights)
    return path


def checkpoint(backbone: Backbone, source: Path | None = None) -> Path:
    """The pinned checkpoint, verified."""
    path = _download(backbone) if source is None else source
    path = path / _CHECKPOINT if path.is_dir() else path
    if not path.is_file():
        raise InputError(f"{path}: no such file; it is {_address(backbone)}")
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != backbone.checkpoint_sha256:
            raise InputError(f"{path} is damaged or another model; it must be {_address(backbone)}")
    return path


def _address(backbone: Backbone) -> str:
    return f"https://huggingface.co/{backbone.repository}/resolve/{backbone.revision}/{_CHECKPOINT}"


def _download(backbone: Backbone) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    found = try_to_load_from_cache(backbone.repository, _CHECKPOINT, revision=backbone.revision)
    if isinstance(found, str):
        return Path(found)
    megabytes = backbone.checkpoint_bytes / 1e6
    notices.warning("downloading %s (%s MB)", backbone.repository, f"{megabytes:,.0f}")
    try:
        return Path(hf_hub_download(backbone.repository, _CHECKPOINT, revision=backbone.revision))
    except Exception as error:  # Those of its HTTP client pass through, and are no OSError.
        raise ZooError(
            f"cannot download {_address(backbone)} ({' '.join(str(error).split())}); without a "
            "network, copy that file here and name its folder with --backbone or backbone="
        ) from error
