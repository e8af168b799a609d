"""From chunks of proteins to predictions, in this process."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import lru_cache
from itertools import islice
from threading import Lock
from typing import Any, NamedTuple, Protocol

import numpy as np

from zoo.artifacts.registry import Selection, select
from zoo.core.errors import InputError
from zoo.core.features import encode
from zoo.core.protein import Protein
from zoo.decoding.batch import Scored
from zoo.decoding.rule import shared_rules
from zoo.io.write.notebook import Prediction
from zoo.runtime.batching import chunk_residues, longest_first
from zoo.runtime.devices import start_engine
from zoo.runtime.engine import Progress, Settings, no_progress
from zoo.tasks.labelling import label

_OVERLAP_RESIDUES, _EARLY_SHARE = 20_000, 0.8
_loading = Lock()


class Predictor(Protocol):
    device: str
    chunk_residues: int

    def predict(
        self, chunks: Iterable[list[Protein]], progress: Progress
    ) -> Iterator[Prediction]: ...


class Request(NamedTuple):
    """What another process needs to load the same model."""

    models: tuple[str, ...]
    members: int | None
    fingerprint: str
    settings: Settings

    @classmethod
    def of(cls, selection: Selection, settings: Settings) -> "Request":
        return cls(selection.models, len(selection.members), selection.fingerprint, settings)


class LocalPredictor:
    def __init__(self, selection: Selection, settings: Settings) -> None:
        self._request = Request.of(selection, settings)
        self._name, manifests = selection.name, selection.manifests
        self._engine = start_engine(selection.members, settings)
        self.device: str = self._engine.device
        cores = settings.threads if self.device == "cpu" else 100
        self.chunk_residues = chunk_residues(selection.parameters, cores)
        self._heads = manifests[0].architecture.heads
        self._bare_rules = shared_rules([manifest.rules for manifest in manifests])
        self._profile_rules = shared_rules([manifest.profile_rules for manifest in manifests])

    def __reduce__(self) -> tuple[Any, ...]:
        return load_again, (self._request,)

    def predict(self, chunks: Iterable[list[Protein]], progress: Progress) -> Iterator[Prediction]:
        for chunk in chunks:
            bare = [protein for protein in chunk if protein.profile is None]
            profiled = [protein for protein in chunk if protein.profile is not None]
            results = [self._predict_alike(group, progress) for group in (bare, profiled)]
            yield from (next(results[protein.profile is not None]) for protein in chunk)

    def embed(self, protein: Protein) -> np.ndarray:
        return self._engine.embed(encode(protein))

    def _predict_alike(self, proteins: list[Protein], progress: Progress) -> Iterator[Prediction]:
        """Either all of `proteins` have a profile, or none has."""
        features = [encode(protein) for protein in proteins]
        order = longest_first(features)
        proteins, features = [proteins[i] for i in order], [features[i] for i in order]
        # The long proteins take most of the labelling, which then overlaps the network's work.
        totals = np.cumsum([len(protein.sequence) for protein in proteins])
        overlaps = self._engine.works_ahead and totals[-1] > _OVERLAP_RESIDUES
        cut = int(np.searchsorted(totals, _EARLY_SHARE * totals[-1])) if overlaps else 0
        predictions: list[Prediction] = []
        with closing(self._engine.decode(features, progress)) as scored:
            for part in filter(None, (proteins[:cut], proteins[cut:])):
                predictions += self._label(part, list(islice(scored, len(part))))
        yield from (predictions[rank] for rank in np.argsort(order))

    def _label(self, proteins: list[Protein], scored: list[Scored]) -> Iterator[Prediction]:
        used_profile, rules = proteins[0].profile is not None, self._bare_rules
        if used_profile:
            rules = rules | self._profile_rules
            self._redo_heads_that_take_no_profile(proteins, scored)
        results = label(scored, self._heads, rules)
        for protein, fields in zip(proteins, results, strict=True):
            yield Prediction(
                protein.id,
                protein.sequence,
                self._name,
                used_profile=used_profile,
                description=protein.description,
                **fields,
            )

    def _redo_heads_that_take_no_profile(
        self, proteins: list[Protein], scored: list[Scored]
    ) -> None:
        if heads := [head for head in scored[0].heads if head not in self._profile_rules]:
            features = [encode(protein.with_profile(None)) for protein in proteins]
            for own, bare in zip(scored, self._engine.decode(features, no_progress), strict=True):
                own.heads.update({head: bare.heads[head] for head in heads})


def load_again(request: Request) -> LocalPredictor:
    """Once a process, however many of its tasks and threads ask."""
    with _loading:
        return _load(request)


@lru_cache(maxsize=2)
def _load(request: Request) -> LocalPredictor:
    selection = select(request.models, request.members)
    if selection.fingerprint != request.fingerprint:
        raise InputError(f"found another version of {selection.name} than the one first loaded")
    return LocalPredictor(selection, request.settings)
