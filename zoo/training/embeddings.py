"""A frozen backbone's output for many proteins, as the CPU serves it, kept in the cache."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import track

from zoo.artifacts.backbone import write_backbone
from zoo.artifacts.hub import cached_backbone
from zoo.artifacts.manifest import BACKBONE, TUNED_GRAPHS, WEIGHTS, Manifest, checksum, checksums
from zoo.artifacts.registry import find, list_models
from zoo.artifacts.weights import save_weights
from zoo.core.cache import cache_folder
from zoo.core.errors import ZooError
from zoo.core.features import EMBEDDINGS, Arrays, encode
from zoo.core.files import mapped, replacing
from zoo.core.protein import Protein
from zoo.families.base import Architecture
from zoo.runtime.cores import available_cores
from zoo.runtime.session import Graph
from zoo.runtime.session_pool import SessionPool, Sessions


def embed(
    architecture: Architecture, weights: Arrays, sequences: Sequence[str]
) -> list[np.ndarray]:
    """The float16 rows of each sequence and its margins.

    `weights` are a head's and, unless the architecture is frozen, its backbone's. Each protein has
    a file of its own, so that a killed run loses nothing.
    """
    backbone = _backbone_file(architecture, weights)
    folder = cache_folder() / "embeddings" / checksum(backbone)[:16]
    paths = {sequence: folder / f"{checksum(sequence.encode())}.npy" for sequence in sequences}
    if missing := [sequence for sequence, path in paths.items() if not path.exists()]:
        folder.mkdir(parents=True, exist_ok=True)
        pool = SessionPool([_graph(architecture, weights, backbone)], "cpu", available_cores())
        features = [encode(Protein("", sequence)) for sequence in missing]
        results = architecture.run_backbone(partial(pool.each, _run), features)
        title = f"embedding {sum(map(len, missing)):,} residues"
        for sequence in track(missing, title, console=Console(stderr=True)):
            with replacing(paths[sequence]) as unfinished, unfinished.open("wb") as file:
                np.save(file, next(results).astype(np.float16))
    return [np.load(paths[sequence]) for sequence in sequences]


def _run(sessions: Sessions, row: Arrays) -> np.ndarray:
    return sessions[0].run([EMBEDDINGS], {name: x[None] for name, x in row.items()})[0][0]


def _backbone_file(architecture: Architecture, weights: Arrays) -> bytes | memoryview:
    assert architecture.backbone is not None
    if architecture.is_frozen:
        return mapped(cached_backbone(architecture.backbone))
    with tempfile.TemporaryDirectory() as folder:
        write_backbone(Path(folder, BACKBONE), architecture.backbone, weights.items())
        return Path(folder, BACKBONE).read_bytes()


def _graph(architecture: Architecture, weights: Arrays, backbone: bytes | memoryview) -> Graph:
    """The int8 graph over `backbone`. That of a shipped model of this size saves an export."""
    with tempfile.TemporaryDirectory() as scratch:
        shipped = (
            m
            for m in map(find, list_models())
            if m[1].architecture.backbone == architecture.backbone
        )
        folder, manifest = next(shipped, None) or find(
            _export(architecture, weights, Path(scratch))
        )
        files = {WEIGHTS: manifest.read_file(folder, WEIGHTS), BACKBONE: backbone}
        return Graph(manifest.read_file(folder, TUNED_GRAPHS["cpu"]), files)


def _export(architecture: Architecture, weights: Arrays, folder: Path) -> Path:
    """In a process of its own, as exporting needs TensorFlow and training may run on JAX."""
    save_weights(folder, weights)
    Manifest(
        "untrained", "trained", architecture, 0, {}, {}, {}, checksums=checksums(folder)
    ).write(folder)
    command = [sys.executable, "-m", "zoo_export", str(folder), str(folder / "onnx"), "--int8"]
    if (run := subprocess.run(command, capture_output=True, text=True)).returncode:
        raise ZooError(
            f"the backbone could not be exported: {run.stderr.strip().splitlines()[-1:]}"
        )
    return folder / "onnx"
