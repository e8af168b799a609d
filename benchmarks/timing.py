"""Timing jobs side by side."""

import statistics
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

import zoo


def sample(pool: Sequence[zoo.Protein], residues: int) -> list[zoo.Protein]:
    shuffled = [pool[index] for index in np.random.default_rng(0).permutation(len(pool))]
    return first_proteins(shuffled, residues)


def first_proteins(proteins: Sequence[zoo.Protein], residues: int) -> list[zoo.Protein]:
    """The fewest that hold that many residues, or all."""
    totals = np.cumsum([len(protein.sequence) for protein in proteins])
    return list(proteins[: int(np.searchsorted(totals, residues)) + 1])


def count_residues(proteins: Sequence[zoo.Protein]) -> int:
    return sum(len(protein.sequence) for protein in proteins)


def drain(results: Callable[[], Iterable[object]]) -> Callable[[], object]:
    return lambda: deque(results(), 0)


def median_seconds(jobs: Mapping[str, Callable[[], object]], repeats: int) -> dict[str, float]:
    """The jobs take turns, so that a slow spell of the machine hits them all."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(repeats):
        for name, job in jobs.items():
            time.sleep(0.2)  # Lets the last job's threads stop spinning.
            began = time.perf_counter()
            job()
            times[name].append(time.perf_counter() - began)
    return {name: statistics.median(values) for name, values in times.items()}
