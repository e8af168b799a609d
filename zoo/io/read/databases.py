"""The flat files of sequence databases, through Biopython: GenBank, EMBL, Swiss-Prot and PIR."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from zoo.core.errors import InputError
from zoo.io.read.fasta import Entry
from zoo.io.read.text import MAX_WHOLE_TEXT, TOO_LARGE, TextFile

_SWISS_PROT_LINES = ("ID   ", "AC   ", "DE   ", "     ", "//")
"""All that is needed. Biopython refuses a whole entry for a flaw in any other line."""


@contextmanager
def parsing(format: str) -> Iterator[None]:
    """Wrap a call of Biopython, which warns of harmless flaws and fails in many ways."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"not a valid {format} file: {str(error)[:200]}") from None


def parse_records(text: str, biopython_format: str, format: str) -> list[Any]:
    from Bio import SeqIO

    with parsing(format):
        return list(SeqIO.parse(io.StringIO(text), biopython_format))


def parse_genbank(file: TextFile) -> Iterator[Entry]:
    return _proteins_or_genes(file, "genbank", "GenBank")


def parse_embl(file: TextFile) -> Iterator[Entry]:
    return _proteins_or_genes(file, "embl", "EMBL")


def _proteins_or_genes(file: TextFile, biopython_format: str, format: str) -> Iterator[Entry]:
    """A protein's entry gives that protein, and a nucleotide entry its annotated translations."""
    for lines in _entries(file):
        for record in parse_records("".join(lines), biopython_format, format):
            if record.annotations.get("molecule_type") == "protein":
                sequence = str(record.seq) if record.seq.defined else ""
                yield Entry(record.id, sequence, record.description)
            else:
                genes = [f.qualifiers for f in record.features if "translation" in f.qualifiers]
                # Plasmid editors write a dot for the accession.
                yield from _translations(record.id.strip(".") or record.name, genes)


def _translations(name: str, genes: list[dict[str, list[str]]]) -> Iterator[Entry]:
    if not genes:
        yield Entry(name, "", is_protein=False)
    for number, gene in enumerate(genes, 1):
        ids = gene.get("protein_id") or gene.get("locus_tag") or [f"{name}_{number}"]
        yield Entry(ids[0], gene["translation"][0], " ".join(gene.get("product", [])))


def parse_swiss_prot(file: TextFile) -> Iterator[Entry]:
    for lines in _entries(file):
        text = "".join(line for line in lines if line.startswith(_SWISS_PROT_LINES))
        for record in parse_records(text, "swiss", "Swiss-Prot"):
            full_name = re.search("Full=([^;{]+)", record.description)
            title = full_name[1] if full_name else record.description
            yield Entry(record.id, str(record.seq), f"{record.name} {title}".strip())


def parse_pir(file: TextFile) -> Iterator[Entry]:
    for record in parse_records(file.whole(), "pir", "PIR"):
        is_protein = record.annotations.get("molecule_type", "protein") == "protein"
        yield Entry(record.id, str(record.seq), record.description, is_protein)


def _entries(file: TextFile) -> Iterator[list[str]]:
    """One entry at a time, so that a whole database needs little memory."""
    lines: list[str] = []
    size = 0
    for line in file.raw_lines():
        if line.strip():
            lines.append(line.lstrip("\ufeff"))
        if (size := size + len(line)) > MAX_WHOLE_TEXT:
            raise InputError(f"an entry is {TOO_LARGE}")
        if line.startswith("//"):
            yield lines
            lines, size = [], 0
    if lines:  # Biopython would return the part of the sequence that is there.
        raise InputError("the file is cut short: its last entry does not end with //")
