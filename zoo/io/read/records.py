"""The layout that FASTA, A3M and three-line files share: a `>` header and the lines under it."""

from collections.abc import Iterable, Iterator

from zoo.core.errors import InputError
from zoo.core.lookalikes import are_labels_of
from zoo.core.protein import name_record
from zoo.core.sequence import TOO_LONG
from zoo.io.read.text import MAX_TEXT

COMMENTS = (";", "#")
USUAL_WIDTHS = (50, 60, 70, 80, 100, 120)
"""At which programs wrap sequences."""


def split_header(header: str, default: str) -> tuple[str, str]:
    """The id and the description."""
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
            elif any(body):
                raise InputError(f"text before the first header: {next(filter(None, body))[:40]!r}")
            header, body, size = line[1:], [], 0
        elif not line.startswith(COMMENTS):
            # Only without a header can a blank line mean something: the end of a sequence.
            if line or (header is None and body and body[-1]):
                body.append(line)
            if (size := size + len(line)) > MAX_TEXT:
                raise InputError(f"{name_record(split_header(header or '', '1')[0])}: {TOO_LONG}")
    if header is not None or body:
        yield header, body


def sequence_above_labels(body: list[str]) -> list[str] | None:
    """The lines of a record's sequence, if the lines after them are its labels."""
    widths = [len(line) for line in body]
    # One line with any number of label lines, or a wrapped sequence with labels wrapped alike.
    for count in (1, len(body) // 2):
        if 0 < count < len(body) and widths == widths[:count] * (len(body) // count):
            starts = range(0, len(body), count)
            sequence, *tracks = ("".join(body[start : start + count]) for start in starts)
            if all(are_labels_of(sequence, track) for track in tracks):
                return body[:count]
    return None
