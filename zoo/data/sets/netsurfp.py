"""The test sets of NetSurfP-2 (Klausen et al. 2019)."""

import csv
from pathlib import Path

import numpy as np

from zoo.core.chain import UNLABELLED, Chain
from zoo.data.sets.common import (
    structure_chain,
)
from zoo.data.sources import fetch


def read(name: str) -> list[Chain]:
    return read_csv(fetch(f"netsurfp/{name}_HHblits.csv"))


def read_csv(path: Path) -> list[Chain]:
    """Whole chains, labelled only where resolved and inside the CB513 mask."""
    chains = []
    with path.open(newline="") as file:
        for number, row in enumerate(csv.DictReader(file, skipinitialspace=True), 1):
            # Despite its name, `disorder` is 1 for a resolved residue.
            resolved, inside = (np.array(row[c].split(), float) for c in ("disorder", "cb513_mask"))
            labels = "".join(np.where(resolved * inside, row["dssp8"].split(), UNLABELLED))
            chains.append(
                structure_chain(str(number), row["input"].replace(" ", ""), {"ss8": labels}, None)
            )
    return chains
