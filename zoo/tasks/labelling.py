"""From a network's outputs to the fields of predictions, by its tasks' decoders."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from zoo.decoding.batch import Batch, Scored
from zoo.decoding.rule import Rule
from zoo.tasks.base import Task


def split_heads(outputs: Iterable[np.ndarray], heads: Sequence[Task]) -> Iterator[Scored]:
    """Each of `outputs` has the columns of all heads side by side."""
    edges = pairwise(accumulate((head.width for head in heads), initial=0))
    columns = {head.name: slice(*edge) for head, edge in zip(heads, edges, strict=True)}
    for rows in outputs:
        yield Scored({head: rows[:, part] for head, part in columns.items()})


def reported_tasks(heads: Sequence[Task]) -> dict[str, Task]:
    """What a network with these heads predicts, in the order of the outputs' columns."""
    return {t.name: t for head in heads for t in (head, *head.implied) if t.is_reported}


def batch_of(proteins: Sequence[Scored], heads: Sequence[Task]) -> Batch:
    return Batch(proteins, [head.decoder for head in heads])


def label(
    proteins: Sequence[Scored], heads: Sequence[Task], rules: Mapping[str, Rule]
) -> Iterator[dict[str, Any]]:
    """The labels, probabilities, values and tasks of each protein's prediction."""
    tasks = reported_tasks(heads)
    return (fields | {"tasks": tasks} for fields in batch_of(proteins, heads).by_protein(rules))
