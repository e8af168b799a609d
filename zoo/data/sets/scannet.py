"""Protein interfaces (Tubiana et al. 2022). Whatever a file's name, it is for training here."""

from zoo.core.chain import Chain
from zoo.core.protein import Protein
from zoo.data.sets.common import binding_chain
from zoo.data.sources import SOURCES, fetch
from zoo.io.read.records import split_records
from zoo.io.read.text import read_lines


def read() -> list[Chain]:
    files = [fetch(name) for name in SOURCES if name.startswith("scannet/")]
    return [_chain(*record) for file in files for record in split_records(read_lines(file))]


def _chain(name: str | None, rows: list[str]) -> Chain:
    """A row ends with the residue's letter and its label."""
    sequence, labels = map("".join, zip(*(row.split()[-2:] for row in rows), strict=True))
    return binding_chain(Protein(name or "", sequence), labels, "protein_binding")
