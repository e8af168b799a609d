"""The proteins of a file of any format."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from zoo.core.errors import InputError, located, notices
from zoo.core.lookalikes import is_placeholder
from zoo.core.protein import name_record
from zoo.io.read import databases, structures
from zoo.io.read.fasta import Entry, parse_fasta, parse_three_line
from zoo.io.read.kinds import Kind, kind_of
from zoo.io.read.profiles import parse_profiles
from zoo.io.read.protein import Protein
from zoo.io.read.text import TextFile, source_name

_PARSERS: dict[Kind, Callable[[TextFile], Iterator[Entry]]] = {
    Kind.FASTA: parse_fasta,
    Kind.THREE_LINE: parse_three_line,
    Kind.PIR: databases.parse_pir,
    Kind.GENBANK: databases.parse_genbank,
    Kind.EMBL: databases.parse_embl,
    Kind.SWISS_PROT: databases.parse_swiss_prot,
    Kind.PDB: structures.parse_pdb,
    Kind.MMCIF: structures.parse_mmcif,
}
_CHAIN_BREAK = re.compile("[:/]")
"""ColabFold's and ProteinMPNN's."""
_LETTER = re.compile(r"[^\s\d*.~-]")


def read_proteins(path: str | os.PathLike[str]) -> Iterator[Protein]:
    """Read a file lazily, as `zoo predict` does.

    Args:
        path: A file of sequences, a structure or a profile, perhaps compressed; `-` is standard
            input. A profile or an alignment gives its query, with that profile.
    """
    with located(source_name(Path(path))), TextFile(Path(path)) as file:
        yield from parse_proteins(file, kind_of(file))


def read_fasta(path: str | os.PathLike[str]) -> Iterator[Protein]:
    """Read a file of sequences lazily. Aligned FASTA gives every row, whatever its extension.

    Args:
        path: The file, perhaps compressed; `-` is standard input.
    """
    with located(source_name(Path(path))), TextFile(Path(path)) as file:
        kind = kind_of(file, by_extension=False)
        if kind.is_profile:
            raise InputError(f"this is a profile ({kind.value}); read it with zoo.read_proteins")
        yield from parse_proteins(file, kind)


def parse_proteins(file: TextFile, kind: Kind) -> Iterator[Protein]:
    if kind.is_profile:
        yield from (Protein(*profile) for profile in parse_profiles(file, kind))
        return
    found = False
    for entry in _PARSERS[kind](file):
        if reason := _reason_to_skip(entry):
            record = name_record(entry.id)
            notices.warning("%s: %s %s; skipped", source_name(file.path), record, reason)
        else:
            found = True
            yield from _chains(entry)
    if not found:
        raise InputError("no sequence found")


def _reason_to_skip(entry: Entry) -> str | None:
    if not entry.is_protein:
        return "is not a protein"
    if not _LETTER.search(entry.text):
        return "is empty"
    if is_placeholder(entry.text):
        return f"holds {entry.text[:40]!r} in place of a sequence"
    return None


def _chains(entry: Entry) -> Iterator[Protein]:
    texts = [entry.text]
    # Text with spaces in it, such as `Error: timeout`, is no complex.
    if (":" in entry.text or "/" in entry.text) and " " not in entry.text:
        texts = list(filter(_LETTER.search, _CHAIN_BREAK.split(entry.text))) or texts
    for number, text in enumerate(texts, 1):
        name = f"{entry.id}_{number}" if len(texts) > 1 else entry.id
        yield Protein(name, text, description=entry.description)
