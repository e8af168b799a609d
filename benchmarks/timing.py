"""Timing jobs side by side."""

import platform
import statistics
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
import onnxruntime
from cpuinfo import get_cpu_info

import zoo
from zoo.runtime.cores import available_cores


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


def describe_machine() -> dict[str, Any]:
    cpu = get_cpu_info()
    return {
        # Virtual machines give one brand to CPUs of very different speeds.
        "cpu": f"{cpu['brand_raw']} (family {cpu.get('family', 'unknown')})",
        "cores": available_cores(),
        "python": platform.python_version(),
        "onnxruntime": onnxruntime.__version__,
        **{package: version(package) for package in ("numpy", "keras", "tensorflow")},
    }
