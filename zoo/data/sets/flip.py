"""NetSurfP-2's chains with their unresolved residues (Klausen et al. 2019), from FLIP."""

from zipfile import ZipFile

from zoo.core.chain import Chain
from zoo.core.protein import Protein
from zoo.data.sets.common import disorder_of, where_resolved
from zoo.data.sources import fetch
from zoo.io.read.records import split_records


def structure() -> list[Chain]:
    return [Chain(p, {"ss3": where_resolved(ss3, mask)}) for p, ss3, mask in records()]


def disorder() -> list[Chain]:
    return [Chain(protein, {"disorder": disorder_of(mask)}) for protein, _, mask in records()]


def records() -> list[tuple[Protein, str, str]]:
    """Each protein, its three-class labels, and its mask, in which 1 is resolved."""
    with ZipFile(fetch("flip/splits.zip")) as archive:
        sequences, labels, masks = (
            _by_name(archive.read(f"splits/{stem}.fasta").decode())
            for stem in ("sequences", "sampled", "mask")
        )
    return [(Protein(name, sequences[name]), own, masks[name]) for name, own in labels.items()]


def _by_name(text: str) -> dict[str, str]:
    return {str(head).split()[0]: "".join(body) for head, body in split_records(text.splitlines())}
