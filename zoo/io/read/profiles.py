"""Profile files of any format."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from zoo.core.errors import InputError, located, notices
from zoo.core.sequence import MAX_LENGTH, TOO_LONG, clean
from zoo.io.read.alignment import Rows, parse_a3m, parse_clustal, parse_stockholm, query_columns
from zoo.io.read.hhm import parse_hhm
from zoo.io.read.kinds import Kind, kind_of
from zoo.io.read.log_odds import log_odds
from zoo.io.read.pssm import has_closing_statistics, parse_mtx, parse_pssm
from zoo.io.read.text import TextFile, source_name, stem

_MATRICES = {Kind.PSSM: parse_pssm, Kind.MTX: parse_mtx, Kind.HHM: parse_hhm}
_ALIGNMENTS = {Kind.A3M: parse_a3m, Kind.STOCKHOLM: parse_stockholm, Kind.CLUSTAL: parse_clustal}
_RARE_TO_GAP = str.maketrans("XUOBZJ", "------")
_GIVE_THE_SEQUENCE = "give the protein as FASTA and this file as its --profile"


class Profile(NamedTuple):
    id: str
    sequence: str
    scores: np.ndarray | None
    """None for an alignment that holds nothing but its query."""


def read_profile(path: Path, sequence: str) -> np.ndarray | None:
    """The scores in a file, which must be those of `sequence`."""
    with located(source_name(path)), TextFile(path) as file:
        kind = kind_of(file)
        if kind in (Kind.FASTA, Kind.THREE_LINE) and (">" in file.start or not file.start.strip()):
            kind = Kind.A3M  # As a profile, it cannot be a list of proteins.
        if not kind.is_profile:
            raise InputError(
                "not a PSSM, .mtx, .hhm, A3M, aligned FASTA, Stockholm or Clustal file"
            )
        (profile,) = parse_profiles(file, kind, sequence)
        if difference := _difference(profile.sequence, sequence):
            raise InputError(f"the profile is of another sequence: {difference}")
    return profile.scores


def parse_profiles(file: TextFile, kind: Kind, sequence: str | None = None) -> list[Profile]:
    """The profile of `sequence` or, without one, that of each alignment's first row."""
    text, name = file.whole(), stem(file.path)
    if kind in _MATRICES:
        letters, scores = _MATRICES[kind](text)
        # With no sequence to compare with, only the end of a PSSM shows that it is whole.
        if kind is Kind.PSSM and sequence is None and not has_closing_statistics(text):
            raise InputError(
                "the PSSM is cut short: it does not end with the K and Lambda statistics; "
                f"if it is whole, {_GIVE_THE_SEQUENCE}"
            )
        letters = clean(letters, "the profile")
        # The scores of a final * go with it.
        return [_profile(name, letters, None if scores is None else scores[: len(letters)])]

    alignments = _ALIGNMENTS[kind](text)
    if not alignments:
        raise InputError("the profile file is empty")
    if sequence is not None:
        return [_from_alignment(name, *_find_query(alignments, sequence))]
    # The gaps of aligned FASTA are real. A search's A3M has a column for each residue of its query.
    is_from_a_search = kind is Kind.A3M and kind_of(file, by_extension=False) is Kind.A3M
    if is_from_a_search and any("-" in rows[0][1] for rows in alignments):
        raise InputError(
            f"the first row has a gap, which MMseqs2 writes for an X; {_GIVE_THE_SEQUENCE}"
        )
    if len(alignments) == 1:
        return [_from_alignment(name, alignments[0], alignments[0][0][1])]
    return [
        _from_alignment(f"{name}_{n}", rows, rows[0][1]) for n, rows in enumerate(alignments, 1)
    ]


def _find_query(alignments: list[Rows], sequence: str) -> tuple[Rows, str]:
    """The alignment with the earliest row of `sequence`, and that row. Else the first row."""
    matches = [
        (index, number)
        for number, rows in enumerate(alignments)
        for index, (_, row) in enumerate(rows)
        if row.replace("-", "") == sequence
    ]
    if not matches:
        as_mmseqs_writes_it = sequence.translate(_RARE_TO_GAP)
        for first, *homologues in alignments:
            if first[1].translate(_RARE_TO_GAP) == as_mmseqs_writes_it:
                return homologues, sequence
    index, number = min(matches, default=(0, 0))
    return alignments[number], alignments[number][index][1]


def _from_alignment(name: str, rows: Rows, query: str) -> Profile:
    length = len(query) - query.count("-")
    if not 0 < length <= MAX_LENGTH:
        raise InputError(f"the first row of the alignment is {TOO_LONG if length else 'empty'}")
    distinct = query_columns(rows, query)
    return _profile(name, distinct[0], log_odds(distinct) if len(distinct) > 1 else None)


def _profile(name: str, sequence: str, scores: np.ndarray | None) -> Profile:
    if scores is None:
        notices.warning("%s: no homologue in the alignment, so no profile is used", name)
    return Profile(name, sequence, scores)


def _difference(own: str, wanted: str) -> str | None:
    if len(own) != len(wanted):
        return f"it has {len(own)} residues and the protein {len(wanted)}"
    for position, (a, b) in enumerate(zip(own, wanted, strict=True), 1):
        # Search tools rewrite the letters that they do not know.
        if a != b and a + b not in ("XU", "XO", "XB", "XZ", "XJ", "CU"):
            return f"residue {position} is {a} there and {b} in the protein"
    return None
