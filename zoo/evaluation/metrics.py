"""Accuracy, segment overlap, MCC and calibration. Residues labelled `?` never count."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from zoo.features import NO_LABEL
from zoo.prediction import runs
from zoo.tasks import UNLABELLED

_ANY_REGISTER = str.maketrans("bcdefg", "a" * 6)
Ratio = tuple[float, float]
"""One chain's share of a score: (numerator, denominator)."""


class Score(NamedTuple):
    """A value and its 95% bootstrap interval over chains."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:g} ({self.low:g} to {self.high:g})"


def bootstrap(
    statistic: Callable[[np.ndarray], float], chains: int, digits: int, resamples: int = 2000
) -> Score:
    """`statistic` is given how many times each chain counts."""
    draws = np.random.default_rng(0).multinomial(chains, np.full(chains, 1 / chains), resamples)
    interval = np.percentile([statistic(row) for row in draws], [2.5, 97.5])
    return Score(*(round(float(x), digits) for x in (statistic(np.ones(chains)), *interval)))


def pooled(ratios: Sequence[Ratio]) -> Score | None:
    """A percentage, unless there is nothing to count."""
    parts = np.array([ratio for ratio in ratios if ratio[1]], float)
    if not len(parts):
        return None
    return bootstrap(lambda draws: 100 * np.divide(*(draws @ parts)), len(parts), digits=2)


def confusion(truth: np.ndarray, called: np.ndarray) -> np.ndarray:
    """True negatives, false positives, false negatives and true positives."""
    return np.bincount(2 * truth + called, minlength=4)


def matthews(counts: np.ndarray) -> float:
    """From a confusion, which unlike labels can be summed over chains."""
    tn, fp, fn, tp = counts.astype(float)
    return (tp * tn - fp * fn) / max(np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)), 1)


def correct_residues(truth: str, predicted: str) -> Ratio:
    hits = sum(a == b for a, b in zip(truth, predicted, strict=True))
    return hits, len(truth) - truth.count(UNLABELLED)


def correct_in_any_register(truth: str, predicted: str) -> Ratio:
    return correct_residues(truth.translate(_ANY_REGISTER), predicted.translate(_ANY_REGISTER))


def share_correct(truth: np.ndarray, labels: np.ndarray) -> float:
    """For class indices."""
    return float(np.mean((truth == labels)[truth != NO_LABEL]))


def segment_overlap(truth: str, predicted: str) -> Ratio:
    """SOV as Zemla et al. redefined it in 1999."""
    masked = "".join(a if a == UNLABELLED else b for a, b in zip(truth, predicted, strict=True))
    guesses = runs(masked)
    score, normaliser = 0.0, 0
    for label, start, end in runs(truth):
        length = end - start + 1
        partners = [g for g in guesses if g.label == label and g.start <= end and g.end >= start]
        normaliser += length * max(1, len(partners))
        for guess in partners:
            shared = min(end, guess.end) - max(start, guess.start) + 1
            extent = max(end, guess.end) - min(start, guess.start) + 1
            allowance = min(
                extent - shared, shared, length // 2, (guess.end - guess.start + 1) // 2
            )
            score += length * (shared + allowance) / extent
    return score, normaliser


def calibration_error(confidence: np.ndarray, correct: np.ndarray, bins: int = 10) -> float:
    """The mean gap between confidence and accuracy, over bins of equal width."""
    bin_of = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(bin_of, confidence - correct)).sum() / len(confidence))
