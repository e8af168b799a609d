"""From chains to batches, through transforms such as noise."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from zoo.core.blosum import BLOSUM62
from zoo.core.chain import Chain
from zoo.core.features import UNKNOWN, Features
from zoo.families.rows import Example, Rows, is_known
from zoo.tasks.base import Task

Transform = Callable[[list[Example], np.random.Generator], list[Example]]


@dataclass(frozen=True)
class Batcher:
    tasks: Sequence[Task]
    size: int
    cut: Callable[[Sequence[Example], int, np.random.Generator], list[Rows]]
    """Makes batches of about `size` positions."""
    transforms: Sequence[Transform] = ()
    feed: Callable[[Sequence[Rows]], Iterator[Rows]] = iter
    """Gives the batches as the network takes them, if they are too large to be kept that way."""
    teacher_share: float = 0.0

    def batches(self, chains: Sequence[Chain], rng: np.random.Generator) -> list[Rows]:
        examples = [Example.of(chain, self.tasks, self.teacher_share) for chain in chains]
        for transform in self.transforms:
            examples = transform(examples, rng)
        return self.cut(examples, self.size, rng)


@dataclass(frozen=True)
class Noise:
    """A transform. `Recipe` explains its rates."""

    tasks: Sequence[Task]
    profile_dropout: float = 0.0
    profile_noise: float = 0.0
    residue_dropout: float = 0.0

    def __call__(self, examples: list[Example], rng: np.random.Generator) -> list[Example]:
        return [self._trimmed(self._noisy(example, rng), rng) for example in examples]

    def _noisy(self, example: Example, rng: np.random.Generator) -> Example:
        residues, profile = example.features
        if rng.random() < self.profile_dropout:
            profile = BLOSUM62[residues]
        elif example.has_profile and self.profile_noise:
            # Profiles from other databases and search depths differ in contrast as well as detail.
            contrast = np.exp(rng.normal(0, 0.1 * self.profile_noise))
            deviation = rng.uniform(0, self.profile_noise)
            noise = deviation * rng.standard_normal(profile.shape, np.float32)
            profile = (profile * contrast + noise).astype(np.float32)
        residues = np.where(rng.random(len(residues)) < self.residue_dropout, UNKNOWN, residues)
        return example._replace(features=Features(residues, profile))

    def _trimmed(self, example: Example, rng: np.random.Generator) -> Example:
        """Some sets hold whole chains and others only the resolved part, so show both ends."""
        marks = [example.targets[task.name] for task in self.tasks if task.marks_resolved_residues]
        resolved = np.flatnonzero(is_known(marks[0]) if marks else [])
        if not len(resolved) or rng.random() >= 0.5:
            return example
        kept = slice(resolved[0], resolved[-1] + 1)
        return example._replace(
            features=Features(*(array[kept] for array in example.features)),
            targets={task: targets[kept] for task, targets in example.targets.items()},
        )
