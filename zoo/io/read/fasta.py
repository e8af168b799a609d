"""FASTA, three-line FASTA, and a bare sequence without a header."""

from collections.abc import Iterator
from typing import NamedTuple

from zoo.core.errors import InputError, notices
from zoo.core.lookalikes import are_labels
from zoo.core.protein import name_record
from zoo.io.read.headerless import is_one_sequence
from zoo.io.read.records import USUAL_WIDTHS, sequence_above_labels, split_header, split_records
from zoo.io.read.text import TextFile, source_name, stem, strip_line


class Entry(NamedTuple):
    """A record of any sequence format, before its text is checked."""

    id: str
    text: str
    description: str = ""
    is_protein: bool = True
    """False if the file itself says otherwise."""


def parse_fasta(file: TextFile) -> Iterator[Entry]:
    for entry, body in _records(file):
        # Where a sequence is wrapped, what looks a little like labels is more likely a repeat.
        is_unwrapped = len(body) > 1 and len(body[0]) not in USUAL_WIDTHS
        if (is_unwrapped and sequence_above_labels(body)) or any(map(are_labels, body[1:])):
            raise InputError(
                f"{name_record(entry.id)} has a line of labels, as in three-line FASTA, "
                "but other records have none; remove that line"
            )
        yield entry


def parse_three_line(file: TextFile) -> Iterator[Entry]:
    notices.warning("%s is three-line FASTA; its labels are ignored", source_name(file.path))
    for entry, body in _records(file):
        is_a_pair = len(body) == 2 and len(body[0]) == len(body[1])
        sequence = body[:1] if is_a_pair else sequence_above_labels(body)
        if sequence is None:
            raise InputError(
                f"{name_record(entry.id)}: the file is three-line FASTA, "
                "but this record does not have one label a residue"
            )
        yield entry._replace(text="\n".join(sequence))


def _records(file: TextFile) -> Iterator[tuple[Entry, list[str]]]:
    records = split_records(map(strip_line, file.raw_lines()))
    for number, (header, body) in enumerate(records, 1):
        if header is not None:
            name, description = split_header(header, f"protein_{number}")
        elif is_one_sequence(body):
            name, description = stem(file.path), ""
        else:
            raise InputError(
                "without headers this text could be one sequence or several, or have a name in "
                "it; put a >name line before each sequence"
            )
        # The PDB's file of all sequences marks its DNA and RNA chains.
        yield Entry(name, "\n".join(body), description, not description.startswith("mol:na")), body
