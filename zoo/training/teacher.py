"""A language model as a teacher. What it gives are model-labelled targets."""

from collections.abc import Iterator, Sequence

import numpy as np

from zoo.artifacts.registry import ModelName, select
from zoo.core.cache import cache_folder
from zoo.core.chain import Chain
from zoo.core.errors import InputError
from zoo.core.features import Arrays
from zoo.families.keras_weights import set_weights
from zoo.tasks.labelling import label, split_heads
from zoo.tasks.prediction import Prediction
from zoo.training.frozen import FrozenBackbone
from zoo.training.start import Start
from zoo.training.store import RowStore


class Teacher:
    """Its lessons are kept in the cache, so they outlast the much larger embeddings."""

    def __init__(self, model: ModelName) -> None:
        selection = select(model)
        self.manifest, self._model = selection.manifests[0], model
        self.heads = self.manifest.architecture.heads
        if not self.manifest.architecture.backbone or len(selection.members) > 1:
            raise InputError(f"{selection.name} cannot teach: that takes one language model")
        self.embedded: dict[str, int] = self.manifest.training.get("recipe", {}).get("embedded", {})
        """The budgets by which its own training chains were chosen."""
        self.seed: int = self.manifest.training.get("seed", 0)
        folder = cache_folder() / "lessons" / selection.fingerprint[:16]
        self._store = RowStore(folder, sum(head.width for head in self.heads))

    def lessons(self, chains: Sequence[Chain]) -> list[Arrays]:
        """For each chain, the targets of each of the teacher's heads."""
        by_sequence = {chain.protein.sequence: chain for chain in chains}
        if missing := self._store.missing(by_sequence):
            shape = self.manifest.architecture
            start = Start.of(self._model, shape)
            frozen = FrozenBackbone(shape, [by_sequence[own] for own in missing], start)
            set_weights(frozen.head, start.weights)
            self._store.fill(
                missing, lambda own: self._teach(frozen, [by_sequence[x] for x in own])
            )
        table = self._store.table()
        rows = (table[self._store.span(chain.protein.sequence)] for chain in chains)
        return [scored.heads for scored in split_heads(rows, self.heads)]

    def _teach(self, frozen: FrozenBackbone, chains: Sequence[Chain]) -> Iterator[np.ndarray]:
        scored = frozen.score(chains)
        results = label(scored, self.heads, self.manifest.rules)
        for chain, own, fields in zip(chains, scored, results, strict=True):
            prediction = Prediction("", chain.protein.sequence, "", **fields)
            yield np.hstack([head.lesson(own.heads[head.name], prediction) for head in self.heads])
