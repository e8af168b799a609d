"""A Jalview annotations file: helix and strand icons, and a bar chart for each task."""

import html
import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import IO

import numpy as np

from zoo.core.precision import hundredths, rounded
from zoo.io.escape import plain
from zoo.tasks.base import Task
from zoo.tasks.letters import LetterTask
from zoo.tasks.prediction import Prediction
from zoo.tasks.structure import CARTOON_TASKS

_REFERENCE = b"SEQUENCE_REF\t"


def header(tasks: Sequence[Task]) -> str:
    return "JALVIEW_ANNOTATION\n"


def record(prediction: Prediction) -> str:
    profile = "with" if prediction.used_profile else "without"
    # Jalview shows this as HTML if it has tags.
    made_by = html.escape(plain(f"zoo {prediction.version}, {prediction.model},"))
    source = f"Predicted by {made_by} {profile} a profile"
    name, start = _name_and_start(plain(prediction.id))
    # The length is for `copy_whole`.
    lines = [f"SEQUENCE_REF\t{name}\t{start}\t{len(prediction.sequence)}"]
    if (structure := CARTOON_TASKS[0]) in prediction.labels:
        # In a NO_GRAPH row Jalview takes any other letter for an RNA helix.
        icons = "|".join(
            label if label in "HE" else "" for label in prediction.known_labels(structure)
        )
        lines.append(f"NO_GRAPH\tstructure\t{source}\t{icons}|")
    for name, confidence in prediction.confidence.items():
        task = prediction.tasks[name]
        bars = _bars(task)[
            task.encode(prediction.known_labels(name)), hundredths(confidence)
        ].tolist()
        lines.append(f"BAR_GRAPH\t{name}\t{source}; height is confidence\t{'|'.join(bars)}|")
    for name in prediction.values:
        points = ("" if np.isnan(x) else f"{x:.3f}" for x in rounded(prediction.known_values(name)))
        lines.append(f"LINE_GRAPH\t{name}\t{source}\t{'|'.join(points)}|")
    return "\n".join(lines) + "\n"


def _name_and_start(protein_id: str) -> tuple[str, int]:
    """Jalview reads the id `DOM/12-67` as the sequence DOM, numbered from 12."""
    ranged = re.fullmatch("(.+)/([0-9]{1,9})-([0-9]{1,9})", protein_id)
    if ranged and 0 < int(ranged[2]) <= int(ranged[3]):
        return ranged[1], int(ranged[2])
    return protein_id, 1


def copy_whole(records: IO[bytes], target: IO[bytes]) -> None:
    """Jalview gives a name's rows to every sequence of that name, in any letter case.

    Where the residue numbers do not tell those sequences apart either, each becomes a group of
    one, which Jalview finds by its place in the file.
    """
    clashing = _clashing_names(_reference(x) for x in records if x.startswith(_REFERENCE))
    records.seek(0)
    place, leave_group = 0, "GROUP_REF\n" if clashing else ""
    for line in records:
        if line.startswith(_REFERENCE):
            name, start, length = _reference(line)
            place += 1
            group = f"{name} (sequence {place})"
            text = f"{leave_group}SEQUENCE_REF\t{name}\t{start}\n"
            if name.lower() in clashing:
                text = f"SEQUENCE_REF\nSEQUENCE_GROUP\t{group}\t1\t{length}\t{place}\n"
                text += f"GROUP_REF\t{group}\n"
            line = text.encode()
        target.write(line)


def _reference(line: bytes) -> tuple[str, int, int]:
    _, name, start, length = line.decode().split("\t")
    return name, int(start), int(length)


def _clashing_names(references: Iterable[tuple[str, int, int]]) -> set[str]:
    spans = sorted((name.lower(), start, start + length) for name, start, length in references)
    return {
        name
        for (name, _, stop), (next_name, next_start, _) in pairwise(spans)
        if name == next_name and next_start < stop
    }


@cache
def _bars(task: LetterTask) -> np.ndarray:
    """The text of each label and height. The last row is for residues without a label."""
    colours = {letter: task.legend[letter].colour[1:] for letter in task.letters}
    rows = [[f"{n / 100:.2f},{k},[{hue}]" for n in range(101)] for k, hue in colours.items()]
    return np.array([*rows, [""] * 101], object)
