"""ESM-2's tokens: whole proteins in overlapping windows, and crops for training."""

from collections.abc import Iterator, Sequence
from itertools import islice
from string import ascii_uppercase
from typing import Any

import numpy as np

from zoo.core.features import Arrays, tokenise
from zoo.core.sequence import AMINO_ACIDS
from zoo.decoding.windows import blend, window_spans
from zoo.families.base import Network
from zoo.families.rows import Example, Rows, batches_of

START, PAD, END = 0, 1, 2
VOCABULARY = 33
_LETTERS = "^_$?LAGVSERTIDPKQNFYMHWCX"
_TOKENS = np.array([_LETTERS.index(letter) for letter in AMINO_ACIDS + "X"], np.int32)

WINDOW = 1024
"""Tokens: ESM-2's 1,022 residues and its two end marks."""
OVERLAP = 192
LENGTH_STEP, LONGEST_CROP = 64, 320


def to_tokens(residues: np.ndarray) -> np.ndarray:
    """A whole protein in ESM-2's vocabulary, between its start and end marks."""
    tokens = np.empty(len(residues) + 2, np.int32)
    tokens[0], tokens[1:-1], tokens[-1] = START, _TOKENS[residues], END
    return tokens


def describe_tokens() -> dict[str, Any]:
    ids = dict(zip(ascii_uppercase, _TOKENS[tokenise(ascii_uppercase)].tolist(), strict=True))
    return {"input": "tokens", "ids": ids, "start": START, "end": END, "pad": PAD}


def windowed(network: Network, proteins: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
    """The outputs for each protein and its two marks. As in ESM-2's training, a cut has no mark."""
    tokens = [to_tokens(residues) for residues in proteins]
    spans = [window_spans(len(own), WINDOW, OVERLAP) for own in tokens]
    rows = [{"tokens": x[span]} for x, own in zip(tokens, spans, strict=True) for span in own]
    outputs = iter(network(rows))
    for own in spans:
        yield blend(own, islice(outputs, len(own)), OVERLAP)


def cropped_batches(examples: Sequence[Example], size: int, rng: np.random.Generator) -> list[Rows]:
    """Each chain is cropped or padded to the nearest of a few lengths."""
    by_length: dict[int, list[Arrays]] = {}
    for example in examples:
        row = _cropped(example, rng)
        by_length.setdefault(len(row["tokens"]), []).append(row)
    batches = []
    for length, alike in by_length.items():
        stacked = {name: np.stack([row[name] for row in alike]) for name in alike[0]}
        rows = {"tokens": stacked.pop("tokens")}, stacked
        batches += batches_of(rows, rng.permutation(len(alike)), max(1, size // length))
    return [batches[index] for index in rng.permutation(len(batches))]


def _cropped(example: Example, rng: np.random.Generator) -> Arrays:
    tokens = to_tokens(example.features.residues)
    length = min(max(1, round(len(tokens) / LENGTH_STEP)) * LENGTH_STEP, LONGEST_CROP)
    # Half of the crops keep an end, and signal peptides need the start.
    start = round(max(0, len(tokens) - length) * np.clip(rng.uniform(-0.7, 1.3), 0, 1))
    padded = {
        task: np.pad(targets, [(1, 1 + length), (0, 0)], constant_values=np.nan)
        for task, targets in example.targets.items()
    }
    padded["tokens"] = np.pad(tokens, (0, length), constant_values=PAD)
    return {name: column[start : start + length].copy() for name, column in padded.items()}
