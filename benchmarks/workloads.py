"""The inputs that are timed, and files of them in every format that can be read."""

import gzip
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

import zoo
from benchmarks.timing import first_proteins
from zoo.core.features import encode
from zoo.core.sequence import AMINO_ACIDS
from zoo.data.sets.proteomes import proteome

_PEPTIDES, _TITIN = 100_000, 35_000
_ALIGNMENT_DEPTH = 100


def workloads() -> dict[str, list[zoo.Protein]]:
    """The large ones are in random order, so that their start is a fair sample."""
    yeast, rng = proteome("yeast"), np.random.default_rng(0)
    yeast = [yeast[index] for index in rng.permutation(len(yeast))]
    joined = "".join(protein.sequence for protein in yeast)
    pieces = zip(
        rng.integers(len(joined) - 24, size=_PEPTIDES), rng.integers(8, 25, _PEPTIDES), strict=True
    )
    peptides = [zoo.Protein(f"p{n}", joined[at : at + size]) for n, (at, size) in enumerate(pieces)]
    return {
        "peptide": peptides[:1],
        "protein": [next(zoo.read_fasta(zoo.EXAMPLE_FASTA))],
        "peptides": peptides,
        "titin": [zoo.Protein("long", joined[:_TITIN])],
        "yeast": [zoo.Protein(f"p{n}", protein.sequence) for n, protein in enumerate(yeast)],
    }


def start_of(proteins: Sequence[zoo.Protein], residues: int) -> list[zoo.Protein]:
    """At least that many residues, if there are. A lone protein is cut."""
    if len(proteins) == 1:
        return [zoo.Protein(proteins[0].id, proteins[0].sequence[:residues])]
    return first_proteins(proteins, residues)


def write_fasta(proteins: Sequence[zoo.Protein], path: Path) -> Path:
    text = "".join(f">{protein.id}\n{protein.sequence}\n" for protein in proteins).encode()
    path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text)
    return path


def _pssm(protein: zoo.Protein) -> str:
    rows = zip(protein.sequence, encode(protein).profile.astype(int).tolist(), strict=True)
    heading = "".join(f"{letter:>4}" for letter in AMINO_ACIDS)
    return f"Last position-specific scoring matrix computed\n{heading * 2}\n" + "".join(
        f"{n:5d} {letter}  {''.join(f'{x:4d}' for x in row)} {'   5' * 20}  0.50 0.10\n"
        for n, (letter, row) in enumerate(rows, 1)
    )


def _mtx(protein: zoo.Protein) -> str:
    columns = [AMINO_ACIDS.find(letter) for letter in "-ABCDEFGHIKLMNPQRSTVWXYZU*"]
    rows = (100 * encode(protein).profile.astype(int)[:, columns]).tolist()
    head = [str(len(protein.sequence)), protein.sequence, *["1.0e-01"] * 12]
    return "\n".join([*head, *("  ".join(map(str, row)) for row in rows)]) + "\n"


def _family(protein: zoo.Protein) -> list[str]:
    rng, query = np.random.default_rng(0), np.frombuffer(protein.sequence.encode(), np.uint8)
    shape = _ALIGNMENT_DEPTH, len(query)
    others = rng.choice(np.frombuffer(AMINO_ACIDS.encode(), np.uint8), shape)
    rows = np.where(rng.random(shape) < 0.6, query, others)
    return [protein.sequence, *(row.tobytes().decode() for row in rows)]


def _a3m(protein: zoo.Protein) -> str:
    return "".join(f">s{n}\n{row}\n" for n, row in enumerate(_family(protein)))


def _stockholm(protein: zoo.Protein) -> str:
    rows = "".join(f"s{n} {row}\n" for n, row in enumerate(_family(protein)))
    return f"# STOCKHOLM 1.0\n{rows}//\n"


PROFILE_TEXTS: dict[str, Callable[[zoo.Protein], str]] = {
    "pssm": _pssm,
    "mtx": _mtx,
    "a3m": _a3m,
    "sto": _stockholm,
}
