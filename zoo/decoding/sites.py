"""The decoder of binding sites."""

import numpy as np

from .batch import Batch, Declaration, Results
from .letters import LetterDecoder
from .rule import Rule

_RULED_OUT = np.float32(30)
"""Taken from the log-odds of a residue that cannot bind."""


class SiteDecoder(LetterDecoder):
    """A site's odds fall as far as the protein as a whole looks like no binder."""

    def __init__(self, task: Declaration) -> None:
        super().__init__(task)
        self._gate_heads = task["gate"]["name"] if task["gate"] else "", task["rival"]
        self._not_in = task["not_in"]

    def decode(self, batch: Batch, rule: Rule, results: Results) -> None:
        if self._not_in in results.labels:
            batch.scores[self.name][0, results.labels[self._not_in] == 0] -= _RULED_OUT
        super().decode(batch, rule, results)

    def scores_in(self, batch: Batch, rule: Rule) -> np.ndarray:
        site, other = batch.scores[self.name]
        if rule.length_slope:
            site = site + np.float32(rule.length_slope) * batch.log_length()
        if rule.gate:
            *weights, intercept = rule.gate
            log_odds = (self.evidence(batch) * weights).sum(axis=1) + intercept
            penalty = rule.gate_weight * np.logaddexp(0, -log_odds).repeat(batch.lengths)
            site = site - penalty.astype(np.float32)
        return np.stack([site, other])

    def evidence(self, batch: Batch) -> np.ndarray:
        """For each protein: its expected count of sites, and each gate head's mean log-odds."""
        sites = np.add.reduceat(np.exp(batch.scores[self.name][0], dtype=float), batch.starts)
        columns = [np.log(sites + 0.01)]
        for head in self._gate_heads:
            if head in batch.scores:
                log_odds = np.subtract(*batch.scores[head], dtype=float)
                columns.append(np.add.reduceat(log_odds, batch.starts) / batch.lengths)
        return np.stack(columns, axis=1)
