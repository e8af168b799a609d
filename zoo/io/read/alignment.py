"""Multiple alignments: A3M, aligned FASTA, Stockholm and Clustal."""

import io
import re
import string

import numpy as np

from zoo.core.errors import InputError
from zoo.io.read.databases import parsing
from zoo.io.read.records import split_header, split_records
from zoo.io.read.text import split_lines

Rows = list[tuple[str, str]]
"""(name, aligned letters), all of one length, in upper case and with `-` for gaps."""

ANNOTATION_ROWS = {"ss_pred", "ss_conf", "ss_dssp", "sa_dssp", "aa_dssp", "aa_pred", "aa_conf"}
"""HH-suite's names for the rows that are no sequences."""
COLABFOLD_HEADER = re.compile(r"#\d[\d,]*\s+\d[\d,]*$")
_INSERTIONS = str.maketrans("", "", string.ascii_lowercase + ".")
_SPELLING = str.maketrans(".~*", "---")
_FOREIGN = re.compile("[^A-Z-]")


def match_columns(row: str) -> str:
    """An A3M row without its insertions."""
    return row.translate(_INSERTIONS)


def parse_a3m(text: str) -> list[Rows]:
    """MMseqs2 ends each alignment with a NUL. Those of one query, from several databases, join."""
    by_query: dict[str, Rows] = {}
    for lines in filter(None, map(split_lines, text.split("\0"))):
        rows = _one_a3m(lines)
        by_query.setdefault(rows[0][1], []).extend(rows)
    return list(by_query.values())


def _one_a3m(lines: list[str]) -> Rows:
    """Rows of equal length are a full alignment; otherwise lower case marks insertions."""
    if COLABFOLD_HEADER.match(lines[0]) and "," in lines[0]:
        raise InputError("this alignment is of a complex; give one alignment a chain")
    rows = sequence_rows(lines)
    if len({len(row) for _, row in rows}) > 1:
        if any(letter.islower() for letter in rows[0][1]):
            raise InputError("the rows differ in length and the first has lower-case insertions")
        rows = [(name, match_columns(row)) for name, row in rows]
    return _checked(rows)


def sequence_rows(lines: list[str]) -> list[tuple[str, str]]:
    """The name and text of each record, without those that HH-suite adds before the query."""
    rows = [
        (split_header(header or "", str(number))[0], "".join("".join(body).split()).rstrip("*"))
        for number, (header, body) in enumerate(split_records(lines), 1)
    ]
    rows = [row for row in rows if row[0] not in ANNOTATION_ROWS]
    # A consensus is named after the query, which follows it. Any other name may be the query's.
    while len(rows) > 1 and rows[0][0] in ("Consensus", f"{rows[1][0]}_consensus"):
        del rows[0]
    return rows


def parse_stockholm(text: str) -> list[Rows]:
    """HMMER writes an alignment for each query into one file."""
    # Biopython rejects markup that it does not know, and none of it matters here.
    kept = [line for line in split_lines(text) if not line.startswith("#=")]
    if kept[-1] != "//":
        raise InputError("the Stockholm file is cut short: it does not end with //")
    return _through_biopython(kept, "Stockholm")


def parse_clustal(text: str) -> list[Rows]:
    # Biopython rejects a line of conservation marks that has lost its trailing spaces.
    lines = [line if line[:1].strip() else "" for line in text.lstrip().split("\n")]
    if not any(lines[1:]):  # Biopython would wait for a row for ever.
        raise InputError("the alignment has no sequences")
    return _through_biopython(lines, "Clustal")


def _through_biopython(lines: list[str], format: str) -> list[Rows]:
    from Bio import AlignIO

    with parsing(format):
        alignments = list(AlignIO.parse(io.StringIO("\n".join([*lines, ""])), format.lower()))
    return [_checked([(row.id, str(row.seq)) for row in rows]) for rows in alignments or [[]]]


def _checked(rows: Rows) -> Rows:
    if not rows:
        raise InputError("the alignment has no sequences")
    rows = [(name, row.upper().translate(_SPELLING)) for name, row in rows]
    width = len(rows[0][1])
    for name, row in rows:
        if foreign := _FOREIGN.search(row):
            raise InputError(f"row {name[:80]!r}: {foreign[0]!r} is not an amino acid")
        if len(row) != width:
            raise InputError(f"not an alignment: {name[:80]!r} has {len(row)} columns, not {width}")
    return rows


def query_columns(rows: Rows, query: str) -> list[str]:
    """The distinct rows, `query` first, cut to the columns in which that row has a residue."""
    kept = np.flatnonzero(np.frombuffer(query.encode(), np.uint8) != ord("-"))
    cut = (np.frombuffer(row.encode(), np.uint8)[kept] for _, row in [("", query), *rows])
    return list(dict.fromkeys(row.tobytes().decode() for row in cut))
