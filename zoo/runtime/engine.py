"""From features to the networks' scores, for one exported model or an ensemble of them."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from threading import Event, Lock
from typing import NamedTuple

import numpy as np
import onnxruntime as ort

from zoo.artifacts.manifest import NETWORK_GRAPH, PINNED, STEP_GRAPH, TUNED_GRAPHS, Manifest
from zoo.artifacts.pinned import Pinned
from zoo.artifacts.registry import Member
from zoo.core.errors import DeviceError, InputError
from zoo.core.features import EMBEDDINGS, NO_SEQUENCE, Arrays, Features
from zoo.decoding.batch import Scored
from zoo.decoding.beam import beam_search
from zoo.runtime.batching import even_batches
from zoo.runtime.ensemble import Map, mean_of
from zoo.runtime.padded import run_padded
from zoo.runtime.probe import check_values
from zoo.runtime.session import Device, Graph, is_out_of_memory
from zoo.runtime.session_pool import SessionPool, Sessions
from zoo.runtime.step import OnnxStep
from zoo.tasks.labelling import split_heads

Scores = Generator[Scored, None, None]
Progress = Callable[[int], object]
"""Told of the residues that are done."""


def no_progress(residues: int) -> None:
    """A `Progress` that shows nothing."""


_CPU_HYPOTHESES, _GPU_HYPOTHESES = 512, 8192
"""Rows in one step. On a CPU, more than this push the past columns out of the cache."""
_LEAST_SHARE = 1000
"""Fewer residues than this do not pay for a thread and sessions of their own."""
_using_gpu = Lock()
"""The sessions of all models share one WebGPU device, and take turns on it."""


class Settings(NamedTuple):
    device: str
    threads: int
    beam: int
    backbone: Path | None


class Engine:
    def __init__(self, members: Sequence[Member], device: Device, settings: Settings) -> None:
        shape = self._shape = members[0][1].architecture
        self.device, self._first = device, members[0]
        self._is_tuned = any(graph_name(m, device) in TUNED_GRAPHS.values() for _, m in members)
        graphs = [Graph.read(f, m, graph_name(m, device), settings.backbone) for f, m in members]
        self._pool, self._members = SessionPool(graphs, device, settings.threads), len(members)
        self.works_ahead = shape.decoder == "windows"
        """Whether the next proteins are decoded while the caller is busy with the last ones."""
        self._beam = settings.beam if shape.decoder == "beam" else None
        # The decoders hold the GIL for part of their time, so more shares would wait for it.
        self._share_count = next(n for n in (4, 3, 2, 1) if self._pool.threads % n == 0)
        hypotheses = _CPU_HYPOTHESES if device == "cpu" else _GPU_HYPOTHESES
        self.batch_size = self._share_count * max(1, hypotheses // (self._beam or 1))

    def check_device(self) -> None:
        """Raises a DeviceError unless it gives the first network's pinned outputs."""
        folder, manifest = self._first
        pinned = Pinned.from_bytes(manifest.read_file(folder, PINNED))
        with _using_gpu:
            check_values(self._pool.sessions(1)[0], self.device, self._shape, pinned)

    def decode(self, proteins: Sequence[Features], progress: Progress) -> Scores:
        """`proteins` should be sorted by length, so that batches and threads get equal work."""
        decode = self._decode_windows if self.works_ahead else self._decode_batches
        try:
            yield from decode(proteins, progress)
        except Exception as error:  # ONNX Runtime's errors share no narrower base class.
            if self.device == "cpu" or not is_out_of_memory(error):
                raise
            reason = "the GPU has too little free memory for one protein; choose the device 'cpu'"
            raise DeviceError(reason) from None

    def _decode_batches(self, proteins: Sequence[Features], progress: Progress) -> Scores:
        decode = self._decode_in_shares if self.device == "cpu" else self._decode_in_gpu_memory
        for part in even_batches(len(proteins), self.batch_size):
            scored = decode(proteins[part])
            progress(sum(len(protein.residues) for protein in proteins[part]))
            yield from scored

    def _decode_windows(self, proteins: Sequence[Features], progress: Progress) -> Scores:
        # A tuned graph takes one window a call, so that its scales and rounding are its own.
        network = partial(self._pool.each, lambda sessions, row: self._scorer(sessions)(row))
        if self.device != "cpu" and not self._is_tuned:
            network = partial(run_padded, self._run_batch, self._shape.padding)
        scores = split_heads(self._shape.run(network, proteins), self._shape.heads)
        for protein, scored in zip(proteins, scores, strict=False):
            progress(len(protein.residues))
            yield scored

    def _run_batch(self, inputs: Arrays) -> np.ndarray:
        heads = self._shape.head_names
        with _using_gpu:
            return mean_of([partial(_run, heads, own) for own in self._pool.sessions(1)])(inputs)

    def embed(self, protein: Features) -> np.ndarray:
        """What the head of a language model reads."""
        if not self._is_tuned:
            raise InputError("embeddings need an export with --int8, and the device cpu or cuda")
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
            with _using_gpu:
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
    tuned = TUNED_GRAPHS.get(device, NETWORK_GRAPH)
    return tuned if tuned in manifest.checksums else NETWORK_GRAPH


def _run_network(heads: list[str], session: ort.InferenceSession, row: Arrays) -> np.ndarray:
    return _run(heads, session, {name: values[None] for name, values in row.items()})[0]


def _run(heads: list[str], session: ort.InferenceSession, batch: Arrays) -> np.ndarray:
    return np.concatenate(session.run(heads, batch), axis=2)


def run_backbone(sessions: Sessions, row: Arrays) -> np.ndarray:
    return _run_network([EMBEDDINGS], sessions[0], row)
