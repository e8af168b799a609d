"""CB513 (Cuff & Barton 1999)."""

import tarfile
from pathlib import Path

import numpy as np

from zoo.core.chain import Chain
from zoo.core.features import PROFILE_LIMIT
from zoo.data.sets import cullpdb
from zoo.data.sets.common import structure_chain
from zoo.data.sources import fetch


def without_profiles() -> list[Chain]:
    return cullpdb.read_label_csv(fetch("cb513/cb513.npy.csv"))


def with_profiles() -> list[Chain]:
    """Lin, Lanchantin & Qi's CB513, whose profiles are scaled to [-1, 1]."""
    with tarfile.open(fetch("cb513/cb513new.tar.gz")) as archive:
        files = {
            Path(member.name).name: file.read()
            for member in archive
            if (file := archive.extractfile(member))
        }

    def rows(name: str) -> list[np.ndarray]:
        return [np.array(line.split(), float) for line in files[name].decode().splitlines()]

    def texts(stem: str) -> list[str]:
        letters = np.array(files[f"{stem}.lst"].decode().split())
        return ["".join(letters[row.astype(int) - 1]) for row in rows(f"{stem}.dat")]

    columns = zip(*(rows(f"psi{column}.dat.NR") for column in range(1, 21)), strict=True)
    records = zip(texts("aa1"), texts("dssp.lab.tag"), columns, strict=True)
    return [
        structure_chain(
            str(number), sequence, {"ss8": ss8}, np.rint(np.stack(scaled, 1) * PROFILE_LIMIT)
        )
        for number, (sequence, ss8, scaled) in enumerate(records, 1)
    ]
