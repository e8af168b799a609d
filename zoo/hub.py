"""The published ESM-2 weights: fetched once, rounded, and kept in the cache."""

import hashlib
from pathlib import Path

from filelock import FileLock

from zoo.architecture import EsmArchitecture
from zoo.backbone import checkpoint_weights, write_backbone
from zoo.cache import cache_folder
from zoo.errors import InputError, ZooError, notices
from zoo.files import replacing
from zoo.manifest import BACKBONE

_CHECKPOINT = "model.safetensors"


def cached_backbone(shape: EsmArchitecture, source: Path | None = None) -> Path:
    """`source` is a folder with the checkpoint, to use in place of a download."""
    key = hashlib.sha256(f"{shape.checkpoint_sha256} {shape.layers}".encode()).hexdigest()[:16]
    path = cache_folder() / "backbones" / key / BACKBONE
    if path.exists():  # Without a lock, so that a filled cache may be read-only.
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name("lock")):
        if not path.exists():
            for left_by_a_kill in path.parent.glob(".*.partial"):
                left_by_a_kill.unlink()
            weights = checkpoint_weights(shape, checkpoint(shape, source))
            notices.warning("preparing %s in %s, once", shape.repository, path.parent)
            with replacing(path) as partial:
                write_backbone(partial, shape, weights)
    return path


def checkpoint(shape: EsmArchitecture, source: Path | None = None) -> Path:
    """The pinned checkpoint, verified."""
    path = _download(shape) if source is None else source
    path = path / _CHECKPOINT if path.is_dir() else path
    if not path.is_file():
        raise InputError(f"{path}: no such file; it is {_address(shape)}")
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != shape.checkpoint_sha256:
            raise InputError(f"{path} is damaged or another model; it must be {_address(shape)}")
    return path


def _address(shape: EsmArchitecture) -> str:
    return f"https://huggingface.co/{shape.repository}/resolve/{shape.revision}/{_CHECKPOINT}"


def _download(shape: EsmArchitecture) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    found = try_to_load_from_cache(shape.repository, _CHECKPOINT, revision=shape.revision)
    if isinstance(found, str):
        return Path(found)
    megabytes = shape.checkpoint_bytes / 1e6
    notices.warning("downloading %s (%s MB)", shape.repository, f"{megabytes:,.0f}")
    try:
        return Path(hf_hub_download(shape.repository, _CHECKPOINT, revision=shape.revision))
    except Exception as error:  # Those of its HTTP client pass through, and are no OSError.
        raise ZooError(
            f"cannot download {_address(shape)} ({' '.join(str(error).split())}); without a "
            "network, copy that file here and name its folder with --backbone or backbone="
        ) from error
