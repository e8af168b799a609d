"""The chains with PSI-BLAST profiles, which have no public download."""

from pathlib import Path

import numpy as np

from zoo.core.chain import Chain
from zoo.data.sets.common import (
    structure_chain,
)
from zoo.data.sources import fetch


def structure() -> list[Chain]:
    return read_npz(fetch("profiles/structure.npz"))


def read_npz(path: Path) -> list[Chain]:
    with np.load(path) as file:
        arrays = dict(file)
    ends = np.cumsum(arrays["length"])
    keys = {"ss8": "dssp", "sa_relative": "sa_relative", "sa_absolute": "sa_absolute"}
    tasks = {task: key for task, key in keys.items() if key in arrays}
    return [
        structure_chain(
            str(name),
            arrays["sequence"][start:end].tobytes().decode(),
            {task: arrays[key][start:end].tobytes().decode() for task, key in tasks.items()},
            arrays["pssm"][start:end],
        )
        for name, start, end in zip(arrays["id"], ends - arrays["length"], ends, strict=True)
    ]
