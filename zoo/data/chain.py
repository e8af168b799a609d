"""A protein with known labels."""

import re
from dataclasses import dataclass

from zoo.errors import InputError
from zoo.protein import Protein
from zoo.tasks import UNLABELLED, ss3_labels

CLEAVAGE_REACH = 60
"""No signal peptide is longer, so later residues would teach nothing."""


@dataclass(frozen=True)
class Chain:
    protein: Protein
    labels: dict[str, str]
    """One letter a residue for each known task; `?` where the label is not known."""

    def __post_init__(self) -> None:
        for task, labels in self.labels.items():
            if len(labels) != len(self):
                raise InputError(
                    f"record {self.protein.id!r}: {len(labels)} {task} labels "
                    f"for {len(self)} residues"
                )

    def __len__(self) -> int:
        return len(self.protein.sequence)

    def truth(self, task: str) -> str:
        """The labels of any head, some of which follow from others."""
        if task == "ss3" and task not in self.labels:
            return ss3_labels(self.truth("ss8"))
        if task == "cleavage":
            start = self.truth("signal_peptide")[:CLEAVAGE_REACH]
            return re.sub("S(?!S)", "C", start).replace("S", ".").ljust(len(self), UNLABELLED)
        return self.labels.get(task, UNLABELLED * len(self))

    def has(self, task: str) -> bool:
        return bool(self.truth(task).strip(UNLABELLED))

    def start(self, length: int) -> "Chain":
        protein, profile = self.protein, self.protein.profile
        return Chain(
            Protein(
                protein.id, protein.sequence[:length], None if profile is None else profile[:length]
            ),
            {task: labels[:length] for task, labels in self.labels.items()},
        )

    def without_profile(self) -> "Chain":
        return Chain(self.protein.with_profile(None), self.labels)
