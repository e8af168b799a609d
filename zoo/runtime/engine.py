"""From features to decoded labels, for one exported model or an ensemble of them."""

from collections.abc import Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from threading import Event

import numpy as np
import onnxruntime as ort

from zoo.errors import DeviceError, InputError
from zoo.features import Features, encode
from zoo.manifest import NETWORK_GRAPH, STEP_GRAPH, Manifest
from zoo.protein import Protein
from zoo.runtime.argmax import argmax_decode
from zoo.runtime.beam import Decoded, beam_search
from zoo.runtime.ensemble import mean_of
from zoo.runtime.session import Device, Graph, open_session
from zoo.runtime.step import OnnxStep

Members = Sequence[tuple[Path, Manifest]]
Sessions = list[ort.InferenceSession]
"""One for each member."""

_HYPOTHESES = {"cpu": 512, "cuda": 8192}
"""Rows a step and lane. On a CPU, more than this push the past columns out of the cache."""
_LANE_RESIDUES = 1000
"""Less work than this does not pay for opening a lane."""


class Engine:
    """On a CPU, a large batch is dealt out to lanes that each have a share of the threads.

    That is up to a fifth faster than one call on all threads, in which the small operators and
    the search itself leave all cores but one idle.
    """

    def __init__(self, members: Members, device: Device, threads: int, beam: int) -> None:
        manifest = members[0][1]
        self.device, self._threads = device, threads
        self._margin, self._beam = manifest.margin, beam if manifest.decoder == "beam" else None
        self._lane_count = (
            1 if device == "cuda" else next(n for n in (4, 3, 2, 1) if threads % n == 0)
        )
        self.batch_size = self._lane_count * max(1, _HYPOTHESES[device] // (self._beam or 1))
        name = STEP_GRAPH if self._beam else NETWORK_GRAPH
        self._graphs = [Graph.read(*member, name) for member in members]
        self._sessions = self._open(threads)

    def decode(self, proteins: Sequence[Features]) -> list[Decoded]:
        """`proteins` should be sorted by length, so that the lanes get equal work."""
        count, lengths = self._lane_count, [len(protein.residues) for protein in proteins]
        abandoned = Event()
        if count == 1 or sum(lengths) < count * max(_LANE_RESIDUES, 4 * max(lengths)):
            return self._decode(self._sessions, proteins, abandoned)
        with ThreadPoolExecutor(count) as pool:
            try:
                shares = [proteins[lane::count] for lane in range(count)]
                decoded = list(pool.map(self._decode, self._lanes, shares, [abandoned] * count))
            finally:
                abandoned.set()  # After Ctrl-C, the pool would wait for the whole batch.
        return [decoded[index % count][index // count] for index in range(len(proteins))]

    @cached_property
    def _lanes(self) -> list[Sessions]:
        return [self._open(self._threads // self._lane_count) for _ in range(self._lane_count)]

    def _open(self, threads: int) -> Sessions:
        return [open_session(graph, self.device, threads) for graph in self._graphs]

    def _decode(
        self, sessions: Sessions, proteins: Sequence[Features], abandoned: Event
    ) -> list[Decoded]:
        ensemble = mean_of(
            [OnnxStep(s, self.device) if self._beam else partial(_run_network, s) for s in sessions]
        )

        def score(*inputs: np.ndarray) -> np.ndarray:
            if abandoned.is_set():
                raise CancelledError
            return ensemble(*inputs)

        if self._beam:
            return beam_search(score, proteins, self._margin, self._beam)
        return argmax_decode(score, proteins, self._margin)


def _run_network(
    session: ort.InferenceSession, residues: np.ndarray, profile: np.ndarray
) -> np.ndarray:
    return session.run(["ss8"], {"residues": residues[None], "profile": profile[None]})[0][0]


def start_engine(members: Members, device: str, threads: int, beam: int) -> Engine:
    if device not in ("auto", "cpu", "cuda"):
        raise InputError(f"device must be auto, cpu or cuda, not {device!r}")
    if device != "cpu":
        try:
            engine = Engine(members, "cuda", threads, beam)
            engine.decode([encode(Protein("probe", "M"))])  # Some faults only show in a run.
            return engine
        except InputError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no narrower base class.
            if device == "cuda":
                reason = " ".join(str(error).split())
                raise DeviceError(f"device 'cuda' is not usable: {reason}") from error
    return Engine(members, "cpu", threads, beam)
