"""Matching predicted segments to true ones."""

import re
from typing import NamedTuple

from zoo.tasks import UNLABELLED

_LEAST_OVERLAP = 5
"""Qi et al.'s criterion for a membrane segment."""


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
