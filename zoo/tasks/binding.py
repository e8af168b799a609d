"""The residues that bind DNA or another protein."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from zoo.core.features import NO_LABEL
from zoo.tasks.base import Column, Rule
from zoo.tasks.letters import Label, LetterTask
from zoo.tasks.metrics import FEWEST_CHAINS

if TYPE_CHECKING:
    from zoo.tasks.rule_search import RuleSearch


class InterfaceTask(LetterTask, frozen=True, kw_only=True, tag="interface"):
    """More of a small chain is interface, and no network sees a chain's size."""

    def fit_rule(self, search: "RuleSearch") -> Rule:
        from sklearn.linear_model import LogisticRegression

        scores, log_length = search.batch.scores[self.name], search.batch.log_length()
        known, slope = search.truth != NO_LABEL, 0.0
        if len(search.validation) >= FEWEST_CHAINS and {0, 1} <= set(search.truth):
            features = np.stack([scores[0] - scores[1], log_length], axis=1)
            fitted = LogisticRegression().fit(features[known], search.truth[known] == 0)
            trust, raw_slope = fitted.coef_[0]
            slope = round(float(raw_slope / max(trust, 0.25)), 3)
        scores[0] += np.float32(slope) * log_length
        return replace(super().fit_rule(search), length_slope=slope)


DNA_BINDING = LetterTask(
    name="dna_binding",
    subject="nucleic_acid_binding",
    labels=(Label("B", "binds DNA", "#cc79a7", "polypeptide_DNA_contact"), Label(".", "none")),
    rare="B",
    synonyms=("10", "B."),
    summary=(Column("dna_binding", "share", "B"),),
    summary_rank=50,
)
PROTEIN_BINDING = InterfaceTask(
    name="protein_binding",
    subject="interfaces",
    labels=(Label("B", "binds protein", "#e69f00", "protein_protein_contact"), Label(".", "none")),
    rare="B",
    synonyms=("10", "B."),
    summary=(Column("protein_binding", "share", "B"),),
    summary_rank=60,
)
