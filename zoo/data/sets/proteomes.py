"""Two unlabelled proteomes from UniProt."""

from zoo.data.sources import fetch
from zoo.io.read.protein import Protein
from zoo.io.read.proteins import read_fasta

PROTEOMES = {
    "e_coli": "proteomes/UP000000625_83333.fasta",
    "yeast": "proteomes/UP000002311_559292.fasta",
}


def proteome(name: str) -> list[Protein]:
    return list(read_fasta(fetch(PROTEOMES[name])))
