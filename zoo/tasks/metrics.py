"""Accuracy, segment overlap, MCC and calibration. Residues labelled `?` never count."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from zoo.core.chain import UNLABELLED
from zoo.core.features import NO_LABEL
from zoo.tasks.prediction import runs

FEWEST_CHAINS = 10
"""Fewer chains of a kind are strays, from which nothing is estimated."""
_LEAST_OVERLAP = 5
"""Qi et al.'s criterion for having found a segment."""
Ratio = tuple[float, float]
"""One chain's share of a score: (numerator, denominator)."""
Pairs = Sequence[tuple[str, str]]
"""The true and the predicted labels of each chain."""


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


def pooled_matthews(chains: Sequence[Sequence[np.ndarray]]) -> Score:
    """From each chain's true and predicted columns, of which the first is the finding."""
    counts = np.array(
        [
            confusion(truth[truth != NO_LABEL] == 0, called[truth != NO_LABEL] == 0)
            for truth, called in chains
        ]
    )
    return bootstrap(lambda draws: matthews(draws @ counts), len(chains), digits=3)


def ranking_scores(truth: np.ndarray, scores: Sequence[np.ndarray]) -> dict[str, Score]:
    """From all chains' true columns, and each chain's scores for the first column.

    A score within a chain cannot gain from anything that tells chains apart, such as length.
    """
    from sklearn.metrics import average_precision_score, roc_auc_score

    lengths, joined = [len(own) for own in scores], np.concatenate(scores)
    known = np.flatnonzero(truth != NO_LABEL)
    known = known[np.argsort(-joined[known], kind="stable")]  # Each resample then sorts quickly.
    chain_of = np.arange(len(lengths)).repeat(lengths)[known]
    is_finding, ranked = truth[known] == 0, joined[known]

    def over_all_chains(area: Callable[..., float]) -> Score:
        def statistic(draws: np.ndarray) -> float:
            return area(is_finding, ranked, sample_weight=draws[chain_of])

        return bootstrap(statistic, len(lengths), digits=3, resamples=200)

    areas = {"auprc": over_all_chains(average_precision_score)}
    within = [
        roc_auc_score(own[own != NO_LABEL] == 0, ranks[own != NO_LABEL])
        for own, ranks in zip(np.split(truth, np.cumsum(lengths)[:-1]), scores, strict=True)
        if {0, 1} <= set(own.tolist())
    ]
    if len(within) >= FEWEST_CHAINS:
        areas["auroc"] = over_all_chains(roc_auc_score)
        areas["median_auroc_within_a_chain"] = bootstrap(
            lambda draws: float(np.median(np.repeat(within, draws.astype(int)))), len(within), 3
        )
    return areas


def pooled_pearson(chains: Sequence[tuple[np.ndarray, np.ndarray]]) -> Score:
    """From each chain's true and predicted numbers, which hold no NaN."""
    sums = np.array([[len(x), x.sum(), y.sum(), x @ x, y @ y, x @ y] for x, y in chains], float)

    def correlation(draws: np.ndarray) -> float:
        count, x, y, xx, yy, xy = draws @ sums
        spread = (count * xx - x * x) * (count * yy - y * y)
        return (count * xy - x * y) / np.sqrt(spread) if spread > 0 else 0.0

    return bootstrap(correlation, len(chains), digits=3)


def correct_residues(truth: str, predicted: str) -> Ratio:
    hits = sum(a == b for a, b in zip(truth, predicted, strict=True))
    return hits, len(truth) - truth.count(UNLABELLED)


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


class Matches(NamedTuple):
    found: int
    true: int
    predicted: int


def match_segments(truth: str, predicted: str, pattern: str) -> Matches:
    """Pair segments one to one. A prediction that lies mostly on unlabelled residues is ignored."""
    unmatched = [match.span() for match in re.finditer(pattern, truth)]
    true, found, wrong = len(unmatched), 0, 0
    for start, end in (match.span() for match in re.finditer(pattern, predicted)):
        partners = [s for s in unmatched if min(end, s[1]) - max(start, s[0]) >= _LEAST_OVERLAP]
        if partners:
            unmatched.remove(partners[0])
            found += 1
        elif 2 * truth.count(UNLABELLED, start, end) <= end - start:
            wrong += 1
    return Matches(found, true, found + wrong)


def segment_scores(name: str, pairs: Pairs, pattern: str) -> dict[str, Score | None]:
    matches = [match_segments(*pair, pattern) for pair in pairs]
    return {
        f"{name}_recall": pooled([(m.found, m.true) for m in matches]),
        f"{name}_precision": pooled([(m.found, m.predicted) for m in matches]),
    }
