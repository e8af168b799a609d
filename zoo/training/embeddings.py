"""A frozen backbone's output for many proteins, as the CPU serves it, kept in the cache."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import Progress

from zoo.artifacts.backbone import write_backbone
from zoo.artifacts.hub import cached_backbone
from zoo.artifacts.manifest import BACKBONE, TUNED_GRAPHS, WEIGHTS, Manifest, checksum, checksums
from zoo.artifacts.registry import find, list_models
from zoo.artifacts.weights import save_weights
from zoo.core.cache import cache_folder
from zoo.core.errors import ZooError
from zoo.core.features import Arrays, encode
from zoo.core.files import mapped
from zoo.core.protein import Protein
from zoo.families.base import Architecture
from zoo.runtime.cores import available_cores
from zoo.runtime.engine import run_backbone
from zoo.runtime.session import Graph
from zoo.runtime.session_pool import SessionPool
from zoo.training.store import RowStore


def embed(architecture: Architecture, weights: Arrays, sequences: Sequence[str]) -> RowStore:
    """A store that has the rows of each sequence and its margins.

    `weights` are a head's and, unless the architecture is frozen, its backbone's.
    """
    assert architecture.backbone is not None
    backbone, width = _backbone_file(architecture, weights), architecture.backbone.width
    store = RowStore(cache_folder() / "embeddings" / f"{checksum(backbone)[:16]}-{width}", width)
    if not (missing := store.missing(sequences)):
        return store
    pool = SessionPool([_graph(architecture, weights, backbone)], "cpu", available_cores())
    residues = sum(map(len, missing))
    with Progress(console=Console(stderr=True)) as progress:
        bar = progress.add_task(f"embedding {residues:,} residues", total=residues)

        def compute(chunk: list[str]) -> Iterator[np.ndarray]:
            features = [encode(Protein("", sequence)) for sequence in chunk]
            for rows in architecture.run_backbone(partial(pool.each, run_backbone), features):
                progress.advance(bar, len(rows) - 2 * architecture.margin)
                yield rows

        store.fill(missing, compute)
    return store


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
    # A random head would magnify rounding errors, which the export checks, without any bound.
    save_weights(folder, {k: x / 100 if "_logits" in k else x for k, x in weights.items()})
    Manifest(
        "untrained", "trained", architecture, 0, {}, {}, {}, checksums=checksums(folder)
    ).write(folder)
    command = [sys.executable, "-m", "zoo_export", str(folder), str(folder / "onnx"), "--int8"]
    if (run := subprocess.run(command, capture_output=True, text=True)).returncode:
        raise ZooError(
            f"the backbone could not be exported: {run.stderr.strip().splitlines()[-1:]}"
        )
    return folder / "onnx"
