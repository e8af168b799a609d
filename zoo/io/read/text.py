"""The text of a file or of standard input, plain or compressed."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Self

from zoo.core.errors import InputError
from zoo.core.files import without_compression
from zoo.core.sequence import MAX_LENGTH, TOO_LONG

STDIN = Path("-")
MAX_TEXT = 5 * MAX_LENGTH
"""Characters in a line or a record: the longest protein, with room for layout and gaps."""
MAX_WHOLE_TEXT, MAX_WHOLE_LINES = 500_000_000, 5_000_000
"""For what must be held in memory at once: a profile, a structure or a database entry."""
TOO_LARGE = f"over the limit of {MAX_WHOLE_TEXT // 10**6} MB or {MAX_WHOLE_LINES:,} lines of text"
_START = 65_536


def source_name(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def stem(path: Path) -> str:
    """The id of a protein that its file does not name."""
    if path == STDIN:
        return "protein_1"
    return os.fsencode(without_compression(path).stem).decode(errors="backslashreplace")


def suffix(path: Path) -> str:
    return without_compression(path).suffix.lower()


class TextFile:
    """An open file whose `start` can be looked at before it is read, even if it is a pipe.

    It is read once, by one of its methods. Errors do not name the file: callers locate them.
    """

    def __init__(self, path: Path, longest_line: int = MAX_TEXT) -> None:
        from xopen import xopen

        self.path, self._longest_line = path, longest_line
        with ExitStack() as stack, _reading():
            file = sys.stdin if path == STDIN else stack.enter_context(path.open("rb"))
            # Given no name, xopen goes by the content. Browsers unpack files and keep the `.gz`.
            nameless = stack.enter_context(open(file.fileno(), "rb", closefd=False))
            self._text = stack.enter_context(
                xopen(nameless, "rt", threads=0, encoding="utf-8-sig", errors="backslashreplace")
            )
            self.start: str = self._text.read(_START) + self._text.readline(longest_line + 1)
            self.close = stack.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def raw_lines(self) -> Iterator[str]:
        """Every line, with its indentation and its line end."""
        rest = iter(partial(self._text.readline, self._longest_line + 1), "")
        with _reading():
            for line in chain(io.StringIO(self.start), rest):
                yield line
                if len(line) > self._longest_line:
                    raise InputError(f"a line is {TOO_LONG}")

    def lines(self) -> Iterator[str]:
        """The stripped lines that are not blank."""
        return filter(None, map(strip_line, self.raw_lines()))

    def whole(self) -> str:
        """All of the text. A small compressed file may hold gigabytes, so there is a limit."""
        parts, size, lines = [], 0, 0
        with _reading():
            for part in chain([self.start], iter(partial(self._text.read, 1 << 20), "")):
                size, lines = size + len(part), lines + part.count("\n")
                if size > MAX_WHOLE_TEXT or lines > MAX_WHOLE_LINES:
                    raise InputError(f"the file is {TOO_LARGE}")
                parts.append(part)
        return "".join(parts)


def read_lines(path: Path) -> Iterator[str]:
    """The stripped lines of a file that are not blank."""
    with TextFile(path) as file:
        yield from file.lines()


def split_lines(text: str) -> list[str]:
    """The stripped lines of a text that are not blank."""
    return list(filter(None, map(strip_line, text.split("\n"))))


def strip_line(line: str) -> str:
    # MMseqs2 ends its entries with a NUL, and `cat` leaves byte-order marks between files.
    line = line.strip("\0\ufeff \t\n").strip()
    if "\0" in line:
        raise InputError("this is a binary or UTF-16 file; save it as plain UTF-8 text")
    return line


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # The decompressors' errors share no narrower base class.
        reason = getattr(error, "strerror", None)
        raise InputError(reason or f"damaged gzip, bzip2, xz or zstd data: {error}") from None
