"""The residues that bind DNA, RNA, a metal or another protein."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from zoo.core.chain import UNLABELLED, Chain
from zoo.core.features import NO_LABEL
from zoo.decoding.rule import Rule
from zoo.decoding.sites import SiteDecoder
from zoo.tasks.base import Column
from zoo.tasks.findings import LISTED_SPANS, Span, list_spans
from zoo.tasks.letters import Label, LetterTask
from zoo.tasks.membrane import SIGNAL_PEPTIDE
from zoo.tasks.metrics import FEWEST_CHAINS

if TYPE_CHECKING:
    from zoo.tasks.prediction import Prediction
    from zoo.tasks.rule_search import RuleSearch

_FALSE_ALARMS = 0.06
"""The most proteins that a rule may give any call, of those that do not bind."""
_GATE_WEIGHTS = (1.0, 2.0, 4.0)
_LENGTH_EXPONENT = 0.65
"""The odds of interface fall with a power of the length of 0.8. All of that would overcorrect."""


class GateTask(LetterTask, frozen=True, kw_only=True, tag="binding_gate"):
    """Whether the whole protein binds, at each of its residues. It needs no known site to learn."""

    sites: str
    """The name of the task that marks the residues."""

    def truth(self, chain: Chain) -> str:
        if self.name in chain.labels:
            return super().truth(chain)
        sites = str(chain.labels.get(self.sites, UNLABELLED))
        return next((letter for letter in ("B", UNLABELLED) if letter in sites), ".") * len(chain)


class BindingTask(LetterTask, frozen=True, kw_only=True, tag="binding"):
    """A site's odds fall as far as the protein as a whole looks like no binder."""

    gate: GateTask | None = None
    rival: str = ""
    """The gate head of another partner, whose binders have sites that look alike."""
    not_in: str = ""
    """A task of two classes, inside whose findings nothing binds."""

    def _phrase(self, spans: Sequence[Span]) -> str:
        count = sum(end - start + 1 for start, end in spans)
        residues = "1 residue" if count == 1 else f"{count} residues"
        places = f" ({list_spans(spans)})" if len(spans) <= LISTED_SPANS else ""
        return f"{self.labels[0].name} at {residues}{places}"

    def lesson(self, outputs: np.ndarray, prediction: "Prediction") -> np.ndarray:
        """A student should see the gate's effect."""
        return prediction.probabilities[self.name]

    def can_fit_rule_on(self, chain: Chain) -> bool:
        return (self.gate or self).is_in(chain) or self.is_in(chain)

    def _best_rule(self, search: "RuleSearch") -> Rule:
        from sklearn.linear_model import LogisticRegression

        lacks = search.lacks_findings
        if min(lacks.sum(), (~lacks).sum()) < FEWEST_CHAINS:
            return super()._best_rule(search)

        def quality(labels: np.ndarray) -> float:
            false_alarms = np.logical_or.reduceat(labels == 0, search.batch.starts)[lacks].mean()
            return search.quality(labels) - 100 * max(0.0, false_alarms - _FALSE_ALARMS)

        rules = [Rule()]
        if self.gate:
            fitted = LogisticRegression(class_weight="balanced")
            fitted.fit(cast(SiteDecoder, self.decoder).evidence(search.batch), ~lacks)
            gate = np.append(fitted.coef_, fitted.intercept_).round(3).tolist()
            rules = [Rule(gate=gate, gate_weight=weight) for weight in _GATE_WEIGHTS]
        return search.best((search.best_threshold(rule, quality) for rule in rules), quality)


class InterfaceTask(BindingTask, frozen=True, kw_only=True, tag="interface"):
    """More of a short chain is interface, which says nothing of where its sites are."""

    def targets(self, chain: Chain) -> np.ndarray:
        """Sites and other residues are weighted so that a chain's length tells nothing."""
        tilt = (np.clip(len(chain), 40, 800) / 200) ** (_LENGTH_EXPONENT / 2)
        return super().targets(chain) * np.array([tilt, 1 / tilt], np.float32)

    def _best_rule(self, search: "RuleSearch") -> Rule:
        """As many calls as there are sites. The best MCC would call nearly half of each protein."""
        known = search.truth != NO_LABEL
        sites = np.count_nonzero(search.truth == 0)
        return search.best_threshold(
            Rule(), lambda labels: -abs(float(np.count_nonzero(labels[known] == 0) - sites))
        )


def _sites(name: str, title: str, colour: str, term: str) -> dict[str, Any]:
    """The fields that every task of binding sites declares alike."""
    return {
        "name": name,
        "labels": (Label("B", title, colour, term), Label(".", "none")),
        "rare": "B",
        "synonyms": ("10", "B."),
        "summary": (Column(name, "share", "B"),),
        "not_in": SIGNAL_PEPTIDE.name,
    }


BINDS_DNA, BINDS_RNA = (
    GateTask(
        name=f"binds_{acid}",
        subject="nucleic_acid_binding",
        labels=(Label("B", "binder"), Label(".", "none")),
        rare="B",
        sites=f"{acid}_binding",
    )
    for acid in ("dna", "rna")
)
DNA_BINDING = BindingTask(
    **_sites("dna_binding", "binds DNA", "#cc79a7", "polypeptide_DNA_contact"),
    subject="nucleic_acid_binding",
    summary_rank=50,
    gate=BINDS_DNA,
    rival=BINDS_RNA.name,
)
RNA_BINDING = BindingTask(
    **_sites("rna_binding", "binds RNA", "#882255", "polypeptide_binding_motif"),
    subject="nucleic_acid_binding",
    summary_rank=120,
    has_last_columns=True,
    gate=BINDS_RNA,
    rival=BINDS_DNA.name,
)
METAL_BINDING = BindingTask(
    **_sites("metal_binding", "binds a metal", "#117733", "polypeptide_metal_contact"),
    subject="metals",
    summary_rank=130,
    has_last_columns=True,
)
PROTEIN_BINDING = InterfaceTask(
    **_sites("protein_binding", "binds protein", "#e69f00", "protein_protein_contact"),
    subject="interfaces",
    summary_rank=60,
)
