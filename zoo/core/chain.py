"""A protein with known labels."""

from dataclasses import dataclass, field

import numpy as np

from zoo.core.errors import InputError
from zoo.core.protein import Protein

UNLABELLED = "?"
Truth = str | np.ndarray
"""What is known of each residue for one task.

Either letters with `?` where nothing is known, or (L,) numbers with NaN there.
"""


@dataclass(frozen=True)
class Chain:
    protein: Protein
    labels: dict[str, Truth]
    """By the name of the task. Read them through `Task.truth`, as some follow from others."""
    lessons: dict[str, np.ndarray] = field(default_factory=dict)
    """A teacher's (L, width) targets, by the name of the task."""

    def __post_init__(self) -> None:
        for task, labels in self.labels.items():
            if len(labels) != len(self):
                raise InputError(
                    f"record {self.protein.id!r}: {len(labels)} {task} labels "
                    f"for {len(self)} residues"
                )

    def __len__(self) -> int:
        return len(self.protein.sequence)

    def cropped(self, length: int) -> "Chain":
        """The first `length` residues."""
        profile = None if self.protein.profile is None else self.protein.profile[:length]
        protein = Protein(self.protein.id, self.protein.sequence[:length], profile)
        labels = {task: own[:length] for task, own in self.labels.items()}
        return Chain(protein, labels, {task: own[:length] for task, own in self.lessons.items()})

    def without_profile(self) -> "Chain":
        return Chain(self.protein.with_profile(None), self.labels, self.lessons)
