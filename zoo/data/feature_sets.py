"""Readers of the membrane, signal peptide, coiled coil and binding sets."""

import re
from pathlib import Path

from zoo.data.chain import Chain
from zoo.data.sets import read_paired_fasta, read_profile_npz
from zoo.data.sources import fetch, is_at_hand
from zoo.io.read.proteins import read_fasta
from zoo.io.read.records import split_records
from zoo.io.read.text import read_lines
from zoo.prediction import signal_length
from zoo.protein import Protein
from zoo.runtime.coils import SHORTEST_COIL
from zoo.tasks import UNLABELLED

PROTEOMES = {
    "e_coli": "proteomes/UP000000625_83333.fasta",
    "yeast": "proteomes/UP000002311_559292.fasta",
}
_TMBED = str.maketrans("HhbU1i2o", "MMB?IIOO")


def proteome(name: str) -> list[Protein]:
    return list(read_fasta(fetch(PROTEOMES[name])))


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


def read_tmbed(path: Path) -> list[Chain]:
    return [membrane_chain(p, labels.translate(_TMBED)) for p, labels in read_three_line(path)]


def tmbed_fold(fold: int) -> list[Chain]:
    return read_tmbed(fetch(f"tmbed/cv_0{fold}_a.fasta"))


def tmbed_test(file: str = "cv_00_a.fasta") -> list[Chain]:
    """Fold 0, or TMbed's prediction of it, without the proteins that its authors do not score."""
    left_out = {name for name, _ in split_records(read_lines(fetch("tmbed/blacklist.txt")))}
    return [c for c in read_tmbed(fetch(f"tmbed/{file}")) if c.protein.id not in left_out]


def _qi_set(stem: str) -> list[tuple[Protein, str]]:
    sequences, labels = (fetch(f"qi2012/{stem}.{part}.faa") for part in ("seq", "lab"))
    return [(c.protein, c.labels[stem]) for c in read_paired_fasta(sequences, {stem: labels})]


def qi_membrane() -> list[Chain]:
    """The `tm` set, then the `sp` set, whose mature parts have no known topology."""
    chains = [
        membrane_chain(protein, _cut_earlier(labels, "O").replace("N", UNLABELLED))
        for protein, labels in _qi_set("tm")
    ]
    for protein, labels in _qi_set("sp"):
        signal = "S" * signal_length(_cut_earlier(labels, "N"))
        chains.append(Chain(protein, {"signal_peptide": signal.ljust(len(labels), ".")}))
    return chains


def _cut_earlier(labels: str, mature: str) -> str:
    """Qi et al.'s files count the first mature residue to the signal peptide."""
    return re.sub("S(?!S)", mature, labels)


def qi_coils() -> list[Chain]:
    return [
        Chain(p, {"coiled_coil": labels.replace("N", ".")}) for p, labels in _qi_set("coilcoil")
    ]


def has_long_helix(chain: Chain) -> bool:
    return "H" * SHORTEST_COIL in chain.labels["ss8"]


def is_exported(chain: Chain) -> bool:
    """Whether the protein is secreted or in a membrane, and so unlikely to bind DNA."""
    return bool(re.search("[SMB]", chain.truth("signal_peptide") + chain.truth("topology")))


def as_negative(chain: Chain, task: str) -> Chain:
    return Chain(chain.protein, {task: "." * len(chain)})


def _binding(records: list[tuple[Protein, str]], task: str) -> list[Chain]:
    spelling = str.maketrans("1P0N", "BB..")
    return [Chain(protein, {task: labels.translate(spelling)}) for protein, labels in records]


def dna_set(name: str) -> list[Chain]:
    return _binding(read_three_line(fetch(f"dna/{name}.fa")), "dna_binding")


def qi_dna() -> list[Chain]:
    return _binding(_qi_set("dna-binding"), "dna_binding")


def ppi_set(name: str) -> list[Chain]:
    """With profiles where their file, which has no public download, is at hand."""
    records, file = read_three_line(fetch(f"ppi/{name}.fa")), "profiles/ppi.npz"
    if is_at_hand(file):
        profiles = {c.protein.sequence: c.protein.profile for c in read_profile_npz(fetch(file))}
        records = [(p.with_profile(profiles[p.sequence]), labels) for p, labels in records]
    return _binding(records, "protein_binding")
