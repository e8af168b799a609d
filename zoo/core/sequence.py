"""From a sequence as people write it to upper-case letters."""

import re

from zoo.core.errors import InputError, notices
from zoo.core.lookalikes import are_three_letter_codes, are_words, is_placeholder

AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"
MAX_LENGTH = 200_000
TOO_LONG = f"longer than the limit of {MAX_LENGTH:,} residues"

_LAYOUT = re.compile(r"[\s0-9\u200b\ufeff]+")
_GAPS = re.compile(r"[-.~]+")
_ALIGNED = re.compile(r"[-~]|^\.|\.\.\.")
"""Signs that dots are an alignment's gaps. Otherwise they are stop codons, as from gffread."""
_FOREIGN = re.compile(r"[^A-Za-z*]")
_ADVICE = {
    **dict.fromkeys("([{", "; for a modified residue, write the letter of its parent residue"),
    **dict.fromkeys(":/", "; give each chain as a protein of its own"),
    "\\": "; it may stand for a character that is not UTF-8",
}
_UNKNOWN_RUN = re.compile("X{10,}")


def without_layout(text: str) -> str:
    """`text` without spaces and position numbers."""
    return _LAYOUT.sub("", text)


def clean(text: str, record: str) -> str:
    """The residues in `text`, perhaps none. `record` names it in notices and errors."""
    letters = text.replace("\n", "")
    is_plain = letters.isascii() and letters.isalpha()
    if are_three_letter_codes(text):
        raise InputError(f"{record}: these are three-letter codes; write one letter a residue")
    if not (is_plain and letters.isupper()):
        words = text if is_placeholder(text) else next(filter(are_words, text.splitlines()), None)
        if words:
            raise InputError(f"{record}: {words.strip()[:40]!r} is text, not a sequence")
        letters = (letters if is_plain else _letters(text, record)).upper()
    if len(letters) > MAX_LENGTH:
        raise InputError(f"{record}: {TOO_LONG}")
    return letters


def _letters(text: str, record: str) -> str:
    text = without_layout(text)
    if not _ALIGNED.search(text):
        text = text.replace(".", "*")
    text, gaps = _GAPS.subn("", text)
    if foreign := _FOREIGN.search(text):
        raise InputError(
            f"{record}: {foreign[0]!r} at residue {foreign.start() + 1} is not an amino acid"
            + _ADVICE.get(foreign[0], "")
        )
    if gaps:
        notices.warning("%s: gaps removed", record)
    text = text.rstrip("*")
    if "*" in text:
        notices.warning("%s: an inner * or . counts as an unknown residue (X)", record)
    return text.replace("*", "X")


def unknown_runs(sequence: str) -> list[tuple[int, int]]:
    """Long runs of X, 1-based and inclusive. Labels there mean nothing."""
    if "XX" not in sequence:  # A hundred times as fast as the pattern.
        return []
    return [(run.start() + 1, run.end()) for run in _UNKNOWN_RUN.finditer(sequence)]
