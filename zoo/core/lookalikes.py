"""Text that is made of letters, and so could be predicted, but is no protein sequence.

Every letter is some residue, so each test here weighs evidence. All of them let through the
repeats, linkers and tags of real proteins.
"""

import re
from itertools import groupby

_CODE = (
    "(?:Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val"
    "|Sec|Pyl|Asx|Glx|Xaa|Unk|Mse|Ter)"
)
_BREAK = r"[\W\d_]+"
_FIRST_CODE = rf"(?:{_BREAK})?(?:(?:H|Ac|NH2|H2N){_BREAK})?{_CODE}"
_STARTS_WITH_A_CODE = re.compile(_FIRST_CODE, re.IGNORECASE)
_CODES_APART = re.compile(
    rf"{_FIRST_CODE}{_BREAK}{_CODE}(?:{_BREAK}{_CODE}\b|\W*$)",
    re.IGNORECASE,
)
_CODES_IN_TITLE_CASE = re.compile(rf"[\W\d]*{_CODE}{{2}}")
_CODES_IN_ONE_CASE = re.compile(f"{_CODE}{{4,}}", re.IGNORECASE)

_PLACEHOLDER = re.compile(
    r"NA|NaN|nan|(?i:n/a|none|null|unknown|missing|error|undefined"
    r"|(?:sequence |protein )?(?:unavailable|not available|not found)|no (?:sequence|data)\b.*)"
)
_WORD = re.compile("[A-Za-z]+")
_RARE_RESIDUE = re.compile("[BJOUZ]", re.IGNORECASE)
"""About one letter in eight of English, and fewer than one in a thousand of proteins."""
_LONGEST_WORD = 25

_STRUCTURE = "[-HGIEBTSCLP~?]+"
_TOPOLOGY = "[SMBRIOPUHhbio12.?]+"
_KNOWN_LABELS = re.compile(f"{_STRUCTURE}|{_TOPOLOGY}|[a-gN.?]+|[-0-9.+*?]+|[hec]+")
_MOST_LABELS = 10


def is_nucleotide(sequence: str) -> bool:
    """Short peptides and repeats such as silk's use only these letters too, and pass."""
    if len(sequence) < 25:
        return False
    a, c, g, t, u, n = map(sequence.count, "ACGTUN")
    return a + c + g + t + u + n >= 0.95 * len(sequence) and min(a, c, g, t + u) > 0


def are_three_letter_codes(text: str) -> bool:
    """As in `Met Gln Ile`, `MET-GLN-ILE`, `MetGlnIle` or `METGLNILEPHE`."""
    if not _STARTS_WITH_A_CODE.match(text):  # One quick test for nearly all proteins.
        return False
    if _CODES_APART.match(text) or _CODES_IN_TITLE_CASE.match(text):
        return True
    # ALAALAALAALA may well be a designed repeat.
    return bool(_CODES_IN_ONE_CASE.fullmatch(text)) and len(set(re.findall("...", text))) > 2


def is_placeholder(text: str) -> bool:
    """What databases and scripts write where they have no sequence."""
    return _PLACEHOLDER.fullmatch(text.rstrip(".")) is not None


def are_words(line: str) -> bool:
    """Whether a line is prose, or a name before a sequence, and not residues in blocks."""
    words = [word for word in line.split() if _WORD.search(word)]
    if not words or len(words[0]) > _LONGEST_WORD or _are_blocks(words):
        return False
    first, *others = words
    letters = "".join(words)
    has_rare_residues = len(_RARE_RESIDUE.findall(letters)) >= 0.08 * len(letters)
    if not others:
        return first.isalpha() and first.istitle() and has_rare_residues
    is_a_name = first.istitle() or (first.islower() and others[-1].isupper())
    return has_rare_residues or (is_a_name and len(first) > 3)


def _are_blocks(words: list[str]) -> bool:
    *full, last = map(len, words)
    return len(set(full)) == 1 and last <= full[0] and (full[0] in (1, 10) or len(full) > 1)


def are_labels(text: str) -> bool:
    """Whether `text`, with nothing to compare it with, is clearly structure or topology."""
    if len(text) < 25 or not _KNOWN_LABELS.fullmatch(text):
        return False
    text = text.upper()
    has_structure = ("CC" in text or "LL" in text) and ("HHH" in text or "EEE" in text)
    return (has_structure or "OOO" in text or "BBB" in text) and _mean_run(text) >= 2.5


def are_labels_of(sequence: str, text: str) -> bool:
    """Whether `text`, which is as long as `sequence`, labels it and does not continue it."""
    symbols = set(text)
    if len(text) < 3 or len(symbols) > _MOST_LABELS:
        return False
    # The second half of a repeat has few letters too, but they are those of its first half.
    is_a_repeat = sum(map(sequence.count, symbols)) >= 0.75 * len(sequence)
    return not is_a_repeat and bool(_KNOWN_LABELS.fullmatch(text) or _mean_run(text) >= 3)


def _mean_run(text: str) -> float:
    return len(text) / sum(1 for _ in groupby(text))
