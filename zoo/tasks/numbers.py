"""The kinds of task that give each residue a number."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from zoo.core.chain import Chain
from zoo.tasks.base import Scores, Task
from zoo.tasks.metrics import bootstrap, pooled_pearson

if TYPE_CHECKING:
    from zoo.tasks.prediction import Prediction


class NumberTask(Task, frozen=True, kw_only=True, tag="number"):
    """A number from `low` to `high`, which the network gives on a scale from -1 to 1."""

    low: float = 0.0
    high: float = 1.0
    colour: str = "#0072b2"

    @property
    def width(self) -> int:
        return 1

    def share_of_range(self, values: np.ndarray) -> np.ndarray:
        return (values - self.low) / (self.high - self.low)

    def truth(self, chain: Chain) -> np.ndarray:
        return np.asarray(chain.labels.get(self.name, np.full(len(chain), np.nan)), np.float32)

    def targets(self, chain: Chain) -> np.ndarray:
        return 2 * self.share_of_range(self.truth(chain))[:, None] - 1

    def errors(self, truth: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.abs(values - truth)

    def evaluate(self, chains: Sequence[Chain], predictions: Sequence["Prediction"]) -> Scores:
        pairs = []
        for chain, prediction in zip(chains, predictions, strict=True):
            truth = self.truth(chain).astype(float)
            pairs.append((truth[~np.isnan(truth)], prediction.values[self.name][~np.isnan(truth)]))
        sums = np.array([(self.errors(*pair).sum(), len(pair[0])) for pair in pairs])
        mean_error = bootstrap(lambda draws: np.divide(*(draws @ sums)), len(chains), digits=3)
        scores = {"chains": len(chains), "residues": int(sums[:, 1].sum())}
        return scores | {"mean_error": mean_error} | self._own_metrics(pairs)

    def _own_metrics(self, pairs: Sequence[tuple[np.ndarray, np.ndarray]]) -> Scores:
        return {"pearson": pooled_pearson(pairs)}


class AngleTask(NumberTask, frozen=True, kw_only=True, tag="angle"):
    """Degrees. The network gives the sine and cosine, so that 179 and -179 average to 180."""

    low: float = -180.0
    high: float = 180.0

    @property
    def width(self) -> int:
        return 2

    def targets(self, chain: Chain) -> np.ndarray:
        radians = np.radians(self.truth(chain))
        return np.stack([np.sin(radians), np.cos(radians)], axis=1)

    def errors(self, truth: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.abs((values - truth + 180) % 360 - 180)

    def loss(self, ops: Any, targets: Any, outputs: Any) -> Any:
        """The distance, not its square: between helix and strand, the mean angle is neither's."""
        return ops.sqrt(super().loss(ops, targets, outputs) + 0.01)

    def _own_metrics(self, pairs: Sequence[tuple[np.ndarray, np.ndarray]]) -> Scores:
        return {}  # A correlation would depend on where the circle is cut.


def of_numbers(tasks: Iterable[Task]) -> list[NumberTask]:
    return [task for task in tasks if isinstance(task, NumberTask)]
