"""A task of a user's own, whose labels stand for themselves."""

from itertools import cycle

import numpy as np

from zoo.tasks.base import Column
from zoo.tasks.letters import Label, LetterTask
from zoo.tasks.numbers import NumberTask

_COLOURS = ("#d55e00", "#0072b2", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#7b3294")


def own_task(name: str, letters: str, rare: str = "") -> LetterTask:
    """Declare a task from its letters alone.

    Args:
        name: The name of the network's output and of the tables' columns.
        letters: The labels, in the column order of probabilities.
        rare: The first letter, if it marks a finding that most residues lack.
    """
    background = set(letters) - set(rare) if rare else set(".-_~")
    if not rare and not set(letters) & set("23456789"):  # Among other digits, 0 is a grade.
        background.add("0")
    labels = (
        Label(x, x) if x in background else Label(x, x, colour, "polypeptide_region")
        for x, colour in zip(letters, cycle(_COLOURS))
    )
    shares = (Column(f"{name}_{letter}", "share", letter) for letter in letters)
    return LetterTask(name=name, labels=tuple(labels), rare=rare, summary=tuple(shares))


def own_number_task(name: str, numbers: np.ndarray) -> NumberTask:
    """Declare a task whose results stay within the range of `numbers`."""
    low, high = (float(f"{x:.7g}") for x in (numbers.min(), numbers.max()))
    return NumberTask(name=name, low=low, high=high, summary=(Column(f"mean_{name}", "mean"),))
