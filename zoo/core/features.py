"""Proteins as network inputs. Training and inference share this encoder."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from zoo.core.blosum import BLOSUM62
from zoo.core.protein import Protein
from zoo.core.sequence import AMINO_ACIDS

Arrays = dict[str, np.ndarray]

UNKNOWN = len(AMINO_ACIDS)
NO_SEQUENCE = UNKNOWN + 1
NO_LABEL = -1
EMBEDDINGS = "embeddings"
"""The name of a backbone's result, as a tuned graph's output and as a head's input."""
SCALE = ".scale"
"""Ends the name of the tensor that holds the scales of an int8 kernel."""
PROFILE_LIMIT = 5.0
"""The public CB513 profiles are clipped to this, so the networks clip every profile."""

_TOKENS = np.full(256, UNKNOWN, np.int32)
# Selenocysteine and pyrrolysine stand in for the residues that they derive from.
for _letter, _parent in zip(AMINO_ACIDS + "UO", AMINO_ACIDS + "CK", strict=True):
    _TOKENS[ord(_letter)] = AMINO_ACIDS.index(_parent)


class Features(NamedTuple):
    residues: np.ndarray
    """(L,) int32 tokens."""
    profile: np.ndarray
    """(L, 20) float32 log-odds."""


def tokenise(letters: str) -> np.ndarray:
    return _TOKENS[np.frombuffer(letters.encode(), np.uint8)]


def encode(protein: Protein) -> Features:
    """Without a profile a residue gets its BLOSUM62 row, as from PSI-BLAST with no hit."""
    residues = tokenise(protein.sequence)
    if protein.profile is None:
        return Features(residues, BLOSUM62[residues])
    return Features(residues, protein.profile)


class Packing:
    """Chains end to end in one row, with `gap` positions between and `margin` at both ends."""

    def __init__(self, lengths: Sequence[int], margin: int, gap: int) -> None:
        ends = margin + np.cumsum(np.add(lengths, gap)) - gap
        self.starts = ends - lengths
        self.spans = [slice(*span) for span in zip(self.starts, ends, strict=True)]
        self.length = int(ends[-1]) + margin

    def join(self, arrays: Sequence[np.ndarray], fill: float) -> np.ndarray:
        row = np.full((self.length, *arrays[0].shape[1:]), fill, arrays[0].dtype)
        for span, array in zip(self.spans, arrays, strict=True):
            row[span] = array
        return row

    def join_features(self, features: Sequence[Features]) -> Features:
        residues, profiles = zip(*features, strict=True)
        return Features(self.join(residues, NO_SEQUENCE), self.join(profiles, 0))


def shift_labels(labels: np.ndarray, margin: int) -> np.ndarray:
    """Delay padded labels so that the last one which output i sees is label i - 1."""
    return np.pad(labels, (margin + 1, 0), constant_values=NO_LABEL)[: len(labels)]
