"""What every kind of task declares and does."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from msgspec import Struct, to_builtins

from zoo.core.chain import Chain
from zoo.decoding.batch import Decoder
from zoo.decoding.kinds import decoder_for
from zoo.decoding.rule import Rule
from zoo.tasks.findings import Fact

if TYPE_CHECKING:
    from zoo.tasks.prediction import Prediction
    from zoo.tasks.rule_search import RuleSearch

Scores = dict[str, Any]
"""Metrics by name."""


class Column(Struct, frozen=True):
    """A column of the summary.

    It is the `share` of residues with the letter `pattern`, the `count` of the matches of that
    regular expression, the `end` of a match at the first residue, or the `mean` of numbers.
    """

    name: str
    measure: Literal["share", "count", "end", "mean"]
    pattern: str = ""


class Task(Struct, frozen=True, kw_only=True, tag_field="kind", dict=True, cache_hash=True):
    """A property of each residue. A subclass is a kind of task, and an instance declares one.

    A model's manifest stores every field, so the model never depends on today's table of tasks.
    Each kind picks its network outputs so that a weighted mean combines them rightly, which is
    how both the members of an ensemble and overlapping windows are joined.
    """

    name: str
    subject: str = ""
    """Tasks of one subject share their data and test sets. A user's own task has none."""
    summary: tuple[Column, ...] = ()
    summary_rank: int = 100
    """The summary has the columns of lower ranks first."""

    activation: ClassVar[str] = "linear"
    marks_regions: ClassVar[bool] = False
    """Whether its findings are long stretches, which are best shown under the sequence."""
    marks_resolved_residues: ClassVar[bool] = False
    """Whether a residue has a label exactly where a structure shows it."""
    reach: ClassVar[int | None] = None
    """If set, only so many residues at the start of a chain are needed for training."""

    @cached_property
    def decoder(self) -> Decoder:
        """It knows the task only as a manifest declares it, so it also works without zoo."""
        return decoder_for(to_builtins(self))

    @property
    def is_reported(self) -> bool:
        """False for an output that only training or another task's decoder reads."""
        return self.decoder.is_reported

    @property
    def width(self) -> int:
        """The number of network outputs for each residue."""
        raise NotImplementedError

    @property
    def is_rare(self) -> bool:
        """Whether it marks a finding that most residues and many chains lack."""
        return False

    @property
    def implied(self) -> tuple["Task", ...]:
        """The tasks whose results follow from this one's."""
        return ()

    @property
    def facts(self) -> tuple[Fact, ...]:
        """Its kind's columns of the summary, which follow those that tasks declare."""
        return ()

    def describe(self, prediction: "Prediction") -> list[str]:
        """A phrase for each sort of finding that the protein has."""
        return []

    def truth(self, chain: Chain) -> Any:
        """The chain's `Truth` for this task, which is unknown throughout if it has none."""
        raise NotImplementedError

    def is_in(self, chain: Chain) -> bool:
        """Whether the truth of any residue is known."""
        return not np.isnan(self.truth(chain)).all()

    def findings_in(self, chain: Chain) -> str:
        """The rare labels that the chain has, by which the samplers balance their draws."""
        return ""

    def targets(self, chain: Chain) -> np.ndarray:
        """What the network should learn: (L, width) float32, with NaN where that is unknown."""
        raise NotImplementedError

    def lesson(self, outputs: np.ndarray, prediction: "Prediction") -> np.ndarray:
        """What a teacher with these outputs and that prediction passes on, shaped like targets."""
        return outputs

    def mixed(self, targets: np.ndarray, lesson: np.ndarray, share: float) -> np.ndarray:
        """The targets with that share of a teacher's lesson, and all of it where none is known."""
        lesson = lesson.astype(np.float32)
        return np.where(np.isnan(targets), lesson, (1 - share) * targets + share * lesson)

    def loss(self, ops: Any, targets: Any, outputs: Any) -> Any:
        """The loss at each position. `ops` is NumPy or `keras.ops`, and `targets` has no NaN."""
        return ops.sum(ops.square(outputs - targets), axis=-1)

    def best_constant(self, targets: np.ndarray) -> np.ndarray:
        """The output that has the least loss on `targets` without seeing any input."""
        return targets.mean(axis=0)

    def explained(self, targets: np.ndarray, outputs: np.ndarray) -> float:
        """The percentage of the best constant's loss that `outputs` save."""
        baseline = self.loss(np, targets, self.best_constant(targets)).sum()
        return 100 * float(1 - self.loss(np, targets, outputs).sum() / max(baseline, 1e-9))

    def validation_score(self, targets: np.ndarray, outputs: np.ndarray) -> float:
        """What picks the best epoch when this is the only task. Higher is better."""
        return self.explained(targets, outputs)

    def can_fit_rule_on(self, chain: Chain) -> bool:
        return self.is_in(chain)

    def fit_rule(self, search: "RuleSearch") -> Rule:
        return Rule()

    def evaluate(self, chains: Sequence[Chain], predictions: Sequence["Prediction"]) -> Scores:
        """The task's metrics, for chains that all have some truth for it."""
        raise NotImplementedError
