"""Unlabelled proteins from UniProt: two proteomes, and others for a teacher to label."""

from zoo.data.sources import SOURCES, fetch
from zoo.io.read.protein import Protein
from zoo.io.read.proteins import read_fasta

PROTEOMES = {
    "e_coli": "proteomes/UP000000625_83333.fasta",
    "yeast": "proteomes/UP000002311_559292.fasta",
}


def proteome(name: str) -> list[Protein]:
    return list(read_fasta(fetch(PROTEOMES[name])))


def natural() -> list[Protein]:
    """Of eukaryotes, archaea and viruses."""
    files = [fetch(name) for name in SOURCES if name.startswith("natural/")]
    return [protein for file in files for protein in read_fasta(file)]
