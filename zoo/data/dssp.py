"""DSSP's classic fixed-column format, from any version of the program."""

import re
from collections.abc import Iterable
from itertools import dropwhile
from typing import NamedTuple

import numpy as np

from zoo.core.chain import Chain, Truth
from zoo.core.errors import InputError
from zoo.core.protein import Protein
from zoo.tasks.accessibility import relative_accessibility

# Lines come stripped. The columns count from the end of the first number, the row's own.
_ROW = re.compile(
    r"(?:\d{1,5})[ \d-]{5}.(?P<chain>.) (?P<residue>[A-Za-z])..(?P<label>[ A-Z]).{17}"
)
_NUMBERS = re.compile(
    r"(?P<area>[ \d]{3}\d) (?:.{64}(?P<phi>[ \d-]{3}\d\.\d)(?P<psi>[ \d-]{3}\d\.\d))?"
)
_BREAK = re.compile(r"\d+ +!")
_EXPOSED_AREA, _EXPOSED_SHARE = 15, 0.15
_LONG_CHAIN = ">"
"""Stands for a name of several characters, which is then in a column at the end."""


def is_dssp(first_line: str) -> bool:
    return first_line.startswith("==== Secondary Structure Definition")


class _Residue(NamedTuple):
    letter: str
    label: str
    area: int
    phi: float
    psi: float


def parse_dssp(lines: Iterable[str], name: str) -> list[Chain]:
    """A chain is its resolved residues. `dssp` holds all nine classes, with `C` for none."""
    table = dropwhile(lambda line: not line.startswith("#  RESIDUE"), lines)
    next(table, None)
    rows: dict[str, list[_Residue]] = {}
    for line in table:
        if _BREAK.match(line):
            continue
        if not (row := _ROW.match(line)) or not (numbers := _NUMBERS.match(line, row.end())):
            raise InputError(f"this is no row of a DSSP table: {line[:40]!r}")
        chain = line.split()[-1] if row["chain"] == _LONG_CHAIN else row["chain"].strip()
        # Lower-case letters pair up the cysteines of disulphide bridges.
        letter = row["residue"] if row["residue"].isupper() else "C"
        angles = (_angle(numbers[angle]) for angle in ("phi", "psi"))
        residue = _Residue(letter, row["label"], int(numbers["area"]), *angles)
        rows.setdefault(chain, []).append(residue)
    if not rows:
        raise InputError("the DSSP table is empty or missing")
    is_lone = len(rows) == 1
    return [_chain(f"{name}_{key}" if key else name, own, is_lone) for key, own in rows.items()]


def _angle(text: str | None) -> float:
    """DSSP writes 360 where a chain's end or a gap leaves an angle undefined."""
    return float(text) if text and abs(float(text)) <= 180 else np.nan


def _chain(name: str, rows: list[_Residue], is_lone: bool) -> Chain:
    letters, classes, areas, phi, psi = zip(*rows, strict=True)
    sequence, dssp = "".join(letters), "".join(classes).replace(" ", "C")
    labels: dict[str, Truth] = {"dssp": dssp, "ss8": dssp.replace("P", "C")}
    for task, cut in ("sa_relative", _EXPOSED_SHARE * max(areas)), ("sa_absolute", _EXPOSED_AREA):
        labels[task] = "".join("E" if area > cut else "B" for area in areas)
    labels |= {"phi": np.array(phi, np.float32), "psi": np.array(psi, np.float32)}
    if is_lone:  # Else the areas leave out what the other chains bury.
        labels["rsa"] = relative_accessibility(sequence, np.array(areas))
    return Chain(Protein(name, sequence), labels)
