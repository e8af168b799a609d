"""Residues that bind DNA (Xia et al. 2021) and proteins (Yuan et al. 2021)."""

import re
from collections.abc import Sequence

from zoo.core.chain import Chain
from zoo.data.sets import profiles
from zoo.data.sets.common import (
    as_negative,
    binding_chain,
    read_three_line,
)
from zoo.data.sources import fetch, is_at_hand
from zoo.tasks import SIGNAL_PEPTIDE, TOPOLOGY


def dna(name: str) -> list[Chain]:
    return [binding_chain(*r, "dna_binding") for r in read_three_line(fetch(f"dna/{name}.fa"))]


def is_exported(chain: Chain) -> bool:
    """Whether the protein is secreted or in a membrane, and so unlikely to bind DNA."""
    return bool(re.search("[SMB]", SIGNAL_PEPTIDE.truth(chain) + TOPOLOGY.truth(chain)))


def non_binders(membrane: Sequence[Chain]) -> list[Chain]:
    """The DNA sets have no such protein, so these are taken from those of known topology."""
    return [as_negative(c, "dna_binding") for c in membrane if TOPOLOGY.is_in(c) and is_exported(c)]


def interfaces(name: str) -> list[Chain]:
    """With profiles where their file, which has no public download, is at hand."""
    records, file = read_three_line(fetch(f"ppi/{name}.fa")), "profiles/ppi.npz"
    if is_at_hand(file):
        known = {c.protein.sequence: c.protein.profile for c in profiles.read_npz(fetch(file))}
        records = [(p.with_profile(known[p.sequence]), labels) for p, labels in records]
    return [binding_chain(*record, "protein_binding") for record in records]
