"""`zoo train`."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from zoo.errors import InputError, needs_extra
from zoo.manifest import MANIFEST
from zoo.registry import find


def train(
    architecture: Literal["cnn", "conditioned_cnn"],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The run's folder. A run in it is resumed.")
    ],
    recipe: Annotated[
        Literal["default", "paper"], typer.Option(help="paper: Busia & Jaitly's hyperparameters.")
    ] = "default",
    change: Annotated[
        list[str] | None, typer.Option("--set", help="Change the recipe, as in --set epochs=5.")
    ] = None,
    start: Annotated[str | None, typer.Option(help="Start from this model's weights.")] = None,
    arrays: Annotated[
        Path | None, typer.Option(help="Zhou & Troyanskaya's CullPDB .npy.gz, as the profile set.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="For the split, weights and order.")] = 0,
) -> None:
    """Train a model. Export the result with zoo-export to predict with it."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    with needs_extra("train"):
        from zoo.architecture import ARCHITECTURES
        from zoo.data.splits import structure_split
        from zoo.data.zhou import read_arrays
        from zoo.training.finish import write_trained
        from zoo.training.recipes import RECIPES, with_changes
        from zoo.training.trainer import CHECKPOINT, Trainer
        from zoo.weights import load_weights

    chosen = with_changes(RECIPES[recipe][architecture], change or [])
    start_weights = load_weights(*find(start)) if start else None
    if (output / MANIFEST).exists() and not (output / CHECKPOINT).exists():
        raise InputError(f"{output} already holds a model; use a new folder")
    output.mkdir(parents=True, exist_ok=True)
    typer.echo("Filtering and splitting by homology (minutes, the first time)", err=True)
    split = structure_split(seed, read_arrays(arrays) if arrays else None)
    trainer = Trainer(ARCHITECTURES[architecture], chosen, split, seed)
    run = trainer.fit(output, start_weights)
    manifest = write_trained(output, output.resolve().name, trainer, run)
    q8 = manifest.training["validation_q8"]["with_profile"]
    typer.echo(f"Wrote {output}: epoch {run.best_epoch}, validation Q8 {q8}", err=True)
