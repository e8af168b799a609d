"""Reading large files, and writing without ever leaving half a file under its name."""

import mmap
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")


def compression(path: Path) -> str | None:
    """The compression that a file's name asks for, in any letter case, as xopen calls it."""
    return path.suffix[1:].lower() if path.suffix.lower() in _COMPRESSIONS else None


def without_compression(path: Path) -> Path:
    return path.with_suffix("") if compression(path) else path


def mapped(path: Path) -> bytes | memoryview:
    """A file's content, which the processes of one machine share."""
    with path.open("rb") as file:
        is_empty = not path.stat().st_size  # That cannot be mapped.
        return b"" if is_empty else memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path beside `path` that takes its place if the block succeeds."""
    path = path.resolve()
    partial = path.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        remove(partial)


def remove(path: Path) -> None:
    """A file or a whole folder, if it exists."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
