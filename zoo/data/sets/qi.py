"""The sets of Qi, Oja, Weston & Noble 2012: files of sequences and of labels, in one order."""

import re

from zoo.core.chain import UNLABELLED, Chain
from zoo.core.protein import Protein
from zoo.data.sets.common import (
    as_negative,
    binding_chain,
    membrane_chain,
    structure_chain,
)
from zoo.data.sources import fetch
from zoo.decoding.coils import SHORTEST_COIL
from zoo.io.read.records import split_records
from zoo.io.read.text import read_lines
from zoo.tasks import SS8
from zoo.tasks.membrane import without_idle_sides
from zoo.tasks.membrane_metrics import signal_length

_COIL_FREE_STRIDE = 4


def _records(stem: str, part: str) -> list[tuple[str, str]]:
    records = split_records(read_lines(fetch(f"qi2012/{stem}.{part}.faa")))
    return [(header or "", "".join(lines)) for header, lines in records]


def _labelled(stem: str) -> list[tuple[Protein, str]]:
    pairs = zip(_records(stem, "seq"), _records(stem, "lab"), strict=True)
    return [(Protein(*record), labels) for record, (_, labels) in pairs]


def structure() -> list[Chain]:
    stems = {"ss8": "dssp", "sa_relative": "sa-relative", "sa_absolute": "sa-absolute"}
    files = {task: _records(stem, "lab") for task, stem in stems.items()}
    return [
        structure_chain(
            name, sequence, {task: rows[index][1] for task, rows in files.items()}, None
        )
        for index, (name, sequence) in enumerate(_records("dssp", "seq"))
    ]


def membrane() -> list[Chain]:
    """The `tm` set, then the `sp` set, whose mature parts have no known topology."""
    chains = []
    for protein, labels in _labelled("tm"):
        # Every globular protein is labelled outside, wherever it lives.
        topology = without_idle_sides(_cut_earlier(labels, "O").replace("N", UNLABELLED))
        chains.append(membrane_chain(protein, topology))
    for protein, labels in _labelled("sp"):
        signal = "S" * signal_length(_cut_earlier(labels, "N"))
        chains.append(Chain(protein, {"signal_peptide": signal.ljust(len(labels), ".")}))
    return chains


def _cut_earlier(labels: str, mature: str) -> str:
    """Qi et al.'s files count the first mature residue to the signal peptide."""
    return re.sub("S(?!S)", mature, labels)


def coils() -> list[Chain]:
    return [
        Chain(p, {"coiled_coil": labels.replace("N", ".")}) for p, labels in _labelled("coilcoil")
    ]


def coil_free() -> list[Chain]:
    """Every protein of `coils` has one, so these add chains whose helices are all too short."""
    short = [chain for chain in structure() if "H" * SHORTEST_COIL not in SS8.truth(chain)]
    return [as_negative(chain, "coiled_coil") for chain in short[::_COIL_FREE_STRIDE]]


def dna() -> list[Chain]:
    return [binding_chain(*record, "dna_binding") for record in _labelled("dna-binding")]
