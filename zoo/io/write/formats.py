"""The output formats."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from zoo.core.errors import InputError
from zoo.core.files import without_compression
from zoo.io.write import (
    gff3,
    html,
    jalview,
    jsonl,
    mature,
    psipred,
    summary,
    terminal,
    three_line,
    tsv,
)
from zoo.tasks.base import Task
from zoo.tasks.glance import at_a_glance
from zoo.tasks.letters import of_letters
from zoo.tasks.prediction import Prediction


@dataclass(frozen=True)
class Format:
    name: str
    extensions: tuple[str, ...]
    record: Callable[[Prediction], str]
    header: Callable[[Sequence[Task]], str] = lambda tasks: ""
    footer: Callable[[], str] = lambda: ""
    one_protein: bool = False
    """Whether a file holds a single protein."""
    one_task: bool = False
    """Whether it holds only one task, of letters."""
    only_task: str | None = None
    default_tasks: Callable[[Sequence[Task]], list[Task]] = list
    """Those of the model's that are written if none is asked for."""
    copy_whole: Callable[[IO[bytes], IO[bytes]], None] | None = None
    """Makes the final file from all the records, if one of them can depend on later ones."""

    def choose_tasks(self, wanted: Sequence[str], offered: Mapping[str, Task]) -> list[Task]:
        """The tasks to write, from those asked for (perhaps none) and those of the model."""
        if self.only_task:
            if wanted and self.only_task not in wanted:
                raise InputError(f"the {self.name} format holds only {self.only_task}")
            wanted = [self.only_task]
        for task in wanted:
            if task not in offered:
                raise InputError(f"the model has no task {task!r}; it has {', '.join(offered)}")
        tasks = [offered[name] for name in dict.fromkeys(wanted)]
        tasks = tasks or self.default_tasks(list(offered.values()))
        if not self.one_task:
            return tasks
        if len(set(wanted)) > 1 or not of_letters(tasks):
            raise InputError(
                f"the {self.name} format holds one task of letters; choose it with --tasks"
            )
        return [of_letters(tasks)[0]]


FORMATS = {
    format.name: format
    for format in (
        Format("text", (".txt",), terminal.record, terminal.header, default_tasks=at_a_glance),
        # Before tsv, whose extension also ends this one's.
        Format("summary", (".summary", ".summary.tsv"), summary.record, summary.header),
        Format("tsv", (".tsv",), tsv.record, tsv.header),
        Format("jsonl", (".jsonl", ".ndjson"), jsonl.record),
        Format("3line", (".3line",), three_line.record, one_task=True),
        Format("gff3", (".gff3", ".gff"), gff3.record, gff3.header),
        Format(
            "jalview",
            (".jva", ".jalview", ".annotations"),
            jalview.record,
            jalview.header,
            copy_whole=jalview.copy_whole,
        ),
        Format("ss2", (".ss2",), psipred.ss2, one_protein=True, only_task=psipred.TASK),
        Format("horiz", (".horiz",), psipred.horiz, one_protein=True, only_task=psipred.TASK),
        Format("html", (".html", ".htm"), html.record, html.header, html.footer),
        Format(
            "mature",
            (".mature.fasta", ".mature.fa", ".mature.faa"),
            mature.record,
            only_task=mature.TASK,
        ),
    )
}


def format_by_extension(path: Path) -> Format | None:
    name = without_compression(path).name.lower()
    return next((format for format in FORMATS.values() if name.endswith(format.extensions)), None)


def choose_format(name: str | None, output: Path, on_terminal: bool) -> Format:
    if name is not None:
        if name not in FORMATS:
            raise InputError(f"no format is called {name!r}; there are {', '.join(FORMATS)}")
        return FORMATS[name]
    if not without_compression(output).suffix:
        return FORMATS["text" if on_terminal else "tsv"]
    if format := format_by_extension(output):
        return format
    raise InputError(f"{output}: no format has this extension; name one with --format")
