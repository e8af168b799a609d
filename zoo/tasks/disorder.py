"""Residues without a fixed structure, as in CAID's Disorder-PDB."""

from typing import ClassVar

from zoo.tasks.base import Column
from zoo.tasks.findings import Fact, Span, spans_of
from zoo.tasks.letters import Label, LetterTask
from zoo.tasks.membrane import TOPOLOGY
from zoo.tasks.prediction import Prediction


class RegionTask(LetterTask, frozen=True, kw_only=True, tag="regions"):
    """A property of whole stretches, which the network alone would give as scattered residues."""

    half_window: int
    """Log-odds are averaged over so many residues on each side, the nearer ones weighing more."""
    not_in: tuple[str, str] = ("", "")
    """A task that is decoded earlier, and those of its letters that rule a finding out."""

    marks_regions: ClassVar[bool] = True

    @property
    def facts(self) -> tuple[Fact, ...]:
        other = self.labels[1].name
        return (
            Fact(f"{other}_start", lambda prediction: self._longest_gap(prediction)[0]),
            Fact(f"{other}_end", lambda prediction: self._longest_gap(prediction)[1]),
        )

    def _longest_gap(self, prediction: Prediction) -> Span | tuple[None, None]:
        """The longest stretch without the finding."""
        gaps = spans_of(self.labels[1].letters, prediction.known_labels(self.name))
        return max(gaps, key=lambda gap: gap[1] - gap[0]) if gaps else (None, None)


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
