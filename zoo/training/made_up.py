"""Profiles for chains that have none, so that a network which reads one can learn from them."""

from collections.abc import Sequence

import numpy as np

from zoo.core.chain import Chain
from zoo.core.features import PROFILE_LIMIT
from zoo.families.rows import Example
from zoo.tasks import PROFILE


class MadeUpProfiles:
    """A transform: a teacher's predicted profile, plus its errors on a run of other residues.

    The prediction alone is far smoother than any real profile. Real errors, unlike random noise,
    also vary together across columns and along the chain.
    """

    def __init__(self, chains: Sequence[Chain]) -> None:
        """The errors are those on the `chains` that have both a real and a predicted profile."""
        self._errors = np.concatenate(
            [
                PROFILE.targets(chain) - chain.lessons[PROFILE.name]
                for chain in chains
                if chain.protein.profile is not None and PROFILE.name in chain.lessons
            ]
        )

    def __call__(self, examples: list[Example], rng: np.random.Generator) -> list[Example]:
        return [self._with_profile(example, rng) for example in examples]

    def _with_profile(self, example: Example, rng: np.random.Generator) -> Example:
        if example.has_profile or (predicted := example.predicted_profile) is None:
            return example
        run = rng.integers(len(self._errors)) + np.arange(len(predicted))
        scaled = predicted + self._errors.take(run, axis=0, mode="wrap")
        profile = np.rint(PROFILE_LIMIT * scaled.clip(-1, 1))
        return example._replace(
            features=example.features._replace(profile=profile), has_profile=True
        )
