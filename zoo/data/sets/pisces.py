"""A PISCES cull of the PDB, in zyxue's table."""

import csv

from zoo.core.chain import Chain
from zoo.core.protein import Protein
from zoo.data.sets import flip
from zoo.data.sets.common import where_resolved
from zoo.data.sources import fetch
from zoo.io.read.text import read_lines


def read() -> list[Chain]:
    """The table calls unresolved residues coil.

    FLIP's masks mend that. In a chain that FLIP lacks, the coil at both ends counts as unknown.
    """
    masks, chains = {protein.sequence: mask for protein, _, mask in flip.records()}, []
    for row in csv.DictReader(read_lines(fetch("pisces/2018-06-06-pdb-intersect-pisces.csv.gz"))):
        sequence, ss8 = row["seq"].replace("*", "X"), row["sst8"]
        ends = ("1" * len(ss8.strip("C"))).rjust(len(ss8.rstrip("C")), "0").ljust(len(ss8), "0")
        labels = where_resolved(ss8, masks.get(sequence, ends))
        chains.append(Chain(Protein(row["pdb_id"] + row["chain_code"], sequence), {"ss8": labels}))
    return chains
