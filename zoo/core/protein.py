"""A protein to predict."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from zoo.core.errors import InputError, located
from zoo.core.lookalikes import are_labels, is_nucleotide
from zoo.core.sequence import AMINO_ACIDS, clean

MAX_ID_LENGTH = 1000
"""Some formats repeat the id for every residue."""


@dataclass(init=False, eq=False)
class Protein:
    """A checked sequence, with an optional profile of (L, 20) log-odds."""

    id: str
    sequence: str
    profile: np.ndarray | None = field(repr=False)
    description: str

    def __init__(
        self, id: str, sequence: str, profile: ArrayLike | None = None, description: str = ""
    ) -> None:
        record = name_record(str(id))
        if not isinstance(sequence, str):  # None and NaN would spell peptides.
            raise InputError(f"{record}: the sequence is a {type(sequence).__name__}, not a string")
        self.id, self.sequence, self.description = str(id), clean(sequence, record), description
        if not self.sequence:
            raise InputError(f"{record}: the sequence is empty")
        if is_nucleotide(self.sequence):
            raise InputError(f"{record}: this is a nucleotide sequence; translate it first")
        if are_labels(self.sequence):
            raise InputError(f"{record}: these are labels of structure or topology, not residues")
        self.profile = None
        if profile is not None:
            with located(record):
                self.profile = _checked(profile, len(self.sequence))

    def with_profile(self, profile: ArrayLike | None) -> Self:
        return type(self)(self.id, self.sequence, profile, self.description)


def name_record(id: str) -> str:
    """How messages refer to the record with this id."""
    if len(id) > MAX_ID_LENGTH:
        raise InputError(
            f"the id that starts {id[:30]!r} is over the limit of {MAX_ID_LENGTH:,} characters"
        )
    return f"record {id!r}"


def _checked(profile: ArrayLike, length: int) -> np.ndarray:
    if hasattr(profile, "columns"):
        profile = _in_our_column_order(profile)
    try:
        scores = np.array(profile, np.float32)
    except (TypeError, ValueError):
        raise InputError("the profile is neither a path nor an array of numbers") from None
    if scores.shape != (length, len(AMINO_ACIDS)):
        raise InputError(f"the profile has shape {scores.shape}, not ({length}, 20)")
    if np.isnan(scores).any():
        raise InputError("the profile holds NaN")
    if scores.min() >= 0 and scores.max() > 0:
        raise InputError(
            "the profile has no negative score; it must hold log-odds, not frequencies"
        )
    return scores


def _in_our_column_order(table: Any) -> Any:
    """A data frame's columns by their names, unless they are only numbered."""
    if not any(isinstance(column, str) for column in table.columns):
        return table
    columns = {str(column).strip().upper(): column for column in table.columns}
    if missing := [letter for letter in AMINO_ACIDS if letter not in columns]:
        raise InputError(f"the profile has named columns, but none called {missing[0]!r}")
    return table[[columns[letter] for letter in AMINO_ACIDS]]
