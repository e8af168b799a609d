"""The speed of every model, and the comparisons with baselines and peers."""

import platform
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import onnxruntime
from cpuinfo import get_cpu_info

import zoo
from benchmarks import cnn_speed, peers
from benchmarks.timing import count_residues, median_seconds, sample
from zoo.data.feature_sets import proteome
from zoo.data.sets import TEST_SETS
from zoo.registry import find
from zoo.runtime.cores import available_cores

_TRANSFORMERS_SHARE = 3
"""It runs at several batch sizes, so on a third of the residues."""


def measure(residues: int, repeats: int, with_peers: bool, device: str) -> dict[str, Any]:
    """The baselines and peers are timed on the CPU only."""
    e_coli = proteome("e_coli")
    results: dict[str, Any] = {
        "models": {
            name: _rate(name, e_coli, residues, repeats, device) for name in zoo.list_models()
        },
        "repeats": repeats,
        "machine": {
            "cpu": get_cpu_info()["brand_raw"],
            "cores": available_cores(),
            "python": platform.python_version(),
            "onnxruntime": onnxruntime.__version__,
            **{package: version(package) for package in ("numpy", "keras", "tensorflow")},
        },
    }
    if device == "cuda":
        names = peers.run(["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"], text=True)
        return results | {"gpu": names.stdout.splitlines()[0]}
    if with_peers:
        results["reprof"] = peers.against_reprof(repeats)
        results["transformers"] = {
            name: peers.against_transformers(
                name, sample(e_coli, _share(name, residues) // _TRANSFORMERS_SHARE), repeats
            )
            for name in zoo.list_models()
            if find(name)[1].decoder == "windows"
        }
    pools = {"cb513_profiles": [c.protein for c in TEST_SETS["cb513_profiles"]()], "e_coli": e_coli}
    workloads = {k: cnn_speed.measure(sample(pool, residues), repeats) for k, pool in pools.items()}
    return results | {"workloads": workloads}


def _share(name: str, residues: int) -> int:
    """A tenth for a large backbone."""
    return residues // 10 if find(name)[1].architecture.get("frozen") else residues


def _rate(name: str, pool: Sequence[zoo.Protein], residues: int, repeats: int, device: str) -> int:
    model = zoo.load(name, device)
    proteins = sample(pool, _share(name, residues) if device == "cpu" else 10 * residues)
    seconds = median_seconds({name: lambda: list(model.predict_many(proteins))}, repeats)
    return round(count_residues(proteins) / seconds[name])
