"""PSI-BLAST's matrices: the ASCII PSSM of BLAST+ and of blastpgp, and makemat's `.mtx`."""

import re
from itertools import islice

import numpy as np

from zoo.core.errors import InputError
from zoo.core.sequence import AMINO_ACIDS
from zoo.io.read.text import split_lines

# blastpgp's columns are three wide, so a score of -10 touches the one before it.
_ROW = re.compile(r"(\d+)\s+([A-Za-z*])((?:(?:\s*+-|\s++)\d++){20})(?![.\d])", re.ASCII)
_MTX_COLUMNS = ["-ABCDEFGHIKLMNPQRSTVWXYZ".index(letter) for letter in AMINO_ACIDS]
_MTX_STATISTICS = 12


def is_pssm_start(line: str) -> bool:
    return line.split(maxsplit=2)[:2] == ["Last", "position-specific"] or _columns(line) is not None


def _columns(line: str) -> list[int] | None:
    letters = line.split(maxsplit=20)[:20]
    if sorted(letters) != sorted(AMINO_ACIDS):
        return None
    return [letters.index(letter) for letter in AMINO_ACIDS]


def has_closing_statistics(text: str) -> bool:
    return re.search(r"\sK\s+Lambda\b", text[-2000:]) is not None


def parse_pssm(text: str) -> tuple[str, np.ndarray]:
    lines = iter(split_lines(text))
    columns = next(filter(None, map(_columns, lines)), None)
    letters: list[str] = []
    scores, fields = [], None
    for line in lines:
        if not line[0].isdigit():
            if is_pssm_start(line):
                raise InputError("the file holds several matrices; give one file a protein")
            continue  # The closing statistics.
        row = _ROW.match(line)
        if row is None or int(row[1]) != len(letters) + 1:
            raise InputError(f"row {len(letters) + 1} of the PSSM is damaged or missing")
        # A row that lost a score would otherwise borrow one from the percentages beside it.
        rest = len(line[row.end() :].split())
        if fields is not None and rest != fields:
            raise InputError(f"row {row[1]} of the PSSM has another number of columns")
        fields = rest
        letters.append(row[2])
        scores.append(row[3])
    if columns is None or not scores:
        raise InputError("the PSSM has no rows")
    table = np.loadtxt([row.replace("-", " -") for row in scores], np.float32, ndmin=2)
    return "".join(letters), table[:, columns]


def parse_mtx(text: str) -> tuple[str, np.ndarray]:
    length, sequence, *rest = split_lines(text)
    try:
        rows = np.array([line.split() for line in islice(rest, _MTX_STATISTICS, None)], np.float32)
        if not len(rows) == len(sequence) == int(length):
            raise ValueError
        return sequence, rows[:, _MTX_COLUMNS] / 100
    except (ValueError, IndexError):
        raise InputError(f"the .mtx file does not hold {length} whole rows") from None
