"""A loaded model."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from zoo.errors import InputError, needs_extra, notices
from zoo.prediction import Prediction
from zoo.protein import ProfileLike, Protein
from zoo.registry import DEFAULT_MODEL, ModelName, Selection, require_profile_model, select
from zoo.runtime.batching import chunks
from zoo.runtime.beam import DEFAULT_BEAM
from zoo.runtime.cores import available_cores
from zoo.runtime.engine import Progress, Settings
from zoo.runtime.predictor import LocalPredictor, Predictor

MAX_BEAM = 256


class Model:
    """Made by `zoo.load`. Safe to call from several threads."""

    def __init__(self, selection: Selection, predictor: Predictor) -> None:
        self.name, self.manifests = selection.name, selection.manifests
        self.fingerprint, self.parameters = selection.fingerprint, selection.parameters
        self.tasks = self.manifests[0].tasks
        self.device = predictor.device
        self._predictor = predictor

    def __repr__(self) -> str:
        return f"Model({self.name!r}, device={self.device!r})"

    def predict(self, protein: str | Protein, profile: ProfileLike | None = None) -> Prediction:
        """`profile` is a path, or (L, 20) log-odds in ARNDCQEGHILKMFPSTWYV order."""
        protein = _as_protein(protein, 1)
        return next(
            self.predict_many([protein if profile is None else protein.with_profile(profile)])
        )

    def predict_many(
        self, proteins: Iterable[str | Protein], progress: Progress = lambda residues: None
    ) -> Iterator[Prediction]:
        """Lazy, batched and in input order. `progress` is told of residues as they are done."""
        if isinstance(proteins, str | Protein):  # Not a protein for each letter.
            proteins = [proteins]
        accepted = (self._accept(protein, number) for number, protein in enumerate(proteins, 1))
        grouped = chunks(accepted, self._predictor.chunk_residues)
        for prediction in self._predictor.predict(grouped, progress):
            _notify_of_unknown_runs(prediction)
            yield prediction

    def _accept(self, protein: str | Protein, number: int) -> Protein:
        protein = _as_protein(protein, number)
        if protein.profile is not None:
            require_profile_model(self.manifests[0])
        return protein


def _notify_of_unknown_runs(prediction: Prediction) -> None:
    if prediction.unknown_runs:
        message = "record %r: %d residues in long runs of X are left out of segments and summaries"
        notices.warning(message, prediction.id, prediction.unknown_residues)


def _as_protein(protein: str | Protein, number: int) -> Protein:
    if isinstance(protein, str):
        return Protein(f"protein_{number}", protein)
    if not isinstance(protein, Protein):
        raise TypeError(f"expected a string or a zoo.Protein, not {type(protein).__name__}")
    return protein


def load(
    model: ModelName | Sequence[ModelName] = DEFAULT_MODEL,
    device: str = "auto",
    threads: int | None = None,
    beam: int = DEFAULT_BEAM,
    *,
    members: int | None = None,
    backbone: str | os.PathLike[str] | None = None,
    cluster: object = None,
) -> Model:
    """Load a shipped model by name, an exported folder, or a list of these as an ensemble.

    `device="auto"` takes a working GPU, else the CPU; `"cuda"` raises DeviceError without one.
    `members` keeps the first so many of an ensemble. `backbone` is a folder with the ESM-2
    checkpoint that a model would otherwise download. `cluster` is a Dask scheduler's address,
    cluster or client; the device and threads are then those of each of its tasks.
    """
    if device not in ("auto", "cpu", "cuda"):
        raise InputError(f"device must be auto, cpu or cuda, not {device!r}")
    if threads is not None and threads < 1:
        raise InputError(f"threads must be at least 1, not {threads}")
    if not 1 <= beam <= MAX_BEAM:
        raise InputError(f"beam must be from 1 to {MAX_BEAM}, not {beam}")
    selection = select(model, members)
    for folder, manifest in selection.members:
        if manifest.format != "onnx":
            raise InputError(
                f"{folder} has no ONNX graphs; make them with zoo-export --format onnx"
            )
    # Dask already runs a task on each of a worker's threads.
    threads = threads or (available_cores() if cluster is None else 1)
    settings = Settings(
        device, threads, beam, None if backbone is None else Path(backbone).absolute()
    )
    if cluster is None:
        return Model(selection, LocalPredictor(selection, settings))
    with needs_extra("cluster"):
        from zoo.runtime.cluster import ClusterPredictor

    return Model(selection, ClusterPredictor(cluster, selection, settings))
