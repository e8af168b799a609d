"""From features to the networks' scores, for one exported model or an ensemble of them."""

from collections.abc import Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from threading import Event

import numpy as np
import onnxruntime as ort

from zoo.errors import DeviceError, InputError
from zoo.features import Features, encode
from zoo.manifest import CPU_GRAPH, NETWORK_GRAPH, STEP_GRAPH, Manifest
from zoo.protein import Protein
from zoo.runtime.beam import beam_search
from zoo.runtime.ensemble import mean_of
from zoo.runtime.labelling import Scored, split_heads
from zoo.runtime.one_pass import one_pass
from zoo.runtime.session import Device, Graph, open_session
from zoo.runtime.step import OnnxStep
from zoo.runtime.windows import windowed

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
        manifest = self._manifest = members[0][1]
        self.device, self._threads = device, threads
        self._beam = beam if manifest.decoder == "beam" else None
        self._lane_count = (
            1 if device == "cuda" else next(n for n in (4, 3, 2, 1) if threads % n == 0)
        )
        self.batch_size = self._lane_count * max(1, _HYPOTHESES[device] // (self._beam or 1))
        self._graphs = [Graph.read(f, m, _graph_name(m, device)) for f, m in members]
        self._sessions = self._open(threads)

    def decode(self, proteins: Sequence[Features]) -> list[Scored]:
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
    ) -> list[Scored]:
        manifest = self._manifest
        run = partial(_run_network, manifest.heads)
        ensemble = mean_of(
            [OnnxStep(s, self.device) if self._beam else partial(run, s) for s in sessions]
        )

        def score(*inputs: np.ndarray, **named: np.ndarray) -> np.ndarray:
            if abandoned.is_set():
                raise CancelledError
            return ensemble(*inputs, **named)

        if self._beam:
            paths = beam_search(score, proteins, manifest.margin, self._beam)
            return [Scored({"ss8": outputs}, labels) for labels, outputs in paths]
        if manifest.decoder == "windows":  # One protein a call, so int8 scales are its own.
            outputs = [windowed(score, protein.residues) for protein in proteins]
        else:
            outputs = one_pass(score, proteins, manifest.margin)
        return split_heads(outputs, manifest.heads)


def _graph_name(manifest: Manifest, device: Device) -> str:
    if manifest.decoder == "beam":
        return STEP_GRAPH
    return CPU_GRAPH if device == "cpu" and CPU_GRAPH in manifest.checksums else NETWORK_GRAPH


def _run_network(heads: list[str], session: ort.InferenceSession, **row: np.ndarray) -> np.ndarray:
    outputs = session.run(heads, {name: values[None] for name, values in row.items()})
    return np.concatenate(outputs, axis=2)[0]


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
