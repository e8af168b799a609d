"""From features to the networks' scores, for one exported model or an ensemble of them."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from threading import Event
from typing import NamedTuple

import numpy as np
import onnxruntime as ort

from zoo.errors import DeviceError, ZooError
from zoo.features import Features, encode
from zoo.manifest import NETWORK_GRAPH, STEP_GRAPH, TUNED_GRAPHS, Manifest
from zoo.protein import Protein
from zoo.registry import Member
from zoo.runtime.batching import even_batches
from zoo.runtime.beam import beam_search
from zoo.runtime.ensemble import Map, mean_of
from zoo.runtime.labelling import Scored, split_heads
from zoo.runtime.lanes import Lanes, Sessions
from zoo.runtime.one_pass import one_pass
from zoo.runtime.session import Device, Graph, is_out_of_memory, require_gpu
from zoo.runtime.step import OnnxStep
from zoo.runtime.windows import windowed

Scores = Generator[Scored, None, None]
Progress = Callable[[int], object]
"""Told of the residues that are done."""

_HYPOTHESES = {"cpu": 512, "cuda": 8192}
"""Rows a step and lane. On a CPU, more than this push the past columns out of the cache."""
_LANE_RESIDUES = 1000
"""Less work than this does not pay for opening a lane."""


class Settings(NamedTuple):
    device: str
    threads: int
    beam: int
    backbone: Path | None


class Engine:
    def __init__(self, members: Sequence[Member], device: Device, settings: Settings) -> None:
        manifest = self._manifest = members[0][1]
        self.device, self._heads = device, list(manifest.task_table(manifest.heads).values())
        graphs = [Graph.read(f, m, graph_name(m, device), settings.backbone) for f, m in members]
        self._lanes, self._members = Lanes(graphs, device, settings.threads), len(members)
        self.works_ahead = manifest.decoder == "windows"
        """Whether the next proteins are decoded while the caller is busy with the last ones."""
        self._beam = settings.beam if manifest.decoder == "beam" else None
        # The decoders hold the GIL for part of their time, so more lanes would wait for it.
        self._lane_count = next(n for n in (4, 3, 2, 1) if self._lanes.threads % n == 0)
        self.batch_size = self._lane_count * max(1, _HYPOTHESES[device] // (self._beam or 1))

    def decode(self, proteins: Sequence[Features], progress: Progress) -> Scores:
        """`proteins` should be sorted by length, so that batches and lanes get equal work."""
        if self.works_ahead:
            yield from self._decode_windows(proteins, progress)
            return
        decode = self._decode_in_gpu_memory if self.device == "cuda" else self._decode_in_lanes
        for part in even_batches(len(proteins), self.batch_size):
            scored = decode(proteins[part])
            progress(sum(len(protein.residues) for protein in proteins[part]))
            yield from scored

    def _decode_windows(self, proteins: Sequence[Features], progress: Progress) -> Scores:
        """One window a call, so that its int8 scales and its rounding are its own."""

        def run(sessions: Sessions, tokens: np.ndarray) -> np.ndarray:
            return self._scorer(sessions)(tokens=tokens)

        residues = [protein.residues for protein in proteins]
        for scored in split_heads(windowed(partial(self._lanes.each, run), residues), self._heads):
            progress(len(scored.heads[self._heads[0].name]))
            yield scored

    def _decode_in_lanes(self, proteins: Sequence[Features]) -> list[Scored]:
        count, lengths = self._lane_count, [len(protein.residues) for protein in proteins]
        threads, abandoned = self._lanes.threads, Event()
        if count == 1 or sum(lengths) < count * max(_LANE_RESIDUES, 4 * max(lengths)):
            return self._decode_in_one_lane(proteins)
        lanes = [self._lanes.sessions(threads // count, lane) for lane in range(count)]
        with ThreadPoolExecutor(count) as pool:
            try:
                shares = [proteins[lane::count] for lane in range(count)]
                decoded = list(pool.map(self._decode, lanes, shares, [abandoned] * count))
            finally:
                abandoned.set()  # After Ctrl-C, the pool would wait for the whole batch.
        return [decoded[index % count][index // count] for index in range(len(proteins))]

    def _decode_in_one_lane(self, proteins: Sequence[Features]) -> list[Scored]:
        """A small call does not share out well over threads, so members run side by side."""
        threads = self._lanes.threads
        at_once = min(threads, self._members)
        with ThreadPoolExecutor(at_once) as pool:
            each: Map = pool.map if at_once > 1 else map
            return self._decode(self._lanes.sessions(threads // at_once), proteins, Event(), each)

    def _decode_in_gpu_memory(self, proteins: Sequence[Features]) -> list[Scored]:
        """A batch that does not fit is halved, and so are the batches after it."""
        try:
            return self._decode(self._lanes.sessions(1), proteins, Event())
        except Exception as error:  # ONNX Runtime's errors share no narrower base class.
            if len(proteins) == 1 or not is_out_of_memory(error):
                raise
        # Outside the handler, whose traceback holds the failed batch's buffers.
        half = -(-len(proteins) // 2)
        self.batch_size = min(self.batch_size, half)
        first = self._decode_in_gpu_memory(proteins[:half])
        return first + self._decode_in_gpu_memory(proteins[half:])

    def _scorer(self, sessions: Sessions, each: Map = map) -> Callable[..., np.ndarray]:
        heads = self._manifest.heads
        if self._beam:
            return mean_of([OnnxStep(session, heads[0], self.device) for session in sessions], each)
        return mean_of([partial(_run_network, heads, session) for session in sessions], each)

    def _decode(
        self, sessions: Sessions, proteins: Sequence[Features], abandoned: Event, each: Map = map
    ) -> list[Scored]:
        manifest, ensemble = self._manifest, self._scorer(sessions, each)

        def score(*inputs: np.ndarray, **named: np.ndarray) -> np.ndarray:
            if abandoned.is_set():
                raise CancelledError
            return ensemble(*inputs, **named)

        if self._beam:
            paths = beam_search(score, proteins, manifest.margin, self._beam)
            return [Scored({manifest.heads[0]: outputs}, labels) for labels, outputs in paths]
        return list(split_heads(one_pass(score, proteins, manifest.margin), self._heads))


def graph_name(manifest: Manifest, device: Device) -> str:
    if manifest.decoder == "beam":
        return STEP_GRAPH
    return TUNED_GRAPHS[device] if TUNED_GRAPHS[device] in manifest.checksums else NETWORK_GRAPH


def _run_network(heads: list[str], session: ort.InferenceSession, **row: np.ndarray) -> np.ndarray:
    outputs = session.run(heads, {name: values[None] for name, values in row.items()})
    return np.concatenate(outputs, axis=2)[0]


def start_engine(members: Sequence[Member], settings: Settings) -> Engine:
    device = settings.device
    if device != "cpu":
        try:
            require_gpu()
            engine = Engine(members, "cuda", settings)
            list(engine.decode([encode(Protein("probe", "M"))], int))  # Some faults need a run.
            return engine
        except Exception as error:  # ONNX Runtime's errors share no narrower base class.
            if isinstance(error, ZooError) and not isinstance(error, DeviceError):
                raise
            if device == "cuda":
                reason = " ".join(str(error).split())
                raise DeviceError(f"device 'cuda' is not usable: {reason}") from error
    return Engine(members, "cpu", settings)
