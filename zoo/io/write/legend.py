"""What each label is called and how it is drawn, in every output."""

from functools import cache
from itertools import cycle
from typing import NamedTuple

from zoo.tasks import Task


class Entry(NamedTuple):
    name: str
    colour: str
    term: str | None = None
    """Its Sequence Ontology feature type. Labels without one are background."""


_GREY = "#a9b0b8"
_SIGNAL = Entry("signal peptide", "#009e73", "signal_peptide")
_BURIAL = {"B": Entry("buried", "#8c6d31"), "E": Entry("exposed", "#56b4e9")}
_OWN_COLOURS = ("#d55e00", "#0072b2", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#7b3294")

_LEGENDS = {
    "ss8": {
        "H": Entry("alpha helix", "#d55e00", "alpha_helix"),
        "G": Entry("3-10 helix", "#e69f00", "three_ten_helix"),
        "I": Entry("pi helix", "#8c2d04", "pi_helix"),
        "E": Entry("strand", "#0072b2", "beta_strand"),
        "B": Entry("bridge", "#56b4e9", "polypeptide_secondary_structure"),
        "T": Entry("turn", "#009e73", "polypeptide_turn_motif"),
        "S": Entry("bend", "#cc79a7", "polypeptide_secondary_structure"),
        "C": Entry("coil", _GREY),
    },
    "ss3": {
        "H": Entry("helix", "#d55e00", "peptide_helix"),
        "E": Entry("strand", "#0072b2", "beta_strand"),
        "C": Entry("coil", _GREY),
    },
    "sa_relative": _BURIAL,
    "sa_absolute": _BURIAL,
    "topology": {
        "S": _SIGNAL,
        "M": Entry("membrane helix", "#d55e00", "transmembrane_helix"),
        "B": Entry("membrane strand", "#0072b2", "transmembrane_polypeptide_region"),
        "R": Entry("re-entrant", "#cc79a7", "membrane_peptide_loop"),
        "I": Entry("inside", "#e69f00", "cytoplasmic_polypeptide_region"),
        "O": Entry("outside", "#56b4e9", "non_cytoplasmic_polypeptide_region"),
        ".": Entry("no membrane", _GREY),
    },
    "signal_peptide": {"S": _SIGNAL, ".": Entry("mature", _GREY)},
    "coiled_coil": {
        **dict.fromkeys("abcdefg", Entry("coiled coil", "#7b3294", "coiled_coil")),
        ".": Entry("none", _GREY),
    },
    "dna_binding": {
        "B": Entry("binds DNA", "#cc79a7", "polypeptide_DNA_contact"),
        ".": Entry("none", _GREY),
    },
    "protein_binding": {
        "B": Entry("binds protein", "#e69f00", "protein_protein_contact"),
        ".": Entry("none", _GREY),
    },
}


_BARREL = _LEGENDS["topology"] | {
    "I": Entry("periplasmic side", "#e69f00", "non_cytoplasmic_polypeptide_region")
}


@cache
def legend(task: Task) -> dict[str, Entry]:
    """The labels of a user's task stand for themselves."""
    return _LEGENDS.get(task.name) or {
        letter: Entry(letter, _GREY)
        if _is_background(letter, task)
        else Entry(letter, colour, "polypeptide_region")
        for letter, colour in zip(task.letters, cycle(_OWN_COLOURS))
    }


def legend_of(task: Task, labels: str) -> dict[str, Entry]:
    """For one protein. A barrel sits in an outer membrane, whose inside is not the cytoplasm."""
    return _BARREL if task.name == "topology" and "B" in labels else legend(task)


def _is_background(letter: str, task: Task) -> bool:
    if task.rare:
        return letter not in task.rare
    # Among other digits, 0 is a grade.
    is_no = letter == "0" and not set(task.letters) & set("23456789")
    return is_no or letter in ".-_~"
