"""TMbed's five folds (Bernhofer & Rost 2022)."""

from pathlib import Path

from zoo.core.chain import Chain
from zoo.data.sets.common import (
    membrane_chain,
    read_three_line,
)
from zoo.data.sources import fetch
from zoo.io.read.records import split_records
from zoo.io.read.text import read_lines

_SPELLING = str.maketrans("HhbU1i2o", "MMB?IIOO")


def read_file(path: Path) -> list[Chain]:
    return [membrane_chain(p, labels.translate(_SPELLING)) for p, labels in read_three_line(path)]


def fold(number: int) -> list[Chain]:
    return read_file(fetch(f"tmbed/cv_0{number}_a.fasta"))


def scored_fold(file: str = "cv_00_a.fasta") -> list[Chain]:
    """Fold 0, or TMbed's prediction of it, without the proteins that its authors do not score."""
    left_out = {name for name, _ in split_records(read_lines(fetch("tmbed/blacklist.txt")))}
    return [c for c in read_file(fetch(f"tmbed/{file}")) if c.protein.id not in left_out]
