"""The test sets of NetSurfP-2 (Klausen et al. 2019)."""

import csv
from pathlib import Path

from zoo.core.chain import Chain
from zoo.data.sets.common import disorder_of, structure_chain, where_resolved
from zoo.data.sources import fetch


def read(name: str) -> list[Chain]:
    return read_csv(fetch(f"netsurfp/{name}_HHblits.csv"))


def read_csv(path: Path) -> list[Chain]:
    """Whole chains, labelled only inside the CB513 mask, and for structure only where resolved."""
    chains = []
    with path.open(newline="") as file:
        for number, row in enumerate(csv.DictReader(file, skipinitialspace=True), 1):
            # Despite its name, `disorder` is 1 for a resolved residue.
            resolved, inside = _bits(row["disorder"]), _bits(row["cb513_mask"])
            labels = {
                "ss8": where_resolved(row["dssp8"].replace(" ", ""), resolved),
                "disorder": disorder_of(resolved),
            }
            labels = {task: where_resolved(own, inside) for task, own in labels.items()}
            chains.append(structure_chain(str(number), row["input"].replace(" ", ""), labels, None))
    return chains


def _bits(cell: str) -> str:
    return "".join(str(int(float(number))) for number in cell.split())
