"""Speed beside the baselines, on the same proteins and cores."""

import platform
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
import onnxruntime
from cpuinfo import get_cpu_info

import zoo
from benchmarks.reference import conditioned_network, window_search
from zoo.data.sets import TEST_SETS
from zoo.data.sources import fetch
from zoo.features import NO_SEQUENCE, encode
from zoo.io.formats import FORMATS
from zoo.registry import find
from zoo.runtime.beam import DEFAULT_BEAM
from zoo.runtime.session import available_cores
from zoo.weights import load_weights

_PAPER_LENGTH, _PAPER_BATCH = 700, 50
_WINDOW_SHARE = 6
"""The window decoder is slow, so it and its rival get every sixth protein."""
_MATRIX = 3000


def measure(residues: int, repeats: int) -> dict[str, Any]:
    pools = {
        "cb513_profiles": [chain.protein for chain in TEST_SETS["cb513_profiles"]()],
        "e_coli": list(zoo.read_fasta(fetch("proteomes/UP000000625_83333.fasta"))),
    }
    samples = {name: _sample(pool, residues) for name, pool in pools.items()}
    return {
        "machine": {
            "cpu": get_cpu_info()["brand_raw"],
            "cores": available_cores(),
            "python": platform.python_version(),
            "onnxruntime": onnxruntime.__version__,
            **{package: version(package) for package in ("numpy", "keras", "tensorflow")},
        },
        "repeats": repeats,
        "workloads": {name: _workload(sample, repeats) for name, sample in samples.items()},
        "writers": _writers(samples["e_coli"], repeats),
        "one_protein": _one_protein(repeats),
    }


def _sample(pool: Sequence[zoo.Protein], residues: int) -> list[zoo.Protein]:
    shuffled = [pool[index] for index in np.random.default_rng(0).permutation(len(pool))]
    totals = np.cumsum([len(protein.sequence) for protein in shuffled])
    return shuffled[: np.searchsorted(totals, residues) + 1]


def _residues(proteins: Sequence[zoo.Protein]) -> int:
    return sum(len(protein.sequence) for protein in proteins)


def _seconds(jobs: dict[str, Callable[[], object]], repeats: int) -> dict[str, float]:
    """Median times. The jobs take turns, so that a slow spell of the machine hits them all."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(repeats):
        for name, job in jobs.items():
            time.sleep(0.3)  # Lets the last job's threads stop spinning.
            began = time.perf_counter()
            job()
            times[name].append(time.perf_counter() - began)
    return {name: statistics.median(values) for name, values in times.items()}


def _workload(proteins: Sequence[zoo.Protein], repeats: int) -> dict[str, Any]:
    cnn, conditioned = (zoo.load(name, device="cpu") for name in ("cnn", "conditioned_cnn"))
    folder, manifest = find("cnn")
    few = proteins[::_WINDOW_SHARE]
    network, matrix = conditioned_network("conditioned_cnn"), np.ones((_MATRIX,) * 2, np.float32)
    seconds = _seconds(
        {
            "matrix": lambda: matrix @ matrix,
            "cnn": lambda: list(cnn.predict_many(proteins)),
            "keras": _keras_job(proteins, manifest.margin),
            "beam": lambda: list(conditioned.predict_many(proteins)),
            "few_beam": lambda: list(conditioned.predict_many(few)),
            "few_windows": lambda: window_search(
                network, [encode(protein) for protein in few], manifest.margin, DEFAULT_BEAM
            ),
        },
        repeats,
    )
    residues = _residues(proteins)
    weights = load_weights(folder, manifest)
    flops = 2 * sum(array.size for name, array in weights.items() if ".kernel" in name)
    matrix_rate = 2 * _MATRIX**3 / seconds["matrix"]
    return {
        "proteins": len(proteins),
        "residues": residues,
        "residues_per_second": {
            "cnn": round(residues / seconds["cnn"]),
            "conditioned_cnn": round(residues / seconds["beam"]),
            "keras_padded": round(residues / seconds["keras"]),
            "window_decoder": round(_residues(few) / seconds["few_windows"]),
        },
        "matrix_gflops": round(matrix_rate / 1e9),
        "cnn_share_of_matrix_rate": round(flops * residues / seconds["cnn"] / matrix_rate, 3),
        "cnn_over_keras": round(seconds["keras"] / seconds["cnn"], 2),
        "beam_in_cnn_passes": round(seconds["beam"] / seconds["cnn"], 2),
        "beam_over_window_decoder": round(seconds["few_windows"] / seconds["few_beam"], 2),
    }


def _keras_job(proteins: Sequence[zoo.Protein], margin: int) -> Callable[[], object]:
    """`predict` on batches of 50 rows padded to 700. A longer protein takes several rows."""
    pieces = [
        (residues[start : start + _PAPER_LENGTH], profile[start : start + _PAPER_LENGTH])
        for residues, profile in map(encode, proteins)
        for start in range(0, len(residues), _PAPER_LENGTH)
    ]
    shape = (len(pieces), _PAPER_LENGTH + 2 * margin)
    inputs: dict[str, np.ndarray] = {
        "residues": np.full(shape, NO_SEQUENCE, np.int32),
        "profile": np.zeros((*shape, 20), np.float32),
    }
    for row, piece in enumerate(pieces):
        for array, values in zip(inputs.values(), piece, strict=True):
            array[row, margin : margin + len(values)] = values
    predict = partial(zoo.build("cnn").predict, batch_size=_PAPER_BATCH, verbose=0)
    predict({name: array[: _PAPER_BATCH + 1] for name, array in inputs.items()})  # Traces it.
    return partial(predict, inputs)


def _writers(proteins: Sequence[zoo.Protein], repeats: int) -> dict[str, int]:
    """Residues a second that each format turns into text."""
    model = zoo.load("cnn", device="cpu")
    predictions = list(model.predict_many(proteins))

    def write(name: str) -> list[str]:
        tasks = FORMATS[name].choose_tasks([], model.tasks)
        return [FORMATS[name].record(prediction.select(tasks)) for prediction in predictions]

    seconds = _seconds({name: partial(write, name) for name in FORMATS}, repeats)
    return {name: round(_residues(proteins) / taken) for name, taken in seconds.items()}


def _one_protein(repeats: int) -> dict[str, float]:
    """Seconds for a whole process that labels ubiquitin."""
    ubiquitin = next(zoo.read_fasta(zoo.EXAMPLE_FASTA)).sequence
    commands = {name: ["-m", "zoo", "predict", ubiquitin, "-m", name] for name in zoo.list_models()}
    commands["imports"] = ["-c", "import numpy, onnxruntime"]
    run = partial(subprocess.run, check=True, capture_output=True)
    jobs: dict[str, Callable[[], object]] = {
        name: partial(run, [sys.executable, *command]) for name, command in commands.items()
    }
    return {name: round(taken, 2) for name, taken in _seconds(jobs, repeats).items()}
