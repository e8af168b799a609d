"""A row a protein. Long runs of X count towards nothing but `length` and `unknown`."""

import re
from collections.abc import Callable, Collection, Sequence

from zoo.io.escape import cell
from zoo.prediction import Prediction, signal_length
from zoo.tasks import SS8, UNLABELLED

Value = str | int | float | None
Column = Callable[[str], Value]


def _share(letter: str) -> Column:
    def share(labels: str) -> float | None:
        known = len(labels) - labels.count(UNLABELLED)
        return round(labels.count(letter) / known, 3) if known else None

    return share


def _count(pattern: str) -> Column:
    return lambda labels: len(re.findall(pattern, labels))


def _cleavage_site(labels: str) -> int | None:
    """The last residue of the signal peptide."""
    return signal_length(labels) or None


_COLUMNS: dict[str, dict[str, Column]] = {
    "ss3": {"helix": _share("H"), "strand": _share("E"), "coil": _share("C")},
    "topology": {"membrane_helices": _count("M+"), "membrane_strands": _count("B+")},
    "signal_peptide": {"cleavage_site": _cleavage_site},
    "coiled_coil": {"coiled_coils": _count("[a-g]+")},
    "dna_binding": {"dna_binding": _share("B")},
    "protein_binding": {"protein_binding": _share("B")},
    "sa_relative": {"exposed_relative": _share("E")},
    "sa_absolute": {"exposed_absolute": _share("E")},
    "ss8": {f"ss8_{letter}": _share(letter) for letter in SS8.letters},
}
"""In the order of the table: what users look for comes first."""


def _columns(tasks: Collection[str]) -> list[tuple[str, str, Column]]:
    return [(t, *item) for t, own in _COLUMNS.items() if t in tasks for item in own.items()]


def column_names(tasks: Sequence[str]) -> list[str]:
    return ["id", "length", "unknown", "profile", *(name for _, name, _ in _columns(tasks))]


def summarise(prediction: Prediction) -> list[Value]:
    unknown = prediction.unknown_residues
    profile = "yes" if prediction.used_profile else "no"
    values: list[Value] = [prediction.id, len(prediction.sequence), unknown, profile]
    labels = {task: prediction.known_labels(task) for task in prediction.labels}
    return values + [column(labels[task]) for task, _, column in _columns(labels)]


def header(tasks: Sequence[str]) -> str:
    return "\t".join(column_names(tasks)) + "\n"


def record(prediction: Prediction) -> str:
    return "\t".join("" if v is None else cell(str(v)) for v in summarise(prediction)) + "\n"
