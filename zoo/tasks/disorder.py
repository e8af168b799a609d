"""Residues without a fixed structure, as in CAID's Disorder-PDB."""

from typing import TYPE_CHECKING

import numpy as np

from zoo.tasks.base import Column, Rule
from zoo.tasks.letters import Label, LetterTask

if TYPE_CHECKING:
    from zoo.tasks.labelling import Batch


class RegionTask(LetterTask, frozen=True, kw_only=True, tag="regions"):
    """A property of whole stretches, which the network alone would give as scattered residues."""

    half_window: int
    """Log-odds are averaged over so many residues on each side, the nearer ones weighing more."""

    def scores_in(self, batch: "Batch", rule: Rule) -> np.ndarray:
        log_odds = np.subtract(*batch.scores[self.name])
        proteins = np.split(log_odds, np.cumsum(batch.lengths)[:-1])
        smooth = np.concatenate([self._averaged(own) for own in proteins], dtype=np.float32)
        return np.stack([smooth, np.zeros_like(smooth)])

    def _averaged(self, values: np.ndarray) -> np.ndarray:
        weights = np.bartlett(2 * self.half_window + 3)[1:-1]
        means = np.convolve(values, weights) / np.convolve(np.ones_like(values), weights)
        return means[self.half_window : self.half_window + len(values)]


DISORDER = RegionTask(
    name="disorder",
    subject="disorder",
    labels=(
        Label("D", "disordered", "#b8860b", "intrinsically_unstructured_polypeptide_region"),
        Label(".", "ordered"),
    ),
    rare="D",
    synonyms=("10-", "D.?"),
    summary=(Column("disorder", "share", "D"),),
    summary_rank=110,
    has_last_columns=True,
    half_window=10,
)
