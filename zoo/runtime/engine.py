"""From features to the networks' scores, for one exported model or an ensemble of them."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from threading import Event
from typing import NamedTuple

import numpy as np
import onnxruntime as ort

from zoo.artifacts.manifest import NETWORK_GRAPH, STEP_GRAPH, TUNED_GRAPHS, Manifest
from zoo.artifacts.registry import Member
from zoo.core.errors import DeviceError, ZooError
from zoo.core.features import EMBEDDINGS, NO_SEQUENCE, Arrays, Features, encode
from zoo.core.protein import Protein
from zoo.decoding.batch import Scored
from zoo.decoding.beam import beam_search
from zoo.runtime.batching import even_batches
from zoo.runtime.ensemble import Map, mean_of
from zoo.runtime.session import Device, Graph, is_out_of_memory, require_gpu
from zoo.runtime.session_pool import SessionPool, Sessions
from zoo.runtime.step import OnnxStep
from zoo.tasks.labelling import split_heads

Scores = Generator[Scored, None, None]
Progress = Callable[[int], object]
"""Told of the residues that are done."""


def no_progress(residues: int) -> None:
    """A `Progress` that shows nothing."""


_HYPOTHESES = {"cpu": 512, "cuda": 8192}
"""Rows in one step. On a CPU, more than this push the past columns out of the cache."""
_LEAST_SHARE = 1000
"""Fewer residues than this do not pay for a thread and sessions of their own."""


class Settings(NamedTuple):
    device: str
    threads: int
    beam: int
    backbone: Path | None


class Engine:
    def __init__(self, members: Sequence[Member], device: Device, settings: Settings) -> None:
        shape = self._shape = members[0][1].architecture
        self.device = device
        graphs = [Graph.read(f, m, graph_name(m, device), settings.backbone) for f, m in members]
        self._pool, self._members = SessionPool(graphs, device, settings.threads), len(members)
        self.works_ahead = shape.decoder == "windows"
        """Whether the next proteins are decoded while the caller is busy with the last ones."""
        self._beam = settings.beam if shape.decoder == "beam" else None
        # The decoders hold the GIL for part of their time, so more shares would wait for it.
        self._share_count = next(n for n in (4, 3, 2, 1) if self._pool.threads % n == 0)
        self.batch_size = self._share_count * max(1, _HYPOTHESES[device] // (self._beam or 1))

    def decode(self, proteins: Sequence[Features], progress: Progress) -> Scores:
        """`proteins` should be sorted by length, so that batches and threads get equal work."""
        if self.works_ahead:
            yield from self._decode_windows(proteins, progress)
            return
        decode = self._decode_in_gpu_memory if self.device == "cuda" else self._decode_in_shares
        for part in even_batches(len(proteins), self.batch_size):
            scored = decode(proteins[part])
            progress(sum(len(protein.residues) for protein in proteins[part]))
            yield from scored

    def _decode_windows(self, proteins: Sequence[Features], progress: Progress) -> Scores:
        """One window a call, so that its int8 scales and its rounding are its own."""

        network = partial(self._pool.each, lambda sessions, row: self._scorer(sessions)(row))
        scores = split_heads(self._shape.run(network, proteins), self._shape.heads)
        for protein, scored in zip(proteins, scores, strict=False):
            progress(len(protein.residues))
            yield scored

    def embed(self, protein: Features) -> np.ndarray:
        """What the head of a language model with tuned graphs reads."""
        return next(self._shape.run(partial(self._pool.each, run_backbone), [protein]))

    def _decode_in_shares(self, proteins: Sequence[Features]) -> list[Scored]:
        count, lengths = self._share_count, [len(protein.residues) for protein in proteins]
        threads, abandoned = self._pool.threads, Event()
        if count == 1 or sum(lengths) < count * max(_LEAST_SHARE, 4 * max(lengths)):
            return self._decode_undivided(proteins)
        sessions = [self._pool.sessions(threads // count, share) for share in range(count)]
        with ThreadPoolExecutor(count) as pool:
            try:
                shares = [proteins[share::count] for share in range(count)]
                decoded = list(pool.map(self._decode, sessions, shares, [abandoned] * count))
            finally:
                abandoned.set()  # After Ctrl-C, the pool would wait for the whole batch.
        return [decoded[index % count][index // count] for index in range(len(proteins))]

    def _decode_undivided(self, proteins: Sequence[Features]) -> list[Scored]:
        """A small call does not share out well over threads, so members run side by side."""
        threads = self._pool.threads
        at_once = min(threads, self._members)
        with ThreadPoolExecutor(at_once) as pool:
            each: Map = pool.map if at_once > 1 else map
            return self._decode(self._pool.sessions(threads // at_once), proteins, Event(), each)

    def _decode_in_gpu_memory(self, proteins: Sequence[Features]) -> list[Scored]:
        """A batch that does not fit is halved, and so are the batches after it."""
        try:
            return self._decode(self._pool.sessions(1), proteins, Event())
        except Exception as error:  # ONNX Runtime's errors share no narrower base class.
            if len(proteins) == 1 or not is_out_of_memory(error):
                raise
        # Outside the handler, whose traceback holds the failed batch's buffers.
        half = -(-len(proteins) // 2)
        self.batch_size = min(self.batch_size, half)
        first = self._decode_in_gpu_memory(proteins[:half])
        return first + self._decode_in_gpu_memory(proteins[half:])

    def _scorer(self, sessions: Sessions, each: Map = map) -> Callable[..., np.ndarray]:
        heads = self._shape.head_names
        if self._beam:
            return mean_of([OnnxStep(session, heads[0], self.device) for session in sessions], each)
        return mean_of([partial(_run_network, heads, session) for session in sessions], each)

    def _decode(
        self, sessions: Sessions, proteins: Sequence[Features], abandoned: Event, each: Map = map
    ) -> list[Scored]:
        shape, ensemble = self._shape, self._scorer(sessions, each)

        def score(*inputs: np.ndarray | Arrays) -> np.ndarray:
            if abandoned.is_set():
                raise CancelledError
            return ensemble(*inputs)

        if self._beam:
            paths = beam_search(score, proteins, shape.margin, self._beam, NO_SEQUENCE)
            return [Scored({shape.heads[0].name: outputs}, labels) for labels, outputs in paths]
        return list(split_heads(shape.run(partial(map, score), proteins), shape.heads))


def graph_name(manifest: Manifest, device: Device) -> str:
    if manifest.architecture.decoder == "beam":
        return STEP_GRAPH
    return TUNED_GRAPHS[device] if TUNED_GRAPHS[device] in manifest.checksums else NETWORK_GRAPH


def _run_network(heads: list[str], session: ort.InferenceSession, row: Arrays) -> np.ndarray:
    outputs = session.run(heads, {name: values[None] for name, values in row.items()})
    return np.concatenate(outputs, axis=2)[0]


def run_backbone(sessions: Sessions, row: Arrays) -> np.ndarray:
    return _run_network([EMBEDDINGS], sessions[0], row)


def start_engine(members: Sequence[Member], settings: Settings) -> Engine:
    device = settings.device
    if device != "cpu":
        try:
            require_gpu()
            engine = Engine(members, "cuda", settings)
            list(
                engine.decode([encode(Protein("probe", "M"))], no_progress)
            )  # Some faults need a run.
            return engine
        except Exception as error:  # ONNX Runtime's errors share no narrower base class.
            if isinstance(error, ZooError) and not isinstance(error, DeviceError):
                raise
            if device == "cuda":
                reason = " ".join(str(error).split())
                raise DeviceError(f"device 'cuda' is not usable: {reason}") from error
    return Engine(members, "cpu", settings)
