"""`zoo train`."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from zoo.errors import InputError, needs_extra
from zoo.manifest import MANIFEST
from zoo.registry import find


def train(
    architecture: Literal["cnn", "conditioned_cnn", "multitask", "esm2_8m"],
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
        from zoo.data.zhou import read_arrays
        from zoo.training.finish import write_trained
        from zoo.training.recipes import RECIPES, with_changes
        from zoo.training.start import make_trainer
        from zoo.training.trainer import CHECKPOINT
        from zoo.weights import load_weights

    if architecture not in RECIPES[recipe]:
        raise InputError(f"the {recipe} recipe is for {' and '.join(RECIPES[recipe])}")
    chosen = with_changes(RECIPES[recipe][architecture], change or [])
    start_weights = load_weights(*find(start)) if start else None
    if (output / MANIFEST).exists() and not (output / CHECKPOINT).exists():
        raise InputError(f"{output} already holds a model; use a new folder")
    output.mkdir(parents=True, exist_ok=True)
    typer.echo("Filtering and splitting by homology (minutes, the first time)", err=True)
    with_profiles = read_arrays(arrays) if arrays else None
    trainer = make_trainer(ARCHITECTURES[architecture], chosen, seed, with_profiles)
    run = trainer.fit(output, start_weights)
    write_trained(output, output.resolve().name, trainer, run)
    typer.echo(f"Wrote {output}, with the weights of epoch {run.best_epoch}", err=True)
