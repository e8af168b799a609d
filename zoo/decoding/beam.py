"""Beam search over a network that reads its own earlier labels."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

DEFAULT_BEAM = 8
_NO_LABEL = -1

Step = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""(parents, residues, profile, labels) to log-probabilities, one row a hypothesis.

A step keeps state: row i continues row `parents[i]` of the call before. Before the first call
there is one row, whose content is flushed out by the padding.
"""


class Decoded(NamedTuple):
    labels: np.ndarray
    """(L,) class indices."""
    log_probabilities: np.ndarray
    """(L, classes), each row given the labels before it."""


def beam_search(
    step: Step, proteins: Sequence[tuple[np.ndarray, np.ndarray]], margin: int, width: int, pad: int
) -> list[Decoded]:
    """The best labelling that a beam finds for each protein, stepping all of them together.

    Args:
        step: The network, or the mean of an ensemble's.
        proteins: The residues' ids and the profile of each.
        margin: The positions that the network needs on each side of a protein.
        width: How many labellings are kept at each step.
        pad: The id that fills the margins.
    """
    lengths = np.array([len(residues) for residues, _ in proteins])
    order = np.argsort(-lengths, kind="stable")  # The unfinished proteins are always a prefix.
    lengths = lengths[order]
    starts = np.cumsum(lengths + margin) - lengths
    residues = _between_margins([proteins[index][0] for index in order], margin, pad)
    profile = _between_margins([proteins[index][1] for index in order], margin, 0)

    count = len(proteins)
    rows = np.zeros(count, np.int32)
    labels = np.full(count, _NO_LABEL, np.int32)
    for column in range(margin):  # All proteins start with the same padding.
        step(rows[:1], residues[[column]], profile[[column]], labels[:1])
    for offset in range(margin):
        columns = starts + offset
        step(rows, residues[columns], profile[columns], labels)
        rows = np.arange(count, dtype=np.int32)

    # From here on the arrays are (protein, hypothesis), with the hypotheses best first.
    rows, labels, scores = rows[:, None], labels[:, None], np.zeros((count, 1))
    context = 2 * margin + 1
    agreement = np.full((count, 1, 1), context)  # How many of their last labels two share.
    trail = []
    for position in range(lengths[0]):
        count = int(np.count_nonzero(lengths > position))
        protein = np.arange(count)[:, None]

        # Hypotheses with one context have one distribution, so only the first of them is run.
        twin = (agreement[:count] >= context).argmax(axis=2)
        run = np.nonzero(twin == np.arange(twin.shape[1]))
        columns = starts[run[0]] + position + margin
        outputs = step(rows[run], residues[columns], profile[columns], labels[run])
        row_of = np.empty(twin.shape, np.int32)
        row_of[run] = np.arange(len(outputs))
        row_of = row_of[protein, twin]

        candidates = (scores[:count, :, None] + outputs[row_of]).reshape(count, -1)
        best = np.argsort(-candidates, axis=1, kind="stable")[:, :width]
        parents, labels = np.divmod(best.astype(np.int32), outputs.shape[1])
        rows, scores = row_of[protein, parents], candidates[protein, best]
        inherited = agreement[protein[:, :, None], parents[:, :, None], parents[:, None, :]]
        agreement = np.where(labels[:, :, None] == labels[:, None, :], inherited + 1, 0)
        trail.append((parents, labels, rows, outputs))

    path = np.empty(len(residues), np.int32)
    path_outputs = np.empty((len(residues), outputs.shape[1]), np.float32)
    winners = np.zeros(len(proteins), np.int32)
    for position, (parents, labels, rows, outputs) in reversed(list(enumerate(trail))):
        count = len(parents)
        winner = np.arange(count), winners[:count]
        path[starts[:count] + position] = labels[winner]
        path_outputs[starts[:count] + position] = outputs[rows[winner]]
        winners[:count] = parents[winner]
    spans = [slice(starts[rank], starts[rank] + lengths[rank]) for rank in np.argsort(order)]
    return [Decoded(path[span], path_outputs[span]) for span in spans]


def _between_margins(arrays: Sequence[np.ndarray], margin: int, fill: int) -> np.ndarray:
    gap = np.full((margin, *arrays[0].shape[1:]), fill, arrays[0].dtype)
    return np.concatenate([gap, *(part for array in arrays for part in (array, gap))])
