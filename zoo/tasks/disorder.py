"""Residues without a fixed structure, as in CAID's Disorder-PDB."""

from typing import TYPE_CHECKING

import numpy as np

from zoo.tasks.base import Column, Rule
from zoo.tasks.letters import Label, LetterTask, of_letters
from zoo.tasks.membrane import TOPOLOGY

if TYPE_CHECKING:
    from zoo.tasks.labelling import Batch, Results


class RegionTask(LetterTask, frozen=True, kw_only=True, tag="regions"):
    """A property of whole stretches, which the network alone would give as scattered residues."""

    half_window: int
    """Log-odds are averaged over so many residues on each side, the nearer ones weighing more."""
    not_in: tuple[str, str] = ("", "")
    """A task that is decoded earlier, and those of its letters that rule a finding out."""

    def decode(self, batch: "Batch", rule: Rule, results: "Results") -> None:
        super().decode(batch, rule, results)
        name, letters = self.not_in
        if name in results.labels:
            (other,) = of_letters([batch.tasks[name]])
            columns = other.encode(letters)
            results.labels[self.name][np.isin(results.labels[name], columns)] = 1
            elsewhere = 1 - results.probabilities[name][columns].sum(axis=0)
            found = results.probabilities[self.name][0] * elsewhere.clip(0)
            results.probabilities[self.name] = np.stack([found, 1 - found])

    def scores_in(self, batch: "Batch", rule: Rule) -> np.ndarray:
        log_odds = np.subtract(*batch.scores[self.name])
        proteins = np.split(log_odds, batch.starts[1:])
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
    not_in=(TOPOLOGY.name, "MB"),
)
