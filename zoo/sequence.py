"""From a sequence as people write it to upper-case letters."""

import re

from zoo.errors import InputError, notices

AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"
MAX_LENGTH = 200_000
TOO_LONG = f"longer than the limit of {MAX_LENGTH:,} residues"

_LAYOUT = re.compile(r"[\s0-9\u200b\ufeff]+")
_GAPS = re.compile(r"[-.~]+")
_FOREIGN = re.compile(r"[^A-Za-z*]")
_UNKNOWN_RUN = re.compile("X{10,}")


def without_layout(text: str) -> str:
    """`text` without spaces and position numbers."""
    return _LAYOUT.sub("", text)


def clean(text: str, record: str) -> str:
    """The residues in `text`, perhaps none. `record` names it in notices and errors."""
    if not (text.isascii() and text.isalpha()):
        text = _letters(text, record)
    if len(text) > MAX_LENGTH:
        raise InputError(f"{record}: {TOO_LONG}")
    return text.upper()


def _letters(text: str, record: str) -> str:
    text, gaps = _GAPS.subn("", without_layout(text))
    if foreign := _FOREIGN.search(text):
        raise InputError(
            f"{record}: {foreign[0]!r} at residue {foreign.start() + 1} is not an amino acid"
        )
    if gaps:
        notices.warning("%s: gaps removed", record)
    text = text.rstrip("*")
    if "*" in text:
        notices.warning("%s: an inner * counts as an unknown residue (X)", record)
    return text.replace("*", "X")


def is_nucleotide(sequence: str) -> bool:
    """Short peptides and repeats such as silk's use only these letters too, and pass."""
    if len(sequence) < 25:
        return False
    a, c, g, t, u, n = map(sequence.count, "ACGTUN")
    return a + c + g + t + u + n >= 0.95 * len(sequence) and min(a, c, g, t + u) > 0


def unknown_runs(sequence: str) -> list[tuple[int, int]]:
    """Long runs of X, 1-based and inclusive. Labels there mean nothing."""
    if "XX" not in sequence:  # A hundred times as fast as the pattern.
        return []
    return [(run.start() + 1, run.end()) for run in _UNKNOWN_RUN.finditer(sequence)]
