"""HH-suite's `.hhm` files, whose frequencies are put on PSI-BLAST's scale."""

import re

import numpy as np

from zoo.core.errors import InputError
from zoo.core.sequence import AMINO_ACIDS
from zoo.io.read.alignment import sequence_rows
from zoo.io.read.log_odds import with_pseudocounts
from zoo.io.read.text import split_lines

_HEADING_LINES = 3
_DIVERSITY_COLUMN = 7
_EVIDENCE_PER_DIVERSITY = 2
"""The factor that comes closest to `psiblast -in_msa` on real alignments."""


def parse_hhm(text: str) -> tuple[str, np.ndarray | None]:
    """The query and its scores, or None if the model was made from the query alone."""
    header, _, rest = text.partition("\nSEQ")
    alignment, _, rest = rest.partition("\n#")
    body, end, rest = rest.partition("\nHMM ")[2].partition("\n//")
    if not end:
        raise InputError("the .hhm file is cut short or damaged")
    if "HMM " in rest:
        raise InputError("the file holds several models; give one file a protein")
    table = [line.split() for line in split_lines(body)]
    # Each residue has a line of emissions and a line of transitions.
    emissions, transitions = table[_HEADING_LINES::2], table[_HEADING_LINES + 1 :: 2]
    try:
        query = sequence_rows(split_lines(alignment))[0][1].replace("-", "")
        columns = [2 + table[0].index(letter) for letter in AMINO_ACIDS]
        fields = [[row[column].replace("*", "inf") for column in columns] for row in emissions]
        costs = np.array(fields, float)  # Thousandths of a bit.
        diversity = np.array([[row[_DIVERSITY_COLUMN]] for row in transitions], float) / 1000
    except (ValueError, IndexError):
        raise InputError("the .hhm file is damaged") from None
    if not len(query) == len(costs) == len(diversity):
        raise InputError("the model's states are not the query's residues; run hhmake -M first")
    if diversity.max() <= 1:
        return query, None
    evidence = _EVIDENCE_PER_DIVERSITY * np.maximum(diversity - 1, 0)
    if re.search("(?m)^PCT +[Tt]rue", header):  # HH-suite has added pseudocounts of its own.
        evidence += 1e6
    return query, with_pseudocounts(2 ** (-costs / 1000), evidence)
