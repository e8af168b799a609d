"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from zoo.artifacts.registry import DEFAULT_MODEL, DEFAULT_PROFILE_MODEL

Models = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        "-m",
        help="A name or an exported folder. Repeat it for an ensemble.",
        show_default=f"{DEFAULT_MODEL}; with profiles, {DEFAULT_PROFILE_MODEL}",
    ),
]
Device = Annotated[
    Literal["auto", "cpu", "cuda"], typer.Option(help="auto: a working GPU, else CPU.")
]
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
