"""A frozen backbone's output for many proteins, as the CPU serves it, kept in the cache."""

import hashlib
from collections.abc import Sequence
from functools import partial

import numpy as np
from rich.console import Console
from rich.progress import track

from zoo.architecture import EsmArchitecture, read_architecture
from zoo.cache import cache_folder
from zoo.errors import ZooError
from zoo.features import tokenise
from zoo.files import replacing
from zoo.manifest import BACKBONE, EMBEDDINGS, TUNED_GRAPHS, WEIGHTS, checksum
from zoo.registry import find, list_models
from zoo.runtime.cores import available_cores
from zoo.runtime.lanes import Lanes, Sessions
from zoo.runtime.session import Graph
from zoo.runtime.windows import windowed


def backbone_graph(shape: EsmArchitecture, backbone: bytes | memoryview) -> Graph:
    """The int8 graph of the shipped model of this size, over other backbone weights."""
    for folder, manifest in map(find, list_models()):
        own = read_architecture(manifest.architecture)
        if isinstance(own, EsmArchitecture) and own.backbone_size == shape.backbone_size:
            files = {WEIGHTS: manifest.read_file(folder, WEIGHTS), BACKBONE: backbone}
            return Graph(manifest.read_file(folder, TUNED_GRAPHS["cpu"]), files)
    raise ZooError(f"no shipped model has a backbone of {shape.layers} layers of {shape.width}")


class Embeddings:
    """One file a protein, so that a killed run loses nothing."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._folder = cache_folder() / "embeddings" / checksum(graph.files[BACKBONE])[:16]

    def of(self, sequences: Sequence[str]) -> list[np.ndarray]:
        """(L + 2, width) float16 for each, with the rows of its start and end marks."""
        paths = {
            s: self._folder / f"{hashlib.sha256(s.encode()).hexdigest()}.npy" for s in sequences
        }
        if missing := [sequence for sequence, path in paths.items() if not path.exists()]:
            self._folder.mkdir(parents=True, exist_ok=True)
            network = partial(Lanes([self._graph], "cpu", available_cores()).each, _embed)
            results = windowed(network, [tokenise(sequence) for sequence in missing], marks=True)
            title = f"embedding {sum(map(len, missing)):,} residues"
            for sequence in track(missing, title, console=Console(stderr=True)):
                with replacing(paths[sequence]) as unfinished, unfinished.open("wb") as file:
                    np.save(file, next(results).astype(np.float16))
        return [np.load(paths[sequence]) for sequence in sequences]


def _embed(sessions: Sessions, tokens: np.ndarray) -> np.ndarray:
    return sessions[0].run([EMBEDDINGS], {"tokens": tokens[None]})[0][0]
