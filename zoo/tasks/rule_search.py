"""The tools with which a task fits its rule: thresholds, Viterbi weights and temperatures."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import cast

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from zoo.core.chain import UNLABELLED, Chain
from zoo.core.features import NO_LABEL, Arrays
from zoo.decoding.batch import Batch
from zoo.decoding.letters import LetterDecoder
from zoo.decoding.rule import Rule
from zoo.decoding.viterbi import learn_grammar
from zoo.tasks.letters import LetterTask
from zoo.tasks.metrics import FEWEST_CHAINS, confusion, matthews, share_correct

Quality = Callable[[np.ndarray], float]
"""How good the chosen columns of all validation chains are."""

_FALSE_CALLS = 0.013
"""The most residues that a rule may call in proteins that have no such feature."""
_THRESHOLDS = sorted((eighths / 8 for eighths in range(-48, 33)), key=abs)
"""Of equally good ones the first is taken, and the outermost would be at the edge of failing."""
_LEAST_GAIN = {"accuracy": 0.001, "mcc": 0.01}
"""What Viterbi decoding must add to be worth its time, where it is optional."""


@dataclass
class RuleSearch:
    task: LetterTask
    training: Sequence[Chain]
    validation: Sequence[Chain]
    batch: Batch
    """The network's scores for the validation chains."""
    earlier: Arrays
    """The columns chosen for the tasks that are decoded first."""
    may_smooth: bool
    """Whether to try decoders that are optional."""

    @cached_property
    def truth(self) -> np.ndarray:
        return self.task.true_columns(self.validation)

    @property
    def training_labels(self) -> list[str]:
        return [self.task.truth(chain) for chain in self.training if self.task.is_in(chain)]

    @property
    def decoder(self) -> LetterDecoder:
        return cast(LetterDecoder, self.task.decoder)

    def choose(self, rule: Rule) -> np.ndarray:
        return self.decoder.choose(self.batch, rule, self.earlier)

    def best(self, rules: Iterable[Rule], quality: Quality) -> Rule:
        return max(rules, key=lambda rule: quality(self.choose(rule)))

    def climb(
        self, start: Rule, groups: Sequence[str], quality: Quality, prior: np.ndarray | int = 0
    ) -> Rule:
        """Change the weight, and the bias of each group of letters, for as long as that helps."""

        def rule_at(point: tuple[float, ...]) -> Rule:
            weight = start.weight * 2 ** point[0]
            bias = np.array(start.bias or [0.0] * self.task.width) + prior / weight
            for group, shift in zip(groups, point[1:], strict=True):
                bias[self.task.encode(group)] += shift
            return replace(start, bias=bias.round(3).tolist(), weight=round(weight, 3))

        return rule_at(climb(lambda point: quality(self.choose(rule_at(point))), 1 + len(groups)))

    def best_threshold(self, rule: Rule, quality: Quality) -> Rule:
        return self.best((replace(rule, bias=[bias, 0.0]) for bias in _THRESHOLDS), quality)

    def threshold_or_viterbi(self) -> Rule:
        """The best threshold for a rare label, and Viterbi decoding if that is clearly better."""
        letters, rare, plain = self.task.letters, self.task.rare, Rule()
        if rare:
            plain = self.best_threshold(plain, self.quality)
        if not self.may_smooth:
            return plain
        # Every pair of letters once, so that any labelling stays possible.
        pieces = [first + second for first in letters for second in letters]
        pieces += [
            piece for text in self.training_labels for piece in text.split(UNLABELLED) if piece
        ]
        # The moves already hold the class frequencies, which the network's scores would repeat.
        counts = np.array([sum(piece.count(letter) for piece in pieces) for letter in letters])
        start = Rule(plain.bias, [learn_grammar(pieces)], weight=4.0)
        prior = -np.log(counts / counts.max())
        smooth = self.climb(start, [rare] if rare else [], self.quality, prior)
        gain = self.quality(self.choose(smooth)) - self.quality(self.choose(plain))
        return smooth if gain > _LEAST_GAIN["mcc" if rare else "accuracy"] else plain

    def quality(self, labels: np.ndarray) -> float:
        """Accuracy or, for rare labels, MCC less a steep penalty for too many calls."""
        if not self.task.rare:
            return share_correct(self.truth, labels)
        known, rare_columns = self.truth != NO_LABEL, len(self.task.rare)
        truth, called = self.truth < rare_columns, labels < rare_columns
        if self._in_negative_chains.any():
            excess = called[self._in_negative_chains].mean() - _FALSE_CALLS
        else:  # A weak head's MCC is flat, and its top may call most of a protein.
            excess = called[known].mean() - 2 * truth[known].mean()
        return matthews(confusion(truth[known], called[known])) - 100 * max(0.0, excess)

    @cached_property
    def lacks_findings(self) -> np.ndarray:
        """For each validation chain, whether all of its residues are known to be background."""
        return np.array(
            [not self.task.truth(c).strip(self.task.letters[-1]) for c in self.validation]
        )

    @cached_property
    def _in_negative_chains(self) -> np.ndarray:
        are_enough = self.lacks_findings.sum() >= FEWEST_CHAINS
        return self.lacks_findings.repeat(self.batch.lengths) & are_enough

    def calibration(
        self, scores: np.ndarray, labels: np.ndarray, truth: np.ndarray
    ) -> tuple[float, list[list[float]]]:
        """The temperature and offsets under which the true labels are likeliest.

        Rare classes are drawn too often in training, so they get an offset. A grammar knows what
        the network does not, so there the offsets depend on its choice.
        """
        known, classes = truth != NO_LABEL, self.task.width
        scores, labels = scores[:, known].astype(float), labels[known]
        is_true = np.arange(classes)[:, None] == truth[known]
        rows = 0 if not self.task.rare else classes if classes > 2 else 1
        row_of = np.eye(classes)[labels] if rows > 1 else np.ones((len(labels), rows))

        def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
            sharpness, offsets = values[0], values[1:].reshape(rows, classes)
            fitted = log_softmax(sharpness * scores + offsets.T @ row_of.T, axis=0)
            errors = np.exp(fitted) - is_true
            loss = -fitted[is_true].sum() + (offsets**2).sum() / 2
            gradient = np.append((errors * scores).sum(), (errors @ row_of).T + offsets)
            return loss / len(labels), gradient / len(labels)

        bounds = [(0.1, 4)] + [(None, None)] * (rows * classes)
        start, options = np.eye(len(bounds))[0], {"maxiter": 60, "gtol": 1e-6}
        best = minimize(loss_and_gradient, start, jac=True, bounds=bounds, options=options).x
        offsets = np.resize(best[1:].round(3), (classes, classes)).tolist() if rows else []
        return round(float(1 / best[0]), 3), offsets


def climb(quality: Callable[[tuple[float, ...]], float], dimensions: int) -> tuple[float, ...]:
    """A coordinate search from zero, in ever smaller steps."""
    quality, point = cache(quality), (0.0,) * dimensions
    for step in (1.0, 0.5, 0.25):
        for axis in range(dimensions):
            for move in (step, -step):
                while True:
                    moved = (*point[:axis], point[axis] + move, *point[axis + 1 :])
                    if abs(moved[axis]) > 4 or quality(moved) <= quality(point):
                        break
                    point = moved
    return point
