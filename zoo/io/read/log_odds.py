"""A profile on PSI-BLAST's scale from aligned sequences (Altschul et al. 1997)."""

from collections.abc import Sequence

import numpy as np

from zoo.core.blosum import BLOSUM62
from zoo.core.features import UNKNOWN, tokenise

# Robinson & Robinson's frequencies, in AMINO_ACIDS order, and BLOSUM62's scale under them.
# fmt: off
_BACKGROUND = np.array([
    0.07805, 0.05129, 0.04487, 0.05364, 0.01925, 0.04264, 0.06295, 0.07377, 0.02199, 0.05142,
    0.09019, 0.05744, 0.02243, 0.03856, 0.05203, 0.07120, 0.05841, 0.01330, 0.03216, 0.06441,
])
# fmt: on
_LAMBDA = 0.3176
_PSEUDOCOUNTS = 15.0
"""The weight of BLOSUM62 that comes closest to `psiblast -in_msa` on real alignments."""


def log_odds(rows: Sequence[str]) -> np.ndarray:
    """(L, 20) scores from rows of length L, the query first."""
    columns = np.stack([tokenise(row).astype(np.uint8) for row in rows], axis=1)
    present = columns != UNKNOWN

    def counts(weights: np.ndarray | None) -> np.ndarray:
        return np.array([np.bincount(c, weights, UNKNOWN + 1)[:UNKNOWN] for c in columns])

    # Henikoff weights: each kind of residue in a column shares out an equal vote.
    raw = counts(None)
    kinds = np.count_nonzero(raw, axis=1)
    votes = np.pad(1 / np.maximum(raw * kinds[:, None], 1), [(0, 0), (0, 1)])
    weights = sum(vote[column] for vote, column in zip(votes, columns, strict=True))
    weighted = counts(weights / np.maximum(present.sum(axis=0), 1))
    observed = weighted / np.maximum(weighted.sum(axis=1, keepdims=True), 1e-300)

    # The evidence in a column is the diversity of the alignment, less where few rows reach.
    depth = raw.sum(axis=1)
    aligned = depth > 1
    diversity = kinds[aligned].mean() if aligned.any() else 1.0
    evidence = (np.minimum(diversity, np.maximum(depth, 1)) - 1)[:, None]
    scores = with_pseudocounts(observed, evidence)
    scores[depth == 0] = BLOSUM62[UNKNOWN]
    return scores


def with_pseudocounts(observed: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """Scores from (L, 20) frequencies, which count as much as (L, 1) independent sequences."""
    expected_ratio = observed @ np.exp(_LAMBDA * BLOSUM62[:UNKNOWN])
    ratio = (evidence * observed / _BACKGROUND + _PSEUDOCOUNTS * expected_ratio) / (
        evidence + _PSEUDOCOUNTS
    )
    return np.rint(np.log(np.maximum(ratio, 1e-9)) / _LAMBDA).astype(np.float32)
