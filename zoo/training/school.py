"""What a teacher labels for a student of many tasks: natural proteins, and its own chains."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress

import numpy as np

from zoo.core.chain import Chain
from zoo.core.features import Arrays
from zoo.data.catalogue import StandIns, held_out_sets
from zoo.data.sets import proteomes
from zoo.data.sets.common import membrane_chain
from zoo.data.splits import (
    EVERY_SUBJECT,
    distinct,
    held_out_chains,
    homologous,
    without_homologues,
)
from zoo.model import load
from zoo.tasks import TOPOLOGY
from zoo.tasks.base import Task
from zoo.tasks.membrane_metrics import membrane_kind
from zoo.training.choice import share_out
from zoo.training.recipes import FAST_MODEL
from zoo.training.teacher import Teacher

_NATURAL_LENGTHS = range(50, 501)
"""Shorter ones are mostly fragments, and a longer one teaches no more sides for its cost."""
_SPARE = 1.5
"""So many times the natural residues are drawn, as some will turn out to be barred."""


class School:
    """A teacher's labels obey the same rules of homology as true ones."""

    def __init__(
        self,
        teacher: Teacher,
        heads: Sequence[Task],
        validation: Sequence[Chain],
        stand_ins: StandIns,
        seed: int,
    ) -> None:
        self._teacher, self._seed = teacher, seed
        self.tasks = [head for head in heads if head.name in {own.name for own in teacher.heads}]
        self._held_out = held_out_chains([*held_out_sets(stand_ins=stand_ins).values()])
        for subject in {task.subject for task in self.tasks}:
            own = [task for task in heads if task.subject == subject and task.is_reported]
            chains = [chain for chain in validation if any(task.is_in(chain) for task in own)]
            self._held_out[subject].append(chains)

    def membrane_proteins(self, residues: int) -> list[Chain]:
        """Natural ones, found by a fast model and labelled by the teacher.

        The true labels hold few proteins with one helix, so each kind gets an equal share.
        """
        chains, kinds = self._natural, dict[str, list[Chain]]()
        found = load(FAST_MODEL).predict_many(chain.protein for chain in chains)
        for chain, prediction in zip(chains, found, strict=True):
            if kind := membrane_kind(prediction.labels[TOPOLOGY.name]):
                kinds.setdefault(kind, []).append(chain)
        chains = self._choose(list(kinds.values()), residues, TOPOLOGY.subject)
        lessons = (own[TOPOLOGY.name] for own in self._teacher.lessons(chains))
        # Only where the teacher finds a membrane too is its lesson one certain path.
        return [
            membrane_chain(chain.protein, TOPOLOGY.spell(lesson.argmax(axis=1)))
            for chain, lesson in zip(chains, lessons, strict=True)
            if (lesson.max(axis=1) == 1).all()
        ]

    def natural(self, residues: int) -> list[Chain]:
        return self._choose([self._natural], residues) if residues else []

    def with_lessons(self, chains: Sequence[Chain], taught: Sequence[Chain]) -> list[Chain]:
        """Each of `chains` that has a sequence of `taught` then teaches every task.

        It gets no lesson in a subject whose held-out chains it is related to.
        """
        sequences = {chain.protein.sequence for chain in taught}
        unique = distinct(chain for chain in chains if chain.protein.sequence in sequences)
        subjects = sorted({task.subject for task in self.tasks})
        groups = [(subject, own) for subject in subjects for own in self._held_out[subject]]
        related = homologous(unique, *(own for _, own in groups))
        allowed: dict[str, Arrays] = {}
        for chain, hits, own in zip(unique, related.T, self._teacher.lessons(unique), strict=True):
            barred = {subject for subject, _ in compress(groups, hits)}
            allowed[chain.protein.sequence] = {
                task.name: own[task.name] for task in self.tasks if task.subject not in barred
            }
        return [replace(c, lessons=allowed.get(c.protein.sequence, {})) for c in chains]

    @cached_property
    def _natural(self) -> list[Chain]:
        chains = distinct(Chain(protein, {}) for protein in proteomes.natural())
        order = np.random.default_rng(self._seed).permutation(len(chains))
        return [chains[index] for index in order if len(chains[index]) in _NATURAL_LENGTHS]

    def _choose(self, kinds: list[list[Chain]], residues: int, *subjects: str) -> list[Chain]:
        """Only a draw with some to spare is searched for homologues, as all would take long."""

        def within(kinds: list[list[Chain]], budget: float) -> list[list[Chain]]:
            share_out(kinds, int(budget), lengths := dict[str, int](), None)
            return [[c for c in kind if c.protein.sequence in lengths] for kind in kinds]

        kinds = within(kinds, _SPARE * residues)
        drawn = [chain for kind in kinds for chain in kind]
        groups = [group for key in (EVERY_SUBJECT, *subjects) for group in self._held_out[key]]
        allowed = {chain.protein.sequence for chain in without_homologues(drawn, *groups)}
        kinds = [[c for c in kind if c.protein.sequence in allowed] for kind in kinds]
        return [chain for kind in within(kinds, residues) for chain in kind]
