"""CullPDB (Zhou & Troyanskaya 2014), in Drori et al.'s text copy."""

import csv
from pathlib import Path

from zoo.core.chain import Chain
from zoo.data.sets.common import structure_chain
from zoo.data.sources import fetch


def read() -> list[Chain]:
    return read_label_csv(fetch("cullpdb/cb6133filtered.npy.csv"))


def read_label_csv(path: Path) -> list[Chain]:
    with path.open(newline="") as file:
        return [
            structure_chain(row["id"], row["input"], {"ss8": row["expected"]}, None)
            for row in csv.DictReader(file)
        ]
