"""What a task says about a whole protein: values for a summary, and phrases for a reader."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from zoo.tasks.prediction import Prediction

Value = str | int | float | None
Span = tuple[int, int]
"""1-based and inclusive."""
LISTED_SPANS = 8


class Fact(NamedTuple):
    """A column of the summary that a kind of task works out itself."""

    name: str
    measure: Callable[[Prediction], Value]


def spans_of(letters: str, labels: str) -> list[Span]:
    """Each stretch of `labels` that holds only these letters."""
    return [(run.start() + 1, run.end()) for run in re.finditer(f"[{re.escape(letters)}]+", labels)]


def list_spans(spans: Sequence[Span]) -> str:
    """As in `3, 10-14`. A long list is cut short."""
    texts = [str(start) if start == end else f"{start}-{end}" for start, end in spans]
    rest = len(texts) - LISTED_SPANS
    return ", ".join(texts[:LISTED_SPANS]) + (f" and {rest} more" if rest > 0 else "")
