"""Grouping a stream of proteins for speed, while keeping their order and bounded memory."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from zoo.core.features import Features
from zoo.core.protein import Protein

_CHUNK_RESIDUES = 150_000
_CORE_PRODUCTS = 5 * 10**12
_PROTEIN_OVERHEAD = 40
"""Padding and bookkeeping, in residues, so that a chunk of peptides is bounded too."""


def chunk_residues(parameters: int, cores: int) -> int:
    """Fewer for a large model, so that results and resume points come every few seconds."""
    return min(_CHUNK_RESIDUES, cores * _CORE_PRODUCTS // parameters)


def chunks(proteins: Iterable[Protein], residues: int) -> Iterator[list[Protein]]:
    """Consecutive proteins, enough at a time to sort into batches of similar length."""
    chunk, size = [], 0
    for protein in proteins:
        chunk.append(protein)
        size += len(protein.sequence) + _PROTEIN_OVERHEAD
        if size >= residues:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def longest_first(proteins: Sequence[Features]) -> np.ndarray:
    return np.argsort([-len(protein.residues) for protein in proteins], kind="stable")


def even_batches(count: int, most: int) -> list[slice]:
    batches = -(-count // most)
    return [slice(count * n // batches, count * (n + 1) // batches) for n in range(batches)]
