"""Users' text made harmless for each place that it is written to."""

import re

_DEVICE_NAME = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def plain(text: str) -> str:
    """One line with no tabs or terminal control codes."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def cell(text: str) -> str:
    """A TSV field that a spreadsheet does not take for a formula."""
    text = plain(text).strip()
    if text.startswith(("=", "+", "-", "@")):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if '"' in text else text


def file_stem(text: str) -> str:
    """A name that stays in its folder and is neither hidden, an option nor a Windows device."""
    name = re.sub(r"[^A-Za-z0-9._-]|^[.-]", "_", text)[:120]
    return name if name and not _DEVICE_NAME.match(name) else f"_{name}"
