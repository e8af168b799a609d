"""Every model, reader and writer, on small and large inputs, from Python and the shell."""

import sys
import tempfile
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import zoo
from benchmarks.peers import run
from benchmarks.timing import count_residues, describe_machine, drain, median_seconds
from benchmarks.workloads import PROFILE_TEXTS, start_of, workloads, write_fasta
from zoo.artifacts.registry import DEFAULT_MODEL, find
from zoo.core.features import Arrays, tokenise
from zoo.families.esm2.inputs import windowed
from zoo.io.read.inputs import Inputs
from zoo.io.write.formats import FORMATS
from zoo.runtime.cores import available_cores
from zoo.runtime.engine import graph_name
from zoo.runtime.session import Graph, open_session

Proteins = Sequence[zoo.Protein]
_SMALL = ("peptide", "protein")
_IO_RESIDUES, _PROFILE_RESIDUES = 150_000, 8_000
_LEAST_RESIDUES = 2_500
"""Three windows of a language model."""
_LONGER = 4
"""The default model's runs against its bare calls are this much longer than the others."""


def measure(seconds: float, repeats: int) -> dict[str, Any]:
    """A model gets as much of a large input as it predicts in about `seconds`."""
    inputs = workloads()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        models = {m: _model(m, inputs, seconds, repeats, folder) for m in zoo.list_models()}
        rate = models[DEFAULT_MODEL]["yeast"]["python"]
        imports = {"imports": partial(run, [sys.executable, "-c", "import numpy, onnxruntime"])}
        large = {key: proteins for key, proteins in inputs.items() if key not in _SMALL}
        return {
            "machine": describe_machine(),
            "seconds": seconds,
            "repeats": repeats,
            "sizes": {key: count_residues(proteins) for key, proteins in inputs.items()},
            "imports": round(median_seconds(imports, 3 * repeats)["imports"], 3),
            "models": models,
            "formats": _formats(start_of(inputs["yeast"], round(_LONGER * seconds * rate)), folder),
            "writers": {key: _writers(own, repeats) for key, own in large.items()},
            "readers": {key: _readers(own, repeats, folder / key) for key, own in large.items()},
        }


def _command(fasta: Path, *options: str | Path) -> Callable[[], object]:
    return partial(
        run, [sys.executable, "-m", "zoo", "predict", fasta, "--device", "cpu", *options]
    )


def _model(
    name: str, inputs: dict[str, list[zoo.Protein]], seconds: float, repeats: int, folder: Path
) -> dict[str, dict[str, float]]:
    """Seconds for a small input, and residues a second for a large one."""
    print(f"timing {name}", file=sys.stderr)
    model = zoo.load(name, device="cpu")
    probe = start_of(inputs["yeast"], max(_LEAST_RESIDUES, 10**11 // max(10**7, model.parameters)))
    taken = median_seconds({name: drain(partial(model.predict_many, probe))}, 1)[name]
    budget = max(_LEAST_RESIDUES, round(seconds * count_residues(probe) / taken))
    cells = {}
    for key, proteins in inputs.items():
        part = start_of(proteins, budget)
        jobs = {
            "python": drain(partial(model.predict_many, part)),
            "command": _command(
                write_fasta(part, folder / "in.fa"), "-m", name, "-o", folder / "o.tsv"
            ),
        }
        times = median_seconds(jobs, repeats if key in _SMALL else 1)
        residues = count_residues(part)
        cells[key] = {"residues": float(residues)} | {
            way: round(t, 4) if key in _SMALL else round(residues / t) for way, t in times.items()
        }
    return cells


def _formats(proteins: Proteins, folder: Path) -> dict[str, Any]:
    """The default model's whole command in each format, between runs of its bare calls."""
    fasta, bare = write_fasta(proteins, folder / "in.fa"), _bare_calls(proteins)
    jobs = {}
    for number, name in enumerate(FORMATS):
        if number % 3 == 0:
            jobs[f"bare {number}"] = bare
        jobs[name] = _command(fasta, "-f", name, "-o", folder / name)
    times, residues = median_seconds(jobs, 1), count_residues(proteins)
    least = float(np.median([taken for name, taken in times.items() if name not in FORMATS]))
    shares = {name: round(least / times[name], 3) for name in FORMATS}
    rate = round(residues / least)
    return {"model": DEFAULT_MODEL, "residues": residues, "bare": rate, "shares": shares}


def _bare_calls(proteins: Proteins) -> Callable[[], object]:
    """The same graph on ready windows, a call on each core, with nothing done to the outputs."""
    folder, manifest = find(DEFAULT_MODEL)
    session = open_session(Graph.read(folder, manifest, graph_name(manifest, "cpu")), "cpu", 1)
    feeds: list[dict[str, np.ndarray]] = []

    def note(rows: Sequence[Arrays]) -> list[np.ndarray]:
        windows = [row["tokens"] for row in rows]
        feeds.extend({"tokens": x[None]} for x in sorted(windows, key=len, reverse=True))
        return [x[:, None] for x in windows]

    next(windowed(note, [tokenise(protein.sequence) for protein in proteins]))

    def call() -> None:
        with ThreadPoolExecutor(available_cores()) as pool:
            deque(pool.map(partial(session.run, manifest.architecture.head_names), feeds), 0)

    return call


def _writers(proteins: Proteins, repeats: int) -> dict[str, int]:
    """Residues a second that each format turns into text, with nine tasks if it holds them."""
    model, part = zoo.load("multitask", device="cpu"), start_of(proteins, _IO_RESIDUES)
    predictions = list(model.predict_many(part))

    def write(name: str) -> list[str]:
        tasks = [task.name for task in FORMATS[name].choose_tasks([], predictions[0].tasks)]
        return [FORMATS[name].record(prediction.select(tasks)) for prediction in predictions]

    times = median_seconds({name: partial(write, name) for name in FORMATS}, repeats)
    return {name: round(count_residues(part) / taken) for name, taken in times.items()}


def _readers(proteins: Proteins, repeats: int, folder: Path) -> dict[str, int]:
    """Residues a second, from files to checked proteins."""
    folder.mkdir()
    many = start_of(proteins, _IO_RESIDUES)
    few = many if len(many) == 1 else start_of(many, _PROFILE_RESIDUES)
    sources: dict[str, tuple[Proteins, Path, Path | None]] = {
        name: (many, write_fasta(many, folder / f"in.{name}"), None) for name in ("fasta", "gz")
    }
    for name, text in PROFILE_TEXTS.items():
        (folder / name).mkdir()
        for protein in few:
            (folder / name / f"{protein.id}.{name}").write_text(text(protein))
        sources[name] = few, write_fasta(few, folder / "few.fa"), folder / name
    jobs = {
        name: drain(partial(Inputs, [str(fasta)], profiles, None, 1))
        for name, (_, fasta, profiles) in sources.items()
    }
    times = median_seconds(jobs, repeats)
    return {name: round(count_residues(sources[name][0]) / t) for name, t in times.items()}
