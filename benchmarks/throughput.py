"""The speed of every model and writer, and the comparisons with baselines and peers."""

import platform
import sys
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from typing import Any

import onnxruntime
from cpuinfo import get_cpu_info

import zoo
from benchmarks import cnn_speed, peers
from benchmarks.timing import count_residues, median_seconds, sample
from zoo.data.feature_sets import proteome
from zoo.data.sets import TEST_SETS
from zoo.io.formats import FORMATS
from zoo.runtime.session import available_cores

_TRANSFORMERS_SHARE = 3
"""It runs at several batch sizes, so on a third of the residues."""


def measure(residues: int, repeats: int, with_peers: bool) -> dict[str, Any]:
    e_coli = proteome("e_coli")
    pools = {"cb513_profiles": [c.protein for c in TEST_SETS["cb513_profiles"]()], "e_coli": e_coli}
    samples = {name: sample(pool, residues) for name, pool in pools.items()}
    results: dict[str, Any] = {
        "machine": {
            "cpu": get_cpu_info()["brand_raw"],
            "cores": available_cores(),
            "python": platform.python_version(),
            "onnxruntime": onnxruntime.__version__,
            **{package: version(package) for package in ("numpy", "keras", "tensorflow")},
        },
        "repeats": repeats,
        "models": _models(samples["e_coli"], repeats),
        "writers": _writers(samples["e_coli"], repeats),
        "one_protein": _one_protein(repeats),
    }
    if with_peers:
        few = sample(e_coli, residues // _TRANSFORMERS_SHARE)
        results["reprof"] = peers.against_reprof(repeats)
        results["transformers"] = peers.against_transformers("esm2_8m", few, repeats)
    return results | {"workloads": {k: cnn_speed.measure(v, repeats) for k, v in samples.items()}}


def _models(proteins: Sequence[zoo.Protein], repeats: int) -> dict[str, int]:
    def predict(model: zoo.Model) -> list[zoo.Prediction]:
        return list(model.predict_many(proteins))

    jobs = {name: partial(predict, zoo.load(name, device="cpu")) for name in zoo.list_models()}
    return _rates(proteins, median_seconds(jobs, repeats))


def _writers(proteins: Sequence[zoo.Protein], repeats: int) -> dict[str, int]:
    """Residues a second that each format turns into text, with nine tasks if it holds them."""
    model = zoo.load("multitask", device="cpu")
    predictions = list(model.predict_many(proteins))

    def write(name: str) -> list[str]:
        tasks = FORMATS[name].choose_tasks([], model.tasks)
        return [FORMATS[name].record(prediction.select(tasks)) for prediction in predictions]

    return _rates(
        proteins, median_seconds({name: partial(write, name) for name in FORMATS}, repeats)
    )


def _rates(proteins: Sequence[zoo.Protein], seconds: dict[str, float]) -> dict[str, int]:
    return {name: round(count_residues(proteins) / taken) for name, taken in seconds.items()}


def _one_protein(repeats: int) -> dict[str, float]:
    """Seconds for a whole process that labels ubiquitin."""
    ubiquitin = next(zoo.read_fasta(zoo.EXAMPLE_FASTA)).sequence
    commands = {name: ["-m", "zoo", "predict", ubiquitin, "-m", name] for name in zoo.list_models()}
    commands["imports"] = ["-c", "import numpy, onnxruntime"]
    jobs = {name: partial(peers.run, [sys.executable, *c]) for name, c in commands.items()}
    return {name: round(taken, 2) for name, taken in median_seconds(jobs, repeats).items()}
