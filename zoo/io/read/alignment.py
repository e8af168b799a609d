"""Multiple alignments: A3M, aligned FASTA and Stockholm."""

import io
import re
import string
from collections.abc import Iterable

import numpy as np

from zoo.errors import InputError
from zoo.io.read.fasta import split_header, split_records

Rows = list[tuple[str, str]]
"""(name, aligned letters), all of one length, in upper case and with `-` for gaps."""

_ANNOTATIONS = ("ss_", "sa_dssp", "aa_dssp", "aa_pred", "aa_conf")
_INSERTIONS = str.maketrans("", "", string.ascii_lowercase + ".")
_SPELLING = str.maketrans(".~*", "---")
_FOREIGN = re.compile("[^A-Z-]")
COLABFOLD_HEADER = re.compile(r"#\d[\d,]*\s+\d[\d,]*$")


def parse_a3m(lines: list[str]) -> Rows:
    """Rows of equal length are a full alignment; otherwise lower case marks insertions."""
    if COLABFOLD_HEADER.match(lines[0]) and "," in lines[0]:
        raise InputError("this alignment is of a complex; give one alignment a chain")
    records = [
        (split_header(header or "", str(number))[0], "".join("".join(body).split()).rstrip("*"))
        for number, (header, body) in enumerate(split_records(lines), 1)
    ]
    rows = [
        (name, row)
        for name, row in records
        if not name.startswith(_ANNOTATIONS) and not name.endswith("_consensus")
    ]
    if len({len(row) for _, row in rows}) > 1:
        if any(letter.islower() for letter in rows[0][1]):
            raise InputError("the rows differ in length and the first has lower-case insertions")
        rows = [(name, row.translate(_INSERTIONS)) for name, row in rows]
    return _checked(rows)


def parse_stockholm(lines: Iterable[str]) -> list[Rows]:
    """HMMER writes an alignment for each query into one file."""
    from Bio import AlignIO

    # Biopython rejects markup that it does not know, and none of it matters here.
    kept = [line for line in lines if not line.startswith("#=")]
    if kept[-1] != "//":
        raise InputError("the Stockholm file is cut short: it does not end with //")
    try:
        alignments = list(AlignIO.parse(io.StringIO("\n".join(kept) + "\n"), "stockholm"))
    except ValueError as error:
        raise InputError(f"not a valid Stockholm file: {error}") from None
    return [_checked([(row.id, str(row.seq)) for row in rows]) for rows in alignments or [[]]]


def _checked(rows: Rows) -> Rows:
    if not rows:
        raise InputError("the alignment has no sequences")
    rows = [(name, row.upper().translate(_SPELLING)) for name, row in rows]
    width = len(rows[0][1])
    for name, row in rows:
        if foreign := _FOREIGN.search(row):
            raise InputError(f"row {name!r}: {foreign[0]!r} is not an amino acid")
        if len(row) != width:
            raise InputError(f"not an alignment: {name!r} has {len(row)} columns, not {width}")
    return rows


def query_columns(rows: Rows, query: int) -> list[str]:
    """The distinct rows, the query first, cut to the columns in which it has a residue."""
    kept = np.flatnonzero(np.frombuffer(rows[query][1].encode(), np.uint8) != ord("-"))
    cut = (np.frombuffer(row.encode(), np.uint8)[kept] for _, row in [rows[query], *rows])
    return list(dict.fromkeys(row.tobytes().decode() for row in cut))
