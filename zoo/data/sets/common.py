"""What the readers of several sets share."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from zoo.core.chain import UNLABELLED, Chain, Truth
from zoo.core.features import Arrays
from zoo.core.protein import Protein
from zoo.io.read.records import split_records
from zoo.io.read.text import read_lines

# The source files write L for coil, A for buried and B for exposed.
_SPELLING = {"ss8": str.maketrans("L", "C")} | dict.fromkeys(
    ("sa_relative", "sa_absolute"), str.maketrans("AB", "BE")
)


def structure_chain(
    name: str, sequence: str, labels: dict[str, str], profile: np.ndarray | None
) -> Chain:
    respelled: dict[str, Truth] = {
        task: text.translate(_SPELLING.get(task, {})) for task, text in labels.items()
    }
    return Chain(Protein(name, sequence, profile), respelled)


def read_three_line(path: Path) -> list[tuple[Protein, str]]:
    """Header, sequence and labels."""
    records = split_records(read_lines(path))
    return [(Protein(name or "", sequence), labels) for name, (sequence, labels) in records]


def npz_chains(path: Path) -> Iterator[tuple[str, Arrays]]:
    """Each chain's name and its part of every array, which is by chain or by residue."""
    with np.load(path) as file:
        arrays = dict(file)
    ends = np.cumsum(arrays["length"])
    for number, (start, end) in enumerate(zip(ends - arrays["length"], ends, strict=True)):
        own = {k: x[start:end] if len(x) == ends[-1] else x[number] for k, x in arrays.items()}
        yield str(own["id"]), own


def where_resolved(labels: str, mask: str) -> str:
    """The labels of the residues whose mask is 1."""
    return "".join(x if bit == "1" else UNLABELLED for x, bit in zip(labels, mask, strict=True))


def disorder_of(mask: str) -> str:
    """A residue that a crystal structure does not resolve counts as disordered."""
    return mask.translate(str.maketrans("01", "D."))


def membrane_chain(protein: Protein, topology: str) -> Chain:
    """Without a membrane segment, a side says where the protein lives."""
    return Chain(
        protein, {"topology": topology, "signal_peptide": re.sub("[MBRIO]", ".", topology)}
    )


def as_negative(chain: Chain, task: str) -> Chain:
    return Chain(chain.protein, {task: "." * len(chain)})


def binding_chain(protein: Protein, labels: str, task: str) -> Chain:
    return Chain(protein, {task: labels.translate(str.maketrans("1P0N", "BB.."))})
