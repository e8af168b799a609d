"""Grouping a stream of proteins for speed, while keeping their order and bounded memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from zoo.features import Features
from zoo.protein import Protein

Result = TypeVar("Result")

_CHUNK_RESIDUES = 150_000
_PROTEIN_OVERHEAD = 40
"""Padding and bookkeeping, in residues, so that a chunk of peptides is bounded too."""


def chunks(proteins: Iterable[Protein]) -> Iterator[list[Protein]]:
    """Consecutive proteins, enough at a time to sort into batches of similar length."""
    chunk, size = [], 0
    for protein in proteins:
        chunk.append(protein)
        size += len(protein.sequence) + _PROTEIN_OVERHEAD
        if size >= _CHUNK_RESIDUES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def decode_by_length(
    decode: Callable[[list[Features]], list[Result]], proteins: Sequence[Features], size: int
) -> list[Result]:
    """Decode batches of at most `size` proteins of similar length; results are in input order."""
    order = np.argsort([-len(protein.residues) for protein in proteins], kind="stable")
    batches = np.array_split(order, -(-len(order) // size))
    decoded = [result for batch in batches for result in decode([proteins[i] for i in batch])]
    return [decoded[rank] for rank in np.argsort(order)]
