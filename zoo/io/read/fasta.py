"""FASTA, and a bare sequence without a header."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from zoo.errors import InputError, located, notices
from zoo.io.read.text import MAX_TEXT, STDIN, read_lines, source_name, stem
from zoo.protein import Protein
from zoo.sequence import TOO_LONG, clean, without_layout

_NAME_THEN_SEQUENCE = re.compile(r"[A-Za-z]+\d\w*\s+[A-Za-z]|[A-Za-z]\w*\t[A-Za-z]{11}")


def read_fasta(path: str | os.PathLike[str]) -> Iterator[Protein]:
    """The proteins of a file (plain or gzip; `-` is standard input), read lazily."""
    return parse_fasta(read_lines(Path(path)), Path(path))


def parse_fasta(lines: Iterable[str], path: Path) -> Iterator[Protein]:
    found = False
    with located(source_name(path)):
        for number, (header, body) in enumerate(split_records(lines), 1):
            if header is None:
                _check_is_one_sequence(body)
                name, description = "protein_1" if path == STDIN else stem(path), ""
            else:
                name, description = split_header(header, f"protein_{number}")
            if sequence := clean("".join(body), f"record {name!r}"):
                found = True
                yield Protein(name, sequence, description=description)
            else:
                notices.warning("%s: record %r is empty; skipped", source_name(path), name)
        if not found:
            raise InputError("no sequence found")


def split_header(header: str, default: str) -> tuple[str, str]:
    name, *description = header.split(maxsplit=1) or [default]
    return name, "".join(description)


def split_records(lines: Iterable[str]) -> Iterator[tuple[str | None, list[str]]]:
    """Each header with the lines under it. A file without headers is one record."""
    header: str | None = None
    body: list[str] = []
    size = 0
    for line in lines:
        if line.startswith(">"):
            if header is not None:
                yield header, body
            elif body:
                raise InputError(f"text before the first header: {body[0][:40]!r}")
            header, body, size = line[1:], [], 0
        elif not line.startswith((";", "#")):
            body.append(line)
            if (size := size + len(line)) > MAX_TEXT:
                raise InputError(f"record {split_header(header or '', '1')[0]!r}: {TOO_LONG}")
    if header is not None or body:
        yield header, body


def _check_is_one_sequence(body: list[str]) -> None:
    """Refuse a list of peptides or a table of names and sequences, which would be joined."""
    widths = [width for line in body if (width := len(without_layout(line).rstrip("*")))]
    wrapped = len(widths) < 2 or (
        set(widths[:-1]) == {widths[0]}
        and (widths[-1] < widths[0] or widths[-1] == widths[0] >= 30)
    )
    numbered = any(word.isdigit() for word in body[0].split())
    if _NAME_THEN_SEQUENCE.match(body[0]) or not (wrapped or numbered):
        raise InputError(
            "without headers these lines could be one sequence or several; "
            "put a >name line before each sequence"
        )
