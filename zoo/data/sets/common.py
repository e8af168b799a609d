"""What the readers of several sets share."""

import re
from pathlib import Path

import numpy as np

from zoo.core.chain import Chain, Truth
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


def membrane_chain(protein: Protein, topology: str) -> Chain:
    """Without a membrane segment, the sources' sides mean a location or nothing, so they go."""
    if not re.search("[MB]", topology):
        topology = re.sub("[IO]", ".", topology)
    return Chain(
        protein, {"topology": topology, "signal_peptide": re.sub("[MBRIO]", ".", topology)}
    )


def as_negative(chain: Chain, task: str) -> Chain:
    return Chain(chain.protein, {task: "." * len(chain)})


def binding_chain(protein: Protein, labels: str, task: str) -> Chain:
    return Chain(protein, {task: labels.translate(str.maketrans("1P0N", "BB.."))})
