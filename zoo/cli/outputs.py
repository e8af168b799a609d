"""From `-o`, `--format` and `--tasks` to the destinations of a run."""

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from zoo.core.errors import InputError
from zoo.io.destinations import Destination, descriptor_of, destination
from zoo.io.write import terminal
from zoo.io.write.formats import Format, choose_format, format_by_extension
from zoo.tasks.base import Task


def is_terminal(path: Path) -> bool:
    return descriptor_of(path) == sys.stdout.fileno() and sys.stdout.isatty()


def choose_destinations(
    names: Sequence[str], format: str | None, wanted: Sequence[str], offered: Mapping[str, Task]
) -> list[Destination]:
    """`wanted` are the tasks asked for, perhaps none, and `offered` those of the model."""
    paths = [Path(name) for name in names]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("the same output is given twice")
    destinations = []
    for name, chosen in zip(names, _formats(paths, format), strict=True):
        tasks = chosen.choose_tasks(wanted, offered)
        if chosen.name == "text" and is_terminal(Path(name)) and not os.environ.get("NO_COLOR"):
            chosen = replace(chosen, record=partial(terminal.record, colour=True))
        destinations.append(destination(name, chosen, tasks))
    return destinations


def _formats(paths: Sequence[Path], format: str | None) -> list[Format]:
    """Among several outputs, `--format` is for those whose extension names no format."""
    named = [format_by_extension(path) if len(paths) > 1 else None for path in paths]
    formats = [
        own or choose_format(format, path, is_terminal(path))
        for own, path in zip(named, paths, strict=True)
    ]
    if format is not None and format not in (chosen.name for chosen in formats):
        raise InputError(f"--format {format} fits no output: each extension names another format")
    return formats
