"""`zoo train`."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from zoo.architecture import ARCHITECTURES, Architecture
from zoo.cli.options import Labels, ProfileFolder
from zoo.errors import InputError, needs_extra
from zoo.features import Arrays
from zoo.manifest import MANIFEST
from zoo.registry import find
from zoo.weights import load_weights, own_weights

_OWN_VALIDATION_SHARE = 0.15


def train(
    architecture: Annotated[str, typer.Argument(help=", ".join(ARCHITECTURES) + ".")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The run's folder. A run in it is resumed.")
    ],
    data: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Your labelled sequences: three-line FASTA, DSSP files or a folder of those.",
            show_default="the public sets",
        ),
    ] = None,
    labels: Labels = None,
    profile: ProfileFolder = None,
    task: Annotated[
        str | None,
        typer.Option(help="A name for your labels, or one of zoo's tasks.", show_default="label"),
    ] = None,
    recipe: Annotated[
        Literal["default", "paper", "member", "frozen"],
        typer.Option(
            help="paper: Busia & Jaitly's. member: for an ensemble. frozen: an ESM-2 head alone."
        ),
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
    from zoo.data.labelled import read_labelled, task_to_train, with_tasks

    if architecture not in ARCHITECTURES:
        raise InputError(f"no architecture is called {architecture!r}: {', '.join(ARCHITECTURES)}")
    if data and arrays:
        raise InputError("give either your own data or --arrays")
    if not data and (labels or profile or task):
        raise InputError("--labels, --profile and --task describe your own data; name its files")
    shape, chains = ARCHITECTURES[architecture], []
    if profile and shape.family == "esm2":
        raise InputError(f"{architecture} takes no profile")
    if data:  # Read first, so that a bad record is named at once.
        chains = read_labelled(data, labels, profile)
        shape = shape.for_task(task_to_train(chains, task))
        chains = with_tasks(chains, shape.tasks)
    start_weights = _start_weights(start, shape) if start else None

    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    with needs_extra("train"):
        from zoo.data.splits import require_findings, split_by_cluster, structure_split
        from zoo.data.task_splits import multitask_split
        from zoo.data.zhou import read_arrays
        from zoo.training.finish import write_trained
        from zoo.training.recipes import RECIPES, for_own_data, with_changes
        from zoo.training.start import make_trainer
        from zoo.training.trainer import CHECKPOINT

    if architecture not in RECIPES[recipe]:
        raise InputError(f"the {recipe} recipe is for {', '.join(RECIPES[recipe])}")
    chosen = RECIPES[recipe][architecture]
    if data and recipe != "paper":
        chosen = for_own_data(chosen, sum(map(len, chains)))
    chosen = with_changes(chosen, change or [])
    if (output / MANIFEST).exists() and not (output / CHECKPOINT).exists():
        raise InputError(f"{output} already holds a model; use a new folder")
    output.mkdir(parents=True, exist_ok=True)
    typer.echo("Splitting by homology (up to minutes, the first time)", err=True)
    if data:
        split = split_by_cluster(chains, _OWN_VALIDATION_SHARE, seed)
        require_findings(split, shape.tasks[0])
    else:
        public = structure_split if shape.family == "cnn" else multitask_split
        split = public(seed, read_arrays(arrays) if arrays else None)
    trainer = make_trainer(shape, chosen, split, seed, start_weights)
    run = trainer.fit(output, start_weights)
    write_trained(output, output.resolve().name, trainer, run, start and find(start)[1].name)
    typer.echo(f"Wrote {output}, with the weights of epoch {run.best_epoch}", err=True)


def _start_weights(model: str, shape: Architecture) -> Arrays:
    folder, manifest = find(model)
    ours, theirs = asdict(shape), manifest.architecture
    if manifest.members or any(
        ours.get(k) != theirs.get(k) for k in ("family", "repository", "blocks")
    ):
        raise InputError(f"{manifest.name} has another architecture, so --start cannot use it")
    # A frozen model's backbone is the published one, which every run begins with anyway.
    return (own_weights if manifest.architecture.get("frozen") else load_weights)(folder, manifest)
