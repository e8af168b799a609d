"""Residue accuracy, segment overlap and calibration. Residues labelled `?` never count."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from zoo.prediction import runs
from zoo.tasks import UNLABELLED

Ratio = tuple[float, float]
"""One chain's share of a score: (numerator, denominator)."""


class Score(NamedTuple):
    """A percentage and its 95% bootstrap interval over chains."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.1f} ({self.low:.1f} to {self.high:.1f})"


def pooled(ratios: Sequence[Ratio], resamples: int = 2000) -> Score:
    parts, rng = np.array(ratios, float), np.random.default_rng(0)
    parts = parts[parts[:, 1] > 0]
    totals = [parts.sum(axis=0)]
    totals += [rng.choice(parts, len(parts)).sum(axis=0) for _ in range(resamples)]
    value, *resampled = (100 * numerator / denominator for numerator, denominator in totals)
    return Score(*(round(float(x), 2) for x in (value, *np.percentile(resampled, [2.5, 97.5]))))


def correct_residues(truth: str, predicted: str) -> Ratio:
    hits = sum(a == b for a, b in zip(truth, predicted, strict=True))
    return hits, len(truth) - truth.count(UNLABELLED)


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
