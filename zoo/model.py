"""A loaded model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from zoo.errors import InputError, notices
from zoo.features import Features, encode
from zoo.prediction import Prediction
from zoo.protein import ProfileLike, Protein
from zoo.registry import DEFAULT_MODEL, ModelName, find, require_profile_model
from zoo.runtime.batching import chunks, decode_by_length
from zoo.runtime.beam import DEFAULT_BEAM
from zoo.runtime.engine import Engine, Members, start_engine
from zoo.runtime.labelling import Batch, Rule, Scored
from zoo.runtime.session import available_cores
from zoo.tasks import TASKS

MAX_BEAM = 256
Progress = Callable[[int], object] | None


class Model:
    """Made by `zoo.load`. Safe to call from several threads."""

    def __init__(self, members: Members, engine: Engine) -> None:
        self.manifests = [manifest for _, manifest in members]
        self.name = "+".join(manifest.name for manifest in self.manifests)
        self.tasks = self.manifests[0].tasks
        self.device = engine.device
        self._engine = engine
        self._bare_rules = _shared_rules([manifest.rules for manifest in self.manifests])
        self._profile_rules = _shared_rules([manifest.profile_rules for manifest in self.manifests])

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
        progress: Progress = None,
    ) -> Iterator[Prediction]:
        """Lazy, batched and in input order. `progress` gets the residues of each finished batch."""

        if isinstance(proteins, str | Protein):  # Not a protein for each letter.
            proteins = [proteins]
        for chunk in chunks(self._accept(p, number) for number, p in enumerate(proteins, 1)):
            bare = [protein for protein in chunk if protein.profile is None]
            profiled = [protein for protein in chunk if protein.profile is not None]
            results = [self._predict_alike(group, progress) for group in (bare, profiled)]
            yield from (next(results[protein.profile is not None]) for protein in chunk)

    def _accept(self, protein: str | Protein, number: int) -> Protein:
        protein = _as_protein(protein, number)
        if protein.profile is not None:
            require_profile_model(self.manifests[0])
        return protein

    def _predict_alike(self, proteins: list[Protein], progress: Progress) -> Iterator[Prediction]:
        """Either all of `proteins` have a profile, or none has."""
        used_profile, rules = proteins[0].profile is not None, self._bare_rules
        scored = self._score([encode(protein) for protein in proteins], progress)
        if used_profile:
            rules = rules | self._profile_rules
            if blind := [head for head in scored[0].heads if head not in self._profile_rules]:
                again = self._score([encode(p.with_profile(None)) for p in proteins], None)
                for own, bare in zip(scored, again, strict=True):
                    own.heads.update({head: bare.heads[head] for head in blind})
        labels, probabilities = Batch(scored).label(rules)
        texts = {task: TASKS[task].decode(labels[task]) for task in self.tasks}
        end = 0
        for protein in proteins:
            own_part = slice(end, end := end + len(protein.sequence))
            prediction = Prediction(
                protein.id,
                protein.sequence,
                self.name,
                {task: text[own_part] for task, text in texts.items()},
                {task: probabilities[task][:, own_part].T.copy() for task in self.tasks},
                used_profile,
                protein.description,
            )
            _notify_of_unknown_runs(prediction)
            yield prediction

    def _score(self, proteins: list[Features], progress: Progress) -> list[Scored]:
        def decode(batch: list[Features]) -> list[Scored]:
            scored = self._engine.decode(batch)
            if progress:
                progress(sum(len(features.residues) for features in batch))
            return scored

        return decode_by_length(decode, proteins, self._engine.batch_size)


def _shared_rules(members: Sequence[dict[str, dict[str, Any]]]) -> dict[str, Rule]:
    """An ensemble has its first member's rules, at the members' mean temperature."""
    return {
        task: replace(Rule(**fields), temperature=fmean(m[task]["temperature"] for m in members))
        for task, fields in members[0].items()
    }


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
    if len({(m.decoder, m.margin, *m.heads, *m.profile_rules) for _, m in members}) != 1:
        raise InputError("an ensemble needs models with the same tasks, decoder and window")
    return Model(members, start_engine(members, device, threads or available_cores(), beam))
