"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from zoo.artifacts.registry import DEFAULT_MODEL, DEFAULT_PROFILE_MODEL, list_models
from zoo.core.version import VERSION
from zoo.io.write.formats import FORMATS
from zoo.runtime.devices import DeviceChoice
from zoo.tasks import TASKS

PLAIN_HELP: dict[str, Any] = {
    "context_settings": {"help_option_names": ["-h", "--help"]},
    "rich_markup_mode": None,  # Its tables give a type even to a flag.
}


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        typer.echo(f"zoo {VERSION}")
        raise typer.Exit


def task_names(tasks: str) -> list[str]:
    return tasks.replace(",", " ").split()


def _complete_tasks(incomplete: str) -> list[str]:
    earlier, comma, _ = incomplete.rpartition(",")
    return [earlier + comma + task for task in TASKS]


Version = Annotated[
    bool,
    typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
]
Tasks = Annotated[
    str,
    typer.Option(
        help=f"With commas between. A model has some or all of: {', '.join(TASKS)}.",
        show_default="all",
        autocompletion=_complete_tasks,
    ),
]
OutputFormat = Annotated[
    str | None,
    typer.Option(
        "--format",
        "-f",
        help=", ".join(FORMATS) + ".",
        show_default="by extension; text on a terminal; else tsv",
        autocompletion=lambda: list(FORMATS),
    ),
]
Outputs = Annotated[
    list[str] | None,
    typer.Option(
        "--output",
        "-o",
        metavar="PATH",
        help="A file, perhaps .gz, or for ss2 and horiz a folder. Repeat it for more formats.",
    ),
]
Models = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        "-m",
        metavar="MODEL",
        help="A name or an exported folder. Repeat it for an ensemble.",
        show_default=f"{DEFAULT_MODEL}; with profiles, {DEFAULT_PROFILE_MODEL}",
        autocompletion=list_models,
    ),
]
Device = Annotated[DeviceChoice, typer.Option(help="auto: a working GPU, else CPU.")]
Threads = Annotated[int | None, typer.Option(help="CPU threads.", show_default="all allowed cores")]
Beam = Annotated[int, typer.Option(help="The beam width of a conditioned model.")]
Members = Annotated[
    int | None, typer.Option(help="Use only so many members of an ensemble.", show_default="all")
]
Backbone = Annotated[
    Path | None,
    typer.Option(help="A folder with the backbone's checkpoint, in place of its download."),
]
Labels = Annotated[
    Path | None, typer.Option(help="A FASTA file of labels that pairs with one of sequences.")
]
ProfileFolder = Annotated[
    Path | None, typer.Option("--profile", help="A folder of profiles, named by id.")
]
