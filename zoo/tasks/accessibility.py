"""Solvent accessibility in two classes, as Qi et al. define it."""

from zoo.tasks.base import Column
from zoo.tasks.letters import Label, LetterTask

SA_RELATIVE, SA_ABSOLUTE = (
    LetterTask(
        name=f"sa_{scale}",
        subject="structure",
        labels=(Label("B", "buried", "#8c6d31"), Label("E", "exposed", "#56b4e9")),
        summary=(Column(f"exposed_{scale}", "share", "E"),),
        summary_rank=rank,
    )
    for scale, rank in [("relative", 70), ("absolute", 80)]
)
