"""Proteins as network inputs. Training and inference share this encoder."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np

from zoo.blosum import BLOSUM62
from zoo.protein import Protein
from zoo.sequence import AMINO_ACIDS

Arrays = dict[str, np.ndarray]

UNKNOWN = len(AMINO_ACIDS)
NO_SEQUENCE = UNKNOWN + 1
NO_LABEL = -1
PROFILE_LIMIT = 5.0
"""The public CB513 profiles are clipped to this, so the networks clip every profile."""

_TOKENS = np.full(256, UNKNOWN, np.int32)
# Selenocysteine and pyrrolysine stand in for the residues that they derive from.
for _letter, _parent in zip(AMINO_ACIDS + "UO", AMINO_ACIDS + "CK", strict=True):
    _TOKENS[ord(_letter)] = AMINO_ACIDS.index(_parent)


ESM_START, ESM_PAD, ESM_END = 0, 1, 2
ESM_VOCABULARY = 33
_ESM_LETTERS = "^_$?LAGVSERTIDPKQNFYMHWCX"
_ESM_TOKENS = np.array([_ESM_LETTERS.index(letter) for letter in AMINO_ACIDS + "X"], np.int32)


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


def describe_encoding(reads_tokens: bool) -> dict[str, Any]:
    """What a program needs to make a graph's inputs without this module."""
    tokens = tokenise(ascii_uppercase)
    if reads_tokens:
        ids = dict(zip(ascii_uppercase, _ESM_TOKENS[tokens].tolist(), strict=True))
        return {"input": "tokens", "ids": ids, "start": ESM_START, "end": ESM_END, "pad": ESM_PAD}
    return {
        "input": "residues",
        "ids": dict(zip(ascii_uppercase, tokens.tolist(), strict=True)),
        **dict.fromkeys(("start", "end", "pad"), NO_SEQUENCE),
        "profile_columns": AMINO_ACIDS,
        "default_profile": [*BLOSUM62.astype(int).tolist(), [0] * len(AMINO_ACIDS)],
    }


def esm_tokens(residues: np.ndarray) -> np.ndarray:
    """A whole protein in ESM-2's vocabulary, between its start and end marks."""
    tokens = np.empty(len(residues) + 2, np.int32)
    tokens[0], tokens[1:-1], tokens[-1] = ESM_START, _ESM_TOKENS[residues], ESM_END
    return tokens


class Packing:
    """Chains end to end in one row, with `gap` positions between and `margin` at both ends."""

    def __init__(self, lengths: Sequence[int], margin: int, gap: int) -> None:
        ends = margin + np.cumsum(np.add(lengths, gap)) - gap
        self.starts = ends - lengths
        self.spans = [slice(*span) for span in zip(self.starts, ends, strict=True)]
        self.length = int(ends[-1]) + margin

    def join(self, arrays: Sequence[np.ndarray], fill: int) -> np.ndarray:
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
