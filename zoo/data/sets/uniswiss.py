"""Swiss-Prot proteins that bind DNA and that do not, with no sites marked (Hu et al. 2021)."""

from zoo.core.chain import Chain
from zoo.data.sources import fetch
from zoo.io.read.proteins import read_fasta


def binders(part: str) -> list[Chain]:
    """`part` is Tr or Tst."""
    return _read(f"{part}-posi", "binds_dna", "B")


def non_binders(part: str) -> list[Chain]:
    return _read(f"{part}-nega", "dna_binding", ".")


def _read(name: str, task: str, letter: str) -> list[Chain]:
    proteins = read_fasta(fetch(f"uniswiss/UniSwiss-{name}.fasta"))
    return [Chain(protein, {task: letter * len(protein.sequence)}) for protein in proteins]
