"""The speed of every model, and the comparisons with baselines and peers."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import zoo
from benchmarks import cnn_speed, peers
from benchmarks.timing import count_residues, describe_machine, drain, median_seconds, sample
from zoo.artifacts.registry import find, is_downloaded
from zoo.data.sets import cb513
from zoo.data.sets.proteomes import proteome

_TRANSFORMERS_SHARE = 3
"""It runs at several batch sizes, so on a third of the residues."""


def measure(residues: int, repeats: int, with_peers: bool, device: str) -> dict[str, Any]:
    """The baselines and peers are timed on the CPU only."""
    e_coli = proteome("e_coli")
    results = _time_models(e_coli, residues, repeats, device)
    results |= {"repeats": repeats, "machine": describe_machine()}
    if device == "cuda":
        names = peers.run(["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"], text=True)
        return results | {"gpu": names.stdout.splitlines()[0]}
    if device != "cpu":
        return results | {"gpu": "adapter of WebGPU"}
    if with_peers:
        results["reprof"] = peers.against_reprof(repeats)
        results["transformers"] = {
            name: peers.against_transformers(
                name, sample(e_coli, _share(name, residues) // _TRANSFORMERS_SHARE), repeats
            )
            for name in zoo.list_models()
            if find(name)[1].architecture.decoder == "windows"
        }
    pools: dict[str, Any] = {
        "cb513_profiles": [c.protein for c in cb513.with_profiles()],
        "e_coli": e_coli,
    }
    workloads = {k: cnn_speed.measure(sample(pool, residues), repeats) for k, pool in pools.items()}
    return results | {"workloads": workloads}


def _share(name: str, residues: int) -> int:
    """A tenth for a large backbone."""
    return residues // 10 if is_downloaded(name) else residues


def _time_models(
    pool: Sequence[zoo.Protein], residues: int, repeats: int, device: str
) -> dict[str, Any]:
    """Each one's rate, and an ensemble's time in multiples of its first member's."""
    rates, ensembles = {}, {}
    for name in zoo.list_models():
        proteins = sample(pool, _share(name, residues) if device == "cpu" else 10 * residues)
        models = {"whole": zoo.load(name, device)}
        if members := len(find(name)[1].members):
            models["first"] = zoo.load(name, device, members=1)
        many = _seconds(models, proteins, repeats)
        rates[name] = round(count_residues(proteins) / many["whole"])
        if members:
            one = _seconds(models, [next(zoo.read_fasta(zoo.EXAMPLE_FASTA))], 3 * repeats)
            ensembles[name] = {"members": members} | {
                key: round(own["whole"] / own["first"], 1)
                for key, own in {"e_coli": many, "protein": one}.items()
            }
    return {"models": rates, "ensembles": ensembles}


def _seconds(
    models: dict[str, zoo.Model], proteins: Sequence[zoo.Protein], repeats: int
) -> dict[str, float]:
    jobs = {key: drain(partial(model.predict_many, proteins)) for key, model in models.items()}
    return median_seconds(jobs, repeats)
