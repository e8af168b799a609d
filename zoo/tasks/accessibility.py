"""Solvent accessibility: as a number, and in two classes as Qi et al. define them."""

import numpy as np

from zoo.tasks.base import Column
from zoo.tasks.letters import Label, LetterTask
from zoo.tasks.numbers import NumberTask

_LARGEST_AREA = {
    "A": 129, "R": 274, "N": 195, "D": 193, "C": 167, "Q": 225, "E": 223,
    "G": 104, "H": 224, "I": 197, "L": 201, "K": 236, "M": 224, "F": 240,
    "P": 159, "S": 155, "T": 172, "W": 285, "Y": 263, "V": 174,
}  # fmt: skip
"""In square angstroms: the theoretical maxima of Tien et al. 2013."""

SA_RELATIVE, SA_ABSOLUTE = (
    LetterTask(
        name=f"sa_{scale}",
        subject="structure",
        labels=(Label("B", "buried", "#8c6d31"), Label("E", "exposed", "#56b4e9")),
        summary=(Column(f"exposed_{scale}", "share", "E"),),
        summary_rank=rank,
    )
    for scale, rank in [("relative", 70), ("absolute", 80)]
)
RSA = NumberTask(
    name="rsa",
    subject="structure",
    colour="#56b4e9",
    summary=(Column("mean_rsa", "mean"),),
    summary_rank=140,
)


def relative_accessibility(sequence: str, areas: np.ndarray) -> np.ndarray:
    """From each residue's accessible area. It is NaN for a residue that has no known maximum."""
    largest = np.array([_LARGEST_AREA.get(letter, np.nan) for letter in sequence])
    return np.minimum(areas / largest, 1).astype(np.float32)
