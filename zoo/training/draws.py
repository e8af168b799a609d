"""Which chains an epoch of multitask training holds."""

from collections.abc import Sequence

import numpy as np

from zoo.data.chain import CLEAVAGE_REACH, Chain
from zoo.tasks import CLEAVAGE, HEADS, Task
from zoo.training.recipes import MultitaskRecipe

CLEAVAGE_CROP = CLEAVAGE_REACH + 10
LEAST_POOL = 10
"""Fewer chains of a kind are strays, which get no share of their own."""


class TaskDraws:
    """One task's chains, in passes that run on from epoch to epoch, so that none is favoured."""

    def __init__(
        self,
        task: Task,
        chains: Sequence[Chain],
        recipe: MultitaskRecipe,
        longest: float,
        seed: int,
    ) -> None:
        """`longest` is the length past which a chain will be cropped."""
        rare = task.rare
        share = recipe.positive_share if rare else recipe.profile_share
        own: list[list[Chain]] = [[], []]
        for chain in chains:
            if chain.has(task.name):
                if task == CLEAVAGE:  # The rest of the chain would only cost time.
                    chain = chain.start(CLEAVAGE_CROP)
                positive = any(letter in chain.truth(task.name) for letter in rare)
                wanted = positive if rare else chain.protein.profile is not None
                own[wanted].append(chain)
        if share is None or min(map(len, own)) < LEAST_POOL:
            own, share = [own[0] + own[1], []], 0.0
        shares = [1 - share, share]
        self._seed = [seed, [*HEADS, task.name].index(task.name)]
        # Each pool with the number of its chains to draw for each residue of the task.
        self._pools = [
            (pool, part / np.mean([min(len(chain), longest) for chain in pool]))
            for pool, part in zip(own, shares, strict=True)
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
