"""A row a protein. Long runs of X count towards no share."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from zoo.io.escape import cell
from zoo.prediction import Prediction, signal_length
from zoo.tasks import FEATURES, SS8, UNLABELLED, Task

Value = str | int | float | None
Column = Callable[[str], Value]


def _share(letter: str) -> Column:
    def share(labels: str) -> float | None:
        known = len(labels) - labels.count(UNLABELLED)
        return round(labels.count(letter) / known, 3) if known else None

    return share


def _shares(task: Task) -> dict[str, Column]:
    return {f"{task.name}_{letter}": _share(letter) for letter in task.letters}


def _count(pattern: str) -> Column:
    return lambda labels: len(re.findall(pattern, labels))


def _cleavage_site(labels: str) -> int | None:
    """The last residue of the signal peptide."""
    return signal_length(labels) or None


_COLUMNS: dict[str, dict[str, Column]] = {
    "ss3": {"helix": _share("H"), "strand": _share("E"), "coil": _share("C")},
    "topology": {"membrane_helices": _count("M+"), "membrane_strands": _count("B+")},
    "signal_peptide": {"cleavage_site": _cleavage_site},
    "coiled_coil": {"coiled_coils": _count(FEATURES["coiled_coil"])},
    "dna_binding": {"dna_binding": _share("B")},
    "protein_binding": {"protein_binding": _share("B")},
    "sa_relative": {"exposed_relative": _share("E")},
    "sa_absolute": {"exposed_absolute": _share("E")},
    "ss8": _shares(SS8),
}
"""In the order of the table: what users look for comes first."""


@cache
def _columns(tasks: tuple[Task, ...]) -> list[tuple[str, str, Column]]:
    names = [task.name for task in tasks]
    table = {name: own for name, own in _COLUMNS.items() if name in names}
    table |= {task.name: _shares(task) for task in tasks if task.name not in table}
    return [(name, *item) for name, own in table.items() for item in own.items()]


def column_names(tasks: Sequence[Task]) -> list[str]:
    return ["id", "length", "unknown", "profile", *(name for _, name, _ in _columns(tuple(tasks)))]


def summarise(prediction: Prediction) -> list[Value]:
    unknown = prediction.unknown_residues
    profile = "yes" if prediction.used_profile else "no"
    values: list[Value] = [prediction.id, len(prediction.sequence), unknown, profile]
    labels = {task: prediction.known_labels(task) for task in prediction.labels}
    columns = _columns(tuple(prediction.tasks[name] for name in labels))
    return values + [column(labels[task]) for task, _, column in columns]


def header(tasks: Sequence[Task]) -> str:
    return "\t".join(column_names(tasks)) + "\n"


def record(prediction: Prediction) -> str:
    return "\t".join("" if v is None else cell(str(v)) for v in summarise(prediction)) + "\n"
