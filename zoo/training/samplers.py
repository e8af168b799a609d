"""Which chains each epoch holds."""

from collections.abc import Sequence
from itertools import compress
from typing import Protocol

import numpy as np

from zoo.core.chain import Chain
from zoo.tasks.base import Task
from zoo.tasks.metrics import FEWEST_CHAINS
from zoo.training.recipes import CnnRecipe, MultitaskRecipe

_EPOCHS_A_PASS = 4


class Sampler(Protocol):
    partial_epochs: int
    """The first epochs, which lack a task and so cannot be the best."""

    def draw(self, epoch: int, rng: np.random.Generator) -> list[Chain]: ...


class PassSampler:
    """Every chain that has a profile and, but for the last epochs, a share of the others."""

    partial_epochs = 0

    def __init__(self, chains: Sequence[Chain], recipe: CnnRecipe, seed: int) -> None:
        self._profiled = [chain for chain in chains if chain.protein.profile is not None]
        bare = [chain for chain in chains if chain.protein.profile is None]
        in_pool = np.random.default_rng(seed).random(len(bare)) < recipe.bare_chain_pool
        self._bare = list(compress(bare, in_pool))
        self._bare_count = round(recipe.bare_chain_share * len(self._profiled))
        self._last_mixed_epoch = recipe.epochs - recipe.real_epochs

    def draw(self, epoch: int, rng: np.random.Generator) -> list[Chain]:
        bare = [self._bare[index] for index in rng.permutation(len(self._bare))]
        if self._profiled:
            bare = bare[: self._bare_count] if epoch <= self._last_mixed_epoch else []
        drawn = self._profiled + bare
        return [drawn[index] for index in rng.permutation(len(drawn))]


class TaskSampler:
    """Each task draws its share of an epoch's residues from its own chains."""

    def __init__(
        self,
        tasks: Sequence[Task],
        chains: Sequence[Chain],
        recipe: MultitaskRecipe,
        longest: float,
        seed: int,
    ) -> None:
        """`longest` is the length past which a chain will be cropped."""
        self.weights = {task.name: recipe.task_weights.get(task.name, 1.0) for task in tasks}
        self.streams = {
            task.name: ChainStream(task, chains, recipe, longest, [seed, number])
            for number, task in enumerate(tasks)
        }
        self._waits, self._epoch_residues = _epochs_to_wait(tasks, recipe), recipe.epoch_residues
        self.partial_epochs = max(self._waits.values())
        self._only_taught = [chain for chain in chains if not chain.labels]

    def draw(self, epoch: int, rng: np.random.Generator) -> list[Chain]:
        """Chains with nothing but a teacher's lessons come on top, each in one epoch of a few."""
        return [
            chain
            for task, stream in self.streams.items()
            for chain in stream.between(self._drawn(task, epoch - 1), self._drawn(task, epoch))
        ] + self._only_taught[epoch % _EPOCHS_A_PASS :: _EPOCHS_A_PASS]

    def _drawn(self, task: str, epochs: int) -> float:
        """The residues drawn for a task in the first `epochs`."""
        shares = 0.0
        for epoch in range(self._waits[task], epochs):
            joined = sum(weight for t, weight in self.weights.items() if self._waits[t] <= epoch)
            shares += self.weights[task] / joined
        return shares * self._epoch_residues


class ChainStream:
    """One task's chains, in passes that run on from epoch to epoch, so that none is favoured.

    Chains with a finding or, for a task without rare labels, with a profile get a set share.
    """

    def __init__(
        self,
        task: Task,
        chains: Sequence[Chain],
        recipe: MultitaskRecipe,
        longest: float,
        seed: list[int],
    ) -> None:
        share = recipe.positive_share if task.is_rare else recipe.profile_share
        others: list[Chain] = []
        favoured: list[Chain] = []
        for chain in filter(task.is_in, chains):
            chain = chain.cropped(task.reach) if task.reach else chain
            has_share = (
                task.findings_in(chain) if task.is_rare else chain.protein.profile is not None
            )
            (favoured if has_share else others).append(chain)
        if share is None or min(len(others), len(favoured)) < FEWEST_CHAINS:
            others, favoured, share = others + favoured, [], 0.0
        self._seed = seed
        # Each pool with the number of its chains to draw for each residue of the task.
        self._pools = [
            (pool, part / np.mean([min(len(chain), longest) for chain in pool]))
            for pool, part in [(others, 1 - share), (favoured, share)]
            if pool
        ]

    def between(self, first: float, last: float) -> list[Chain]:
        """The chains from the task's residue number `first` to `last`, counted over all epochs."""
        drawn = []
        for pool, rate in self._pools:
            turns, places = np.divmod(np.arange(int(first * rate), int(last * rate)), len(pool))
            for turn in np.unique(turns):
                order = np.random.default_rng([*self._seed, turn]).permutation(len(pool))
                drawn += [pool[index] for index in order[places[turns == turn]]]
        return drawn


def _epochs_to_wait(tasks: Sequence[Task], recipe: MultitaskRecipe) -> dict[str, int]:
    """The first tasks start at once, and the last by the final epoch."""
    waits = {
        task.name: recipe.late_tasks.get(
            task.name, recipe.pretraining_epochs if task.is_rare else 0
        )
        for task in tasks
    }
    first = min(waits.values())
    return {t: min(wait, recipe.epochs - 1) if wait > first else 0 for t, wait in waits.items()}
