"""Residues without a fixed structure, as in CAID's Disorder-PDB."""

from zoo.tasks.base import Column
from zoo.tasks.letters import Label, LetterTask

DISORDER = LetterTask(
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
)
