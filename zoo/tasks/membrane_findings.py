"""A protein's topology in a few words. `labels` have `?` along long runs of X."""

import re

from zoo.tasks.findings import list_spans, spans_of

CLASSES = ("GLOB", "SP", "TM", "SP+TM", "BETA")
"""As DeepTMHMM names them."""
_SIDES = {"I": "inside", "O": "outside"}


def protein_class(labels: str) -> str:
    if "B" in labels:
        return "BETA"
    found = [name for letter, name in [("S", "SP"), ("M", "TM")] if letter in labels]
    return "+".join(found) or "GLOB"


def compact(labels: str) -> str:
    """As in `S1-19o92-114i`: the spans in the membrane, between the sides that they join."""
    has_membrane, parts = bool(re.search("[MB]", labels)), [""]
    for run in re.finditer("S+|M+|B+|R+|I+|O+" if has_membrane else "S+", labels):
        letter, span = run[0][0], f"{run.start() + 1}-{run.end()}"
        if letter not in _SIDES:
            prefix = letter if letter in "SR" else "," if parts[-1][-1:].isdigit() else ""
            parts.append(prefix + span)
        elif parts[-1] != letter.lower():
            parts.append(letter.lower())
    return "".join(parts)


def n_terminal_side(labels: str) -> str | None:
    """Of the mature protein, if it is in a membrane."""
    first_side = re.search("[IO]", labels)
    if not (first_side and re.search("[MB]", labels)):
        return None
    crossings = len(re.findall("M+|B+", labels[: first_side.start()]))
    return _SIDES[first_side[0] if crossings % 2 == 0 else "IO".replace(first_side[0], "")]


def phrases(labels: str) -> list[str]:
    signal, helices, strands, loops = (spans_of(letter, labels) for letter in "SMBR")
    found = [f"signal peptide {list_spans(signal)}"] if signal else []
    if strands:
        found.append(f"barrel of {len(strands)} strands at {strands[0][0]}-{strands[-1][1]}")
    if helices:
        name = "membrane helix" if len(helices) == 1 else f"{len(helices)} membrane helices at"
        found.append(f"{name} {list_spans(helices)}")
    if loops:
        found.append(f"re-entrant loop {list_spans(loops)}")
    if not strands and (side := n_terminal_side(labels)):
        found.append(f"N-terminus {side}")
    return found
