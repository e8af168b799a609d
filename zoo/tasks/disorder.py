"""Residues without a fixed structure, as in CAID's Disorder-PDB."""

from zoo.tasks.base import Column
from zoo.tasks.letters import Label, LetterTask
from zoo.tasks.membrane import TOPOLOGY


class RegionTask(LetterTask, frozen=True, kw_only=True, tag="regions"):
    """A property of whole stretches, which the network alone would give as scattered residues."""

    half_window: int
    """Log-odds are averaged over so many residues on each side, the nearer ones weighing more."""
    not_in: tuple[str, str] = ("", "")
    """A task that is decoded earlier, and those of its letters that rule a finding out."""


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
