"""Profile files of any format."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from zoo.errors import InputError, located, notices
from zoo.io.read.alignment import COLABFOLD_HEADER, Rows, parse_a3m, parse_stockholm, query_columns
from zoo.io.read.log_odds import log_odds
from zoo.io.read.pssm import is_pssm_start, parse_mtx, parse_pssm
from zoo.io.read.text import STDIN, read_lines, source_name, stem, suffix
from zoo.sequence import clean

ALIGNMENT_SUFFIXES = (".a3m", ".a2m", ".afa", ".aln")


class Profile(NamedTuple):
    id: str
    sequence: str
    scores: np.ndarray | None
    """None for an alignment that holds nothing but its query."""


def is_profile(path: Path, start: Sequence[str]) -> bool:
    """Whether a file with these first lines is one protein's profile, not a list of proteins."""
    return bool(start) and (
        suffix(path) in ALIGNMENT_SUFFIXES
        or is_pssm_start(start[0])
        or _is_mtx(start)
        or start[0].startswith("# STOCKHOLM")
        or COLABFOLD_HEADER.match(start[0]) is not None
    )


def _is_mtx(start: Sequence[str]) -> bool:
    return len(start) > 2 and start[0].isdigit() and "e" in start[2] and start[2][0].isdigit()


def read_profile(path: Path, sequence: str) -> np.ndarray | None:
    """The scores in a file, which must be those of `sequence`."""
    with located(source_name(path)):
        profile = parse_profiles(list(read_lines(path)), path, sequence)[0]
        if difference := _difference(profile.sequence, sequence):
            raise InputError(f"the profile is of another sequence: {difference}")
    return profile.scores


def parse_profiles(lines: list[str], path: Path, sequence: str | None = None) -> list[Profile]:
    """An alignment's query is its first row, unless `sequence` is in another."""
    if not lines:
        raise InputError("the profile file is empty")
    name = "protein_1" if path == STDIN else stem(path)
    if is_pssm_start(lines[0]) or _is_mtx(lines):
        letters, scores = (parse_mtx if _is_mtx(lines) else parse_pssm)(lines)
        letters = clean(letters, "the profile")
        return [Profile(name, letters, scores[: len(letters)])]  # Without a final *.
    if lines[0].startswith("# STOCKHOLM"):
        alignments = parse_stockholm(lines)
    elif any(line.startswith(">") for line in lines):
        alignments = [parse_a3m(lines)]
    else:
        raise InputError("not a PSSM, .mtx, A3M, aligned FASTA or Stockholm file")

    matches = [
        (index, number)
        for number, rows in enumerate(alignments)
        for index, (_, row) in enumerate(rows)
        if row.replace("-", "") == sequence
    ]
    if sequence is not None or len(alignments) == 1:
        query, number = min(matches, default=(0, 0))
        return [_from_alignment(name, alignments[number], query)]
    return [_from_alignment(f"{name}_{n}", rows, 0) for n, rows in enumerate(alignments, 1)]


def _from_alignment(name: str, rows: Rows, query: int) -> Profile:
    distinct = query_columns(rows, query)
    if not distinct[0]:
        raise InputError("the first row of the alignment is empty")
    if len(distinct) == 1:
        notices.warning("%s: no homologue in the alignment, so no profile is used", name)
    return Profile(name, distinct[0], log_odds(distinct) if len(distinct) > 1 else None)


def _difference(own: str, wanted: str) -> str | None:
    if len(own) != len(wanted):
        return f"it has {len(own)} residues and the protein {len(wanted)}"
    for position, (a, b) in enumerate(zip(own, wanted, strict=True), 1):
        # Search tools rewrite the letters that they do not know.
        if a != b and a + b not in ("XU", "XO", "XB", "XZ", "XJ", "CU"):
            return f"residue {position} is {a} there and {b} in the protein"
    return None
