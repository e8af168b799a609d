"""Whether text without a header is one sequence. A list or a table would otherwise be joined."""

import re
from itertools import pairwise

from zoo.core.lookalikes import are_three_letter_codes, is_placeholder
from zoo.core.sequence import without_layout
from zoo.io.read.records import USUAL_WIDTHS

_NARROWEST_WRAP = 30
_ID_WITH_A_NUMBER = re.compile(r"[A-Za-z]+\d\w*\s+[A-Za-z]")


def is_one_sequence(body: list[str]) -> bool:
    """`body` holds stripped lines, with an empty one wherever the file has blank lines."""
    text = "\n".join(body).strip()
    if is_placeholder(text) or are_three_letter_codes(text):
        return True  # Whoever checks the sequence has a better message for these.
    lines = [line for line in body if without_layout(line)]
    if any(map(_has_a_name, lines)):
        return False
    rows = [without_layout(line).rstrip("*") for line in lines]
    if len(rows) < 2:
        return True
    if re.search(r"\d", text):
        return _numbers_are_positions(text)
    # Only a file with a blank line after every line is one sequence despite them.
    paragraphs = text.count("\n\n") + 1
    return (paragraphs == 1 or paragraphs == len(rows) > 2) and _is_wrapped(rows)


def _has_a_name(line: str) -> bool:
    """Spaces within a sequence set off equal blocks."""
    *full, last = [len(word) for word in line.split() if without_layout(word)]
    is_in_blocks = not full or (len(set(full)) == 1 and last <= full[0] + 1 and full[0] <= 20)
    return bool(_ID_WITH_A_NUMBER.match(line)) or not is_in_blocks


def _is_wrapped(rows: list[str]) -> bool:
    *full, last = rows
    width = len(full[0])
    if any(len(row) != width for row in full) or len(last) > width:
        return False
    unbroken = [row for row in rows if len(row) == width]
    if len(unbroken) > 1 and len({row[:3] for row in unbroken}) == 1:
        return False  # Variants of one protein.
    has_a_tail = len(full) > 1 and len(last) < width
    return width in USUAL_WIDTHS or (has_a_tail and width >= _NARROWEST_WRAP)


def _numbers_are_positions(text: str) -> bool:
    """Positions rise by a block or a line. A list's numbers rise by one, or start again."""
    numbers = [int(number) for number in re.findall(r"\b[0-9]{1,9}\b", text)]
    steps = [after - before for before, after in pairwise(numbers)]
    return bool(steps) and min(steps) > 0 and max(steps) >= 5
