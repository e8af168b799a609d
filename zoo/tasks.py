"""What a residue can be labelled with."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from zoo.errors import InputError

UNLABELLED = "?"
LABEL = "[A-Za-z0-9.+*_~-]"
"""These need no escaping in any of the formats that labels are written to."""


@dataclass(frozen=True)
class Task:
    name: str
    letters: str
    """The labels, in the column order of probabilities."""
    rare: str = ""
    """The labels that mark a finding, where most residues have none."""

    @cached_property
    def _codes(self) -> np.ndarray:
        return np.frombuffer(self.letters.encode(), np.uint8)

    @cached_property
    def _indices(self) -> np.ndarray:
        table = np.full(256, -1, np.int32)
        table[self._codes] = np.arange(len(self.letters))
        return table

    def encode(self, labels: str) -> np.ndarray:
        """Column indices; -1 for an unlabelled residue."""
        return self._indices[np.frombuffer(labels.encode(), np.uint8)]

    def decode(self, indices: np.ndarray) -> str:
        return self._codes[indices].tobytes().decode()

    def decode_each(self, indices: np.ndarray, lengths: ArrayLike) -> list[str]:
        """The labels of proteins that lie end to end."""
        return [self.decode(part) for part in np.split(indices, np.cumsum(lengths)[:-1])]


SS8 = Task("ss8", "HGIEBTSC")
SS3 = Task("ss3", "HEC")
TASKS = {
    task.name: task
    for task in (
        SS8,
        SS3,
        Task("sa_relative", "BE"),
        Task("sa_absolute", "BE"),
        Task("topology", "SMBRIO.", rare="SMBR"),
        Task("signal_peptide", "S.", rare="S"),
        Task("coiled_coil", "abcdefg.", rare="abcdefg"),
        Task("dna_binding", "B.", rare="B"),
        Task("protein_binding", "B.", rare="B"),
    )
}

FEATURES = {"topology": "S+|M+|B+|R+", "signal_peptide": "S+", "coiled_coil": "[a-g]+"}
"""Patterns of the segments that are decoded, counted and reported as a whole."""

CLEAVAGE = Task("cleavage", "C.", rare="C")
"""The last residue of a signal peptide: a network's output that only the decoder reads."""
HEADS = TASKS | {CLEAVAGE.name: CLEAVAGE}

_SS3_LETTERS = "HHHEECCC"
_SS3_TABLE = str.maketrans(SS8.letters, _SS3_LETTERS)
SS3_OF_SS8 = SS3.encode(_SS3_LETTERS)
"""The ss3 column of each ss8 column."""


_TAKEN = "id position residue profile residues labels tokens parents real embeddings length"


def own_task(name: str, letters: str, rare: str = "") -> Task:
    """A user's task. Its name becomes a graph's output and a table's column."""
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_]{0,39}", name):
        raise InputError(f"a task's name is up to 40 letters, digits and _, not {name!r}")
    if name in _TAKEN.split() or name in HEADS or name.startswith(("past_", "next_")):
        raise InputError(f"{name!r} has another meaning here; give the task another name")
    if not re.fullmatch(LABEL + "{2,}", letters):
        raise InputError(f"{name} needs two or more different labels, and has {letters!r}")
    return Task(name, letters, rare)


def ss3_labels(ss8: str) -> str:
    return ss8.translate(_SS3_TABLE)
