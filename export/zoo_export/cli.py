"""The `zoo-export` command."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from zoo.cli.options import PLAIN_HELP, Version
from zoo_export.export import export

app = typer.Typer(add_completion=False, **PLAIN_HELP)


@app.command()
def export_model(
    models: Annotated[
        list[str],
        typer.Argument(
            metavar="MODEL",
            help="A shipped model, or a folder from `zoo train`. Several make an ensemble.",
        ),
    ],
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    format: Literal["onnx", "savedmodel"] = "onnx",
    int8: Annotated[bool, typer.Option("--int8", help="Store large kernels as int8.")] = False,
    version: Version = False,
) -> None:
    """Export a model, and fail if its outputs differ from Keras's on real proteins."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    os.environ["CUDA_VISIBLE_DEVICES"] = "-1"  # TF32 on a GPU would fail the comparison.
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    difference = export(models, folder, format, int8)
    typer.echo(f"Wrote {folder}; probabilities are within {difference:.1g} of Keras's", err=True)
