"""What a residue can be labelled with."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

UNLABELLED = "?"


@dataclass(frozen=True)
class Task:
    name: str
    letters: str
    """The labels, in the column order of probabilities."""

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


SS8 = Task("ss8", "HGIEBTSC")
SS3 = Task("ss3", "HEC")
TASKS = {
    task.name: task
    for task in (
        SS8,
        SS3,
        Task("sa_relative", "BE"),
        Task("sa_absolute", "BE"),
        Task("topology", "SMBRIO."),
        Task("signal_peptide", "S."),
        Task("coiled_coil", "abcdefg."),
        Task("dna_binding", "B."),
        Task("protein_binding", "B."),
    )
}

_SS3_OF_SS8 = "HHHEECCC"
_SS3_TABLE = str.maketrans(SS8.letters, _SS3_OF_SS8)
_SS3_STARTS = [_SS3_OF_SS8.index(letter) for letter in SS3.letters]


def ss3_labels(ss8: str) -> str:
    return ss8.translate(_SS3_TABLE)


def ss3_probabilities(ss8: np.ndarray) -> np.ndarray:
    return np.minimum(np.add.reduceat(ss8, _SS3_STARTS, axis=1), 1)
