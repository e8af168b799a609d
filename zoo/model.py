"""A loaded model."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from zoo.artifacts.registry import (
    DEFAULT_MODEL,
    ModelName,
    Selection,
    find,
    list_models,
    require_profile_model,
    select,
)
from zoo.core.errors import InputError, needs_extra, notices
from zoo.core.protein import Protein
from zoo.decoding.beam import DEFAULT_BEAM
from zoo.io.read.protein import ProfileLike
from zoo.io.write.notebook import Prediction
from zoo.runtime.accept import ProteinLike, Proteins, as_protein, as_proteins, with_profile
from zoo.runtime.batching import chunks
from zoo.runtime.cores import available_cores
from zoo.runtime.devices import DEVICES
from zoo.runtime.engine import Progress, Settings, no_progress
from zoo.runtime.predictor import LocalPredictor, Predictor

MAX_BEAM = 256


class Model:
    """Made by `zoo.load`. It can be shared by threads, pickled, and used after a fork."""

    def __init__(self, selection: Selection, predictor: Predictor) -> None:
        self.name, self.manifests = selection.name, selection.manifests
        self.fingerprint, self.parameters = selection.fingerprint, selection.parameters
        self.tasks = list(self.manifests[0].architecture.tasks)
        self._predictor = predictor
        self._is_shipped = self.name in selection.models and self.name in list_models()
        self._has_missed_a_profile = False

    @property
    def device(self) -> str:
        return self._predictor.device

    def __repr__(self) -> str:
        return f"Model({self.name!r}, device={self.device!r})"

    def predict(self, protein: ProteinLike, profile: ProfileLike | None = None) -> Prediction:
        """Label one protein.

        Args:
            protein: A sequence, a `zoo.Protein`, or Biopython's `Seq` or `SeqRecord`.
            profile: The path of a profile file, (L, 20) log-odds in ARNDCQEGHILKMFPSTWYV order,
                or a data frame with those letters as columns.
        """
        checked = as_protein(protein, "protein_1")
        if profile is not None:
            checked = with_profile(checked, profile)
        return next(self.predict_many(checked))

    def predict_many(
        self, proteins: Proteins, progress: Progress = no_progress
    ) -> Iterator[Prediction]:
        """Label proteins lazily, in batches, and in input order.

        Args:
            proteins: An iterable of what `predict` takes, or a mapping from id to such a value.
            progress: Called with a number of residues whenever that many more are done.
        """
        return self._predictions(as_proteins(proteins), progress)

    def embed(self, protein: ProteinLike) -> np.ndarray:
        """What a language model's head reads of each residue, as (L, width) float32.

        Args:
            protein: A sequence, a `zoo.Protein`, or Biopython's `Seq` or `SeqRecord`.

        Raises:
            InputError: The model is not one language model with int8 weights, in this process.

        Example:
            >>> zoo.load().embed("MKTAYIAKQR").shape
            (10, 960)
        """
        manifest, *others = self.manifests
        if others or manifest.architecture.backbone is None:
            raise InputError(f"{self.name} has no embeddings: that takes one language model")
        if not isinstance(self._predictor, LocalPredictor):
            raise InputError("embeddings are made in this process; load the model with no cluster")
        return self._predictor.embed(self._accept(as_protein(protein, "protein_1")))

    def _predictions(self, proteins: Iterable[Protein], progress: Progress) -> Iterator[Prediction]:
        grouped = chunks(map(self._accept, proteins), self._predictor.chunk_residues)
        for prediction in self._predictor.predict(grouped, progress):
            _notify_of_unknown_runs(prediction)
            if not (prediction.used_profile or self._has_missed_a_profile):
                self._has_missed_a_profile = True
                self._notify_of_missing_profile(prediction)
            yield prediction

    def _accept(self, protein: Protein) -> Protein:
        if protein.profile is not None:
            require_profile_model(self.manifests[0])
        return protein

    def _notify_of_missing_profile(self, prediction: Prediction) -> None:
        if not self.manifests[0].profile_rules:
            return
        cost = "is less accurate without one; for bare sequences an esm2 model is better"
        if self._is_shipped:
            own, default = find(self.name)[1].scores, find(DEFAULT_MODEL)[1].scores
            cost = (
                f"falls from a Q8 of {own['cb513_profiles_q8']:.1f} to {own['cb513_q8']:.1f} "
                f"without one; for bare sequences take {DEFAULT_MODEL} ({default['cb513_q8']:.1f})"
            )
        message = "record %r is the first with no profile. %s %s"
        notices.warning(message, prediction.id, self.name, cost)


def _notify_of_unknown_runs(prediction: Prediction) -> None:
    if prediction.unknown_runs:
        message = "record %r: the labels of its %d residues in long runs of X are guesses"
        notices.warning(message, prediction.id, prediction.unknown_residues)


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
    """Load a model for prediction.

    Args:
        model: A shipped model's name, an exported ONNX folder, or a list of these as an ensemble.
        device: `"auto"` takes a working GPU, else `"cpu"`. `"cuda"` and `"webgpu"` insist on one.
        threads: How many CPU threads to use. By default, one for each core that is allowed.
        beam: How many labellings a conditioned model keeps at each step, from 1 to 256. More
            take longer, and gain little beyond the default.
        members: How many of an ensemble's networks to run, counted from the first.
        backbone: A folder with the checkpoint that the model would otherwise download.
        cluster: A Dask scheduler's address, cluster or client. The device and the threads are
            then those of each task on its workers.

    Raises:
        InputError: There is no such model, or an argument is out of range.
        DeviceError: `device` names a GPU, and it does not work.

    Example:
        >>> zoo.load("cnn").predict("MKTAYIAKQR", profile="protein.a3m").labels
    """
    if device not in DEVICES:
        raise InputError(f"device must be one of {', '.join(DEVICES)}, not {device!r}")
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
