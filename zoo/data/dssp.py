"""DSSP's classic fixed-column format, from any version of the program."""

import re
from collections.abc import Iterable
from itertools import dropwhile

from zoo.core.chain import Chain, Truth
from zoo.core.errors import InputError
from zoo.core.protein import Protein

# Lines come stripped. The columns count from the end of the first number, the row's own.
_ROW = re.compile(
    r"(?:\d{1,5})[ \d-]{5}.(?P<chain>.) (?P<residue>[A-Za-z])..(?P<label>[ A-Z]).{17}"
)
_BREAK = re.compile(r"\d+ +!")
_EXPOSED_AREA, _EXPOSED_SHARE = 15, 0.15
_LONG_CHAIN = ">"
"""Stands for a name of several characters, which is then in a column at the end."""


def is_dssp(first_line: str) -> bool:
    return first_line.startswith("==== Secondary Structure Definition")


def parse_dssp(lines: Iterable[str], name: str) -> list[Chain]:
    """A chain is its resolved residues. `dssp` holds all nine classes, with `C` for none."""
    table = dropwhile(lambda line: not line.startswith("#  RESIDUE"), lines)
    next(table, None)
    rows: dict[str, list[tuple[str, str, int]]] = {}
    for line in table:
        if _BREAK.match(line):
            continue
        if not (row := _ROW.match(line)) or not (
            area := re.match(r" *\d+(?= )", line[row.end() :])
        ):
            raise InputError(f"this is no row of a DSSP table: {line[:40]!r}")
        chain = line.split()[-1] if row["chain"] == _LONG_CHAIN else row["chain"].strip()
        # Lower-case letters pair up the cysteines of disulphide bridges.
        residue = row["residue"] if row["residue"].isupper() else "C"
        rows.setdefault(chain, []).append((residue, row["label"], int(area[0])))
    if not rows:
        raise InputError("the DSSP table is empty or missing")
    return [_chain(f"{name}_{key}" if key else name, own) for key, own in rows.items()]


def _chain(name: str, rows: list[tuple[str, str, int]]) -> Chain:
    residues, letters, areas = zip(*rows, strict=True)
    classes = "".join(letters).replace(" ", "C")
    labels: dict[str, Truth] = {"dssp": classes, "ss8": classes.replace("P", "C")}
    for task, cut in ("sa_relative", _EXPOSED_SHARE * max(areas)), ("sa_absolute", _EXPOSED_AREA):
        labels[task] = "".join("E" if area > cut else "B" for area in areas)
    return Chain(Protein(name, "".join(residues)), labels)
