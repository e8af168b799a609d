"""Lines from a text file, a gzip file or standard input."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from zoo.errors import InputError
from zoo.sequence import MAX_LENGTH, TOO_LONG

STDIN = Path("-")
MAX_TEXT = 5 * MAX_LENGTH
"""Characters in a line or a record: the longest protein, with room for layout and gaps."""


def source_name(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def stem(path: Path) -> str:
    return os.fsencode(Path(path.name.removesuffix(".gz")).stem).decode(errors="replace")


def suffix(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).suffix.lower()


def read_lines(path: Path) -> Iterator[str]:
    """The stripped lines that are not blank. Errors do not name the file: callers locate them."""
    try:
        source: Any = nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb")
        with source as raw:
            stream = gzip.GzipFile(fileobj=raw) if raw.peek(1)[:1] == b"\x1f" else raw
            with io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace") as text:
                yield from _stripped(text)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(getattr(error, "strerror", None) or f"damaged gzip: {error}") from None


def _stripped(text: io.TextIOWrapper) -> Iterator[str]:
    while line := text.readline(MAX_TEXT + 1):
        # MMseqs2 ends alignments with a NUL, and `cat` leaves byte-order marks between files.
        stripped = line.strip("\0\ufeff \t\n").strip()
        if "\0" in stripped:
            raise InputError("this is a binary or UTF-16 file; save it as plain UTF-8 text")
        if stripped:
            yield stripped
        if len(line) > MAX_TEXT:
            raise InputError(f"a line is {TOO_LONG}")
