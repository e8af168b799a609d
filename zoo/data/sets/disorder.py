"""Disorder: DisProt 2023_12 in the split of emb2dis, and CAID3 with its entrants' predictions."""

import csv

import numpy as np

from zoo.core.chain import UNLABELLED, Chain
from zoo.data.sets.common import read_three_line
from zoo.data.sources import fetch
from zoo.io.read.proteins import read_fasta
from zoo.io.read.records import split_records
from zoo.io.read.text import read_lines
from zoo.tasks import DISORDER

_LETTERS = {"disordered": b"D", "structured": b"."}


def disprot() -> list[Chain]:
    """A residue outside every interval is unknown."""
    proteins = {protein.id: protein for protein in read_fasta(fetch("disprot/seqs.fasta"))}
    labels: dict[str, bytearray] = {}
    for part in ("train", "dev"):
        for row in csv.DictReader(read_lines(fetch(f"disprot/pdb_{part}.csv"))):
            name, start, end = row["acc"], int(row["start"]) - 1, int(row["end"])
            unknown = bytearray(UNLABELLED * len(proteins[name].sequence), "ascii")
            labels.setdefault(name, unknown)[start:end] = _LETTERS[row["label"]] * (end - start)
    return [Chain(proteins[name], {"disorder": own.decode()}) for name, own in labels.items()]


def caid3(name: str) -> list[Chain]:
    """`name` is pdb or nox."""
    records, spelling = read_three_line(fetch(f"caid3/disorder_{name}.fasta")), DISORDER.synonyms
    return [Chain(p, {"disorder": x.translate(str.maketrans(*spelling))}) for p, x in records]


def entrant(name: str) -> dict[str, np.ndarray]:
    """Another program's score for each residue, by the id of the protein."""
    records = split_records(read_lines(fetch(f"caid3/{name}.caid")))
    return {key or "": np.array([row.split()[2] for row in rows], float) for key, rows in records}
