"""Sites for DNA (Xia et al. 2021), proteins (Yuan et al. 2021), RNA and metals (GPSite)."""

from collections.abc import Sequence
from itertools import compress

from zoo.core.chain import Chain
from zoo.data.sets import profiles
from zoo.data.sets.common import binding_chain, read_three_line
from zoo.data.sources import fetch, is_at_hand
from zoo.data.splits import homologous

METALS = ("zn", "ca", "mg", "mn")


def dna(name: str) -> list[Chain]:
    return [binding_chain(*r, "dna_binding") for r in read_three_line(fetch(f"dna/{name}.fa"))]


def rna(part: str) -> list[Chain]:
    return _gpsite("RNA", part, "rna_binding")


def metal(name: str, part: str) -> list[Chain]:
    return _gpsite(name.upper(), part, "metal_binding")


def all_metals(part: str) -> list[Chain]:
    """Each set marks only its own metal, so a chain that is in several gets the sites of all."""
    merged: dict[str, Chain] = {}
    for chain in (chain for name in METALS for chain in metal(name, part)):
        known = merged.get(chain.protein.sequence, chain)
        pairs = zip(known.labels["metal_binding"], chain.labels["metal_binding"], strict=True)
        sites = "".join("B" if "B" in pair else "." for pair in pairs)
        merged[chain.protein.sequence] = Chain(known.protein, {"metal_binding": sites})
    return list(merged.values())


def _gpsite(ligand: str, part: str, task: str) -> list[Chain]:
    return [binding_chain(*r, task) for r in read_three_line(fetch(f"gpsite/{ligand}_{part}.txt"))]


def non_binders(chains: Sequence[Chain], binders: dict[str, list[Chain]]) -> list[Chain]:
    """For each task, those of `chains` that have no homologue among its binders, as negatives.

    The sets of sites have no protein that binds nothing. But they stand for all binders in the PDB,
    so a chain that is related to none of them is very unlikely to be one.
    """
    related = homologous(chains, *binders.values())
    return [
        Chain(chain.protein.with_profile(None), dict.fromkeys(tasks, "." * len(chain)))
        for chain, own in zip(chains, related.T, strict=True)
        if (tasks := list(compress(binders, ~own)))
    ]


def interfaces(name: str) -> list[Chain]:
    """With profiles where their file, which has no public download, is at hand."""
    records, file = read_three_line(fetch(f"ppi/{name}.fa")), "profiles/ppi.npz"
    if is_at_hand(file):
        known = {c.protein.sequence: c.protein.profile for c in profiles.read_npz(fetch(file))}
        records = [(p.with_profile(known[p.sequence]), labels) for p, labels in records]
    return [binding_chain(*record, "protein_binding") for record in records]
