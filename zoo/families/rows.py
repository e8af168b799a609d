"""Training examples, and cutting them into rows and batches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from zoo.core.chain import Chain
from zoo.core.features import Arrays, Features, Packing, encode
from zoo.tasks.base import Task
from zoo.tasks.profile import PROFILE

Rows = tuple[Arrays, Arrays]
"""Inputs by name, and targets by task."""


class Example(NamedTuple):
    features: Features
    targets: Arrays
    """(L, width) for each task, with NaN where nothing is known."""
    has_profile: bool
    context: np.ndarray | None = None
    """The labels that a conditioned network is shown, if they are not the true ones."""
    predicted_profile: np.ndarray | None = None
    """A teacher's, on the scale of its output."""

    @classmethod
    def of(cls, chain: Chain, tasks: Sequence[Task], teacher_share: float = 0.0) -> "Example":
        targets = {task.name: task.targets(chain) for task in tasks}
        for task in tasks:
            if (lesson := chain.lessons.get(task.name)) is not None:
                targets[task.name] = task.mixed(targets[task.name], lesson, teacher_share)
        has_profile, predicted = chain.protein.profile is not None, chain.lessons.get(PROFILE.name)
        return cls(encode(chain.protein), targets, has_profile, predicted_profile=predicted)


def is_known(targets: np.ndarray) -> np.ndarray:
    return ~np.isnan(targets[..., 0])


class RowCutter:
    """Chains packed end to end and cut into rows, whose margins overlap their neighbours."""

    def __init__(self, lengths: Sequence[int], margin: int, gap: int, row_length: int) -> None:
        self.packing, self._margin = Packing(lengths, margin, gap), margin
        self._row_length, self._core = row_length, slice(margin, margin + row_length)
        rows = -(-(self.packing.length - 2 * margin) // row_length)
        self._positions = row_length * np.arange(rows)[:, None] + np.arange(row_length + 2 * margin)

    def cut(self, packed: np.ndarray, fill: float) -> np.ndarray:
        tail = [(0, self._row_length)] + [(0, 0)] * (packed.ndim - 1)
        return np.pad(packed, tail, constant_values=fill)[self._positions]

    def inputs(self, chains: Sequence[np.ndarray], fill: float) -> np.ndarray:
        return self.cut(self.packing.join(chains, fill), fill)

    def targets(self, chains: Sequence[np.ndarray]) -> np.ndarray:
        return self.inputs(chains, np.nan)[:, self._core]

    def split(self, rows: np.ndarray) -> list[np.ndarray]:
        """The reverse of `inputs`."""
        packed = np.concatenate(rows[:, self._core])
        return [packed[s.start - self._margin : s.stop - self._margin] for s in self.packing.spans]


def batches_of(rows: Rows, order: np.ndarray, size: int) -> list[Rows]:
    """Whole batches only, or one of fewer rows if that is all there is."""
    inputs, targets = rows
    parts = [order[start : start + size] for start in range(0, max(1, len(order) - size + 1), size)]
    return [
        ({k: x[part] for k, x in inputs.items()}, {k: y[part] for k, y in targets.items()})
        for part in parts
    ]
