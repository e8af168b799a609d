"""A model's predictions for many sets, in which a bare sequence is predicted only once."""

from collections.abc import Sequence
from functools import cache

import zoo
from zoo.cli.progress import ResidueProgress
from zoo.core.chain import Chain
from zoo.core.protein import Protein
from zoo.data.catalogue import held_out_sets


@cache
def chains_of(name: str) -> list[Chain]:
    return held_out_sets()[name].read()


class Predictions:
    def __init__(self, model: zoo.Model) -> None:
        self.model = model
        self._known: dict[str, zoo.Prediction] = {}

    def of(self, proteins: Sequence[Protein]) -> list[zoo.Prediction]:
        if any(protein.profile is not None for protein in proteins):
            return self._predict(proteins)
        new = {p.sequence: p for p in proteins if p.sequence not in self._known}
        self._known |= zip(new, self._predict([*new.values()]), strict=True)
        return [self._known[protein.sequence] for protein in proteins]

    def _predict(self, proteins: Sequence[Protein]) -> list[zoo.Prediction]:
        with ResidueProgress(lambda: sum(len(protein.sequence) for protein in proteins)) as bar:
            return list(self.model.predict_many(proteins, bar.advance))

    def of_chains(self, chains: Sequence[Chain]) -> list[zoo.Prediction]:
        return self.of([chain.protein for chain in chains])
