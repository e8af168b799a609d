"""Readers of the public secondary structure sets. All of them spell coil as `C`."""

import csv
import tarfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from zoo.data.chain import Chain
from zoo.data.sources import fetch
from zoo.features import PROFILE_LIMIT
from zoo.io.read.records import split_records
from zoo.io.read.text import read_lines
from zoo.protein import Protein
from zoo.tasks import UNLABELLED

# The source files write L for coil, A for buried and B for exposed.
_SPELLING = {"ss8": str.maketrans("L", "C")} | dict.fromkeys(
    ("sa_relative", "sa_absolute"), str.maketrans("AB", "BE")
)


def _chain(name: str, sequence: str, labels: dict[str, str], profile: np.ndarray | None) -> Chain:
    respelled = {task: text.translate(_SPELLING.get(task, {})) for task, text in labels.items()}
    return Chain(Protein(name, sequence, profile), respelled)


def read_label_csv(path: Path) -> list[Chain]:
    """Drori et al.'s text copies of CullPDB and CB513."""
    with path.open(newline="") as file:
        return [
            _chain(row["id"], row["input"], {"ss8": row["expected"]}, None)
            for row in csv.DictReader(file)
        ]


def read_netsurfp_csv(path: Path) -> list[Chain]:
    """Whole chains, labelled only where resolved and inside the CB513 mask."""
    chains = []
    with path.open(newline="") as file:
        for number, row in enumerate(csv.DictReader(file, skipinitialspace=True), 1):
            # Despite its name, `disorder` is 1 for a resolved residue.
            resolved, inside = (np.array(row[c].split(), float) for c in ("disorder", "cb513_mask"))
            labels = "".join(np.where(resolved * inside, row["dssp8"].split(), UNLABELLED))
            chains.append(_chain(str(number), row["input"].replace(" ", ""), {"ss8": labels}, None))
    return chains


def read_profile_archive(path: Path) -> list[Chain]:
    """Lin, Lanchantin & Qi's CB513, whose profiles are scaled to [-1, 1]."""
    with tarfile.open(path) as archive:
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
        _chain(str(number), sequence, {"ss8": ss8}, np.rint(np.stack(scaled, 1) * PROFILE_LIMIT))
        for number, (sequence, ss8, scaled) in enumerate(records, 1)
    ]


def read_profile_npz(path: Path) -> list[Chain]:
    with np.load(path) as file:
        arrays = dict(file)
    ends = np.cumsum(arrays["length"])
    keys = {"ss8": "dssp", "sa_relative": "sa_relative", "sa_absolute": "sa_absolute"}
    tasks = {task: key for task, key in keys.items() if key in arrays}
    return [
        _chain(
            str(name),
            arrays["sequence"][start:end].tobytes().decode(),
            {task: arrays[key][start:end].tobytes().decode() for task, key in tasks.items()},
            arrays["pssm"][start:end],
        )
        for name, start, end in zip(arrays["id"], ends - arrays["length"], ends, strict=True)
    ]


def read_paired_fasta(sequences: Path, labels: dict[str, Path]) -> list[Chain]:
    """Qi et al.'s sets: one file of sequences and one of labels for each task, in one order."""

    def records(path: Path) -> list[tuple[str | None, str]]:
        return [(header, "".join(lines)) for header, lines in split_records(read_lines(path))]

    by_task = {task: records(path) for task, path in labels.items()}
    return [
        _chain(name or "", sequence, {task: rows[index][1] for task, rows in by_task.items()}, None)
        for index, (name, sequence) in enumerate(records(sequences))
    ]


def _qi_dssp() -> list[Chain]:
    stems = {"ss8": "dssp", "sa_relative": "sa-relative", "sa_absolute": "sa-absolute"}
    return read_paired_fasta(
        fetch("qi2012/dssp.seq.faa"),
        {task: fetch(f"qi2012/{stem}.lab.faa") for task, stem in stems.items()},
    )


TRAINING_SETS: dict[str, Callable[[], list[Chain]]] = {
    "profiles": lambda: read_profile_npz(fetch("profiles/structure.npz")),
    "qi_dssp": _qi_dssp,
    "cullpdb": lambda: read_label_csv(fetch("cullpdb/cb6133filtered.npy.csv")),
}
TEST_SETS: dict[str, Callable[[], list[Chain]]] = {
    "cb513_profiles": lambda: read_profile_archive(fetch("cb513/cb513new.tar.gz")),
    "cb513": lambda: read_label_csv(fetch("cb513/cb513.npy.csv")),
    "netsurfp_cb513": lambda: read_netsurfp_csv(fetch("netsurfp/CB513_HHblits.csv")),
    "ts115": lambda: read_netsurfp_csv(fetch("netsurfp/TS115_HHblits.csv")),
}
