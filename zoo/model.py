"""A loaded model."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from zoo.errors import InputError, notices
from zoo.features import Features, encode
from zoo.prediction import Prediction
from zoo.protein import ProfileLike, Protein
from zoo.registry import DEFAULT_MODEL, ModelName, find
from zoo.runtime.batching import chunks, decode_by_length
from zoo.runtime.beam import DEFAULT_BEAM, Decoded
from zoo.runtime.engine import Engine, Members, start_engine
from zoo.runtime.ensemble import to_probabilities
from zoo.runtime.session import available_cores
from zoo.tasks import SS8, ss3_labels, ss3_probabilities

MAX_BEAM = 256


class Model:
    """Made by `zoo.load`. Safe to call from several threads."""

    def __init__(self, members: Members, engine: Engine) -> None:
        self.manifests = [manifest for _, manifest in members]
        self.name = "+".join(manifest.name for manifest in self.manifests)
        self.tasks = self.manifests[0].tasks
        self.device = engine.device
        self._engine = engine
        self._temperature = {
            used: float(np.mean([manifest.temperature[key] for manifest in self.manifests]))
            for used, key in ((True, "with_profile"), (False, "without_profile"))
        }

    def __repr__(self) -> str:
        return f"Model({self.name!r}, device={self.device!r})"

    def predict(self, protein: str | Protein, profile: ProfileLike | None = None) -> Prediction:
        """`profile` is a path, or (L, 20) log-odds in ARNDCQEGHILKMFPSTWYV order."""
        protein = _as_protein(protein, 1)
        return next(
            self.predict_many([protein if profile is None else protein.with_profile(profile)])
        )

    def predict_many(
        self,
        proteins: Iterable[str | Protein],
        progress: Callable[[int], object] | None = None,
    ) -> Iterator[Prediction]:
        """Lazy, batched and in input order. `progress` gets the residues of each finished batch."""

        def decode(batch: list[Features]) -> list[Decoded]:
            decoded = self._engine.decode(batch)
            if progress:
                progress(sum(len(features.residues) for features in batch))
            return decoded

        if isinstance(proteins, str | Protein):  # Not a protein for each letter.
            proteins = [proteins]
        for chunk in chunks(_as_protein(p, number) for number, p in enumerate(proteins, 1)):
            features = [encode(protein) for protein in chunk]
            decoded = decode_by_length(decode, features, self._engine.batch_size)
            yield from map(self._to_prediction, chunk, decoded)

    def _to_prediction(self, protein: Protein, decoded: Decoded) -> Prediction:
        used_profile = protein.profile is not None
        labels = SS8.decode(decoded.labels)
        probabilities = to_probabilities(decoded.log_probabilities, self._temperature[used_profile])
        prediction = Prediction(
            protein.id,
            protein.sequence,
            self.name,
            labels={"ss8": labels, "ss3": ss3_labels(labels)},
            probabilities={"ss8": probabilities, "ss3": ss3_probabilities(probabilities)},
            used_profile=used_profile,
            description=protein.description,
        )
        if prediction.unknown_runs:
            count = sum(end - start + 1 for start, end in prediction.unknown_runs)
            message = (
                "record %r: %d residues in long runs of X are left out of segments and summaries"
            )
            notices.warning(message, protein.id, count)
        return prediction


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
) -> Model:
    """Load a shipped model by name, an exported folder, or a list of these as an ensemble.

    `device="auto"` takes a working GPU, else the CPU; `"cuda"` raises DeviceError without one.
    """
    if threads is not None and threads < 1:
        raise InputError(f"threads must be at least 1, not {threads}")
    if not 1 <= beam <= MAX_BEAM:
        raise InputError(f"beam must be from 1 to {MAX_BEAM}, not {beam}")
    names = model if isinstance(model, Sequence) and not isinstance(model, str) else [model]
    members = [find(name) for name in names]
    for folder, manifest in members:
        if manifest.format != "onnx":
            raise InputError(
                f"{folder} has no ONNX graphs; make them with zoo-export --format onnx"
            )
    if len({(m.decoder, m.margin, *m.tasks) for _, m in members}) != 1:
        raise InputError("an ensemble needs models with the same tasks, decoder and window")
    return Model(members, start_engine(members, device, threads or available_cores(), beam))
