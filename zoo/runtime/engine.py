"""From features to decoded labels, for one exported model or an ensemble of them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime as ort

from zoo.errors import DeviceError, InputError
from zoo.features import Features, encode
from zoo.manifest import NETWORK_GRAPH, STEP_GRAPH, Manifest
from zoo.protein import Protein
from zoo.runtime.argmax import argmax_decode
from zoo.runtime.beam import Decoded, beam_search
from zoo.runtime.ensemble import mean_of
from zoo.runtime.session import Device, open_session
from zoo.runtime.step import OnnxStep

Members = Sequence[tuple[Path, Manifest]]
_HYPOTHESES = {"cpu": 512, "cuda": 8192}
"""Rows a step. On a CPU, more than this push the past columns out of the cache."""


class Engine:
    def __init__(self, members: Members, device: Device, threads: int, beam: int) -> None:
        manifest = members[0][1]
        self.device, self._margin = device, manifest.margin
        self._beam = beam if manifest.decoder == "beam" else None
        self.batch_size = max(1, _HYPOTHESES[device] // (self._beam or 1))
        graph = STEP_GRAPH if self._beam else NETWORK_GRAPH
        self._sessions = [open_session(*member, graph, device, threads) for member in members]

    def decode(self, proteins: Sequence[Features]) -> list[Decoded]:
        if self._beam:
            step = mean_of([OnnxStep(session, self.device) for session in self._sessions])
            return beam_search(step, proteins, self._margin, self._beam)
        network = mean_of([partial(_run_network, session) for session in self._sessions])
        return argmax_decode(network, proteins, self._margin)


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
