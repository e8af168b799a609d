"""The chains with PSI-BLAST profiles, which have no public download."""

from pathlib import Path

from zoo.core.chain import Chain
from zoo.data.sets.common import npz_chains, structure_chain
from zoo.data.sources import fetch


def structure() -> list[Chain]:
    return read_npz(fetch("profiles/structure.npz"))


def read_npz(path: Path) -> list[Chain]:
    keys = {"ss8": "dssp", "sa_relative": "sa_relative", "sa_absolute": "sa_absolute"}
    return [
        structure_chain(
            name,
            own["sequence"].tobytes().decode(),
            {task: own[key].tobytes().decode() for task, key in keys.items() if key in own},
            own["pssm"],
        )
        for name, own in npz_chains(path)
    ]
