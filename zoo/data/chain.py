"""A protein with known labels."""

from dataclasses import dataclass

from zoo.errors import InputError
from zoo.protein import Protein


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

    def without_profile(self) -> "Chain":
        return Chain(self.protein.with_profile(None), self.labels)
