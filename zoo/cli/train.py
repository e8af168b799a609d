"""`zoo train`."""

import os
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from zoo.artifacts.manifest import MANIFEST, Separation
from zoo.cli.options import Labels, ProfileFolder
from zoo.core.errors import InputError, needs_extra
from zoo.families import ARCHITECTURES
from zoo.tasks.letters import LetterTask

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
        Literal["default", "student", "paper", "member", "frozen", "fine_tune"],
        typer.Option(
            help="student: of a language model. paper: Busia & Jaitly's. "
            "member: for an ensemble. frozen: the head alone. fine_tune: all weights, on a GPU."
        ),
    ] = "default",
    change: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help="Change the recipe, as in --set epochs=5."
        ),
    ] = None,
    start: Annotated[str | None, typer.Option(help="Start from this model's weights.")] = None,
    arrays: Annotated[
        Path | None, typer.Option(help="Zhou & Troyanskaya's CullPDB .npy.gz, as the profile set.")
    ] = None,
    dssp: Annotated[
        Path | None, typer.Option(help="A folder of DSSP files, as the set of areas and angles.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="For the split, weights and order.")] = 0,
) -> None:
    """Train a model. Export the result with zoo-export to predict with it."""
    from zoo.data.labelled import read_labelled
    from zoo.data.task_choice import task_to_train, with_tasks
    from zoo.training.start import FROM_SCRATCH, Start

    if architecture not in ARCHITECTURES:
        raise InputError(f"no architecture is called {architecture!r}: {', '.join(ARCHITECTURES)}")
    if data and (arrays or dssp):
        raise InputError(f"give either your own data or {'--arrays' if arrays else '--dssp'}")
    if not data and (labels or profile or task):
        raise InputError("--labels, --profile and --task describe your own data; name its files")
    shape, chains = ARCHITECTURES[architecture], []
    if profile and not shape.takes_profile:
        raise InputError(f"{architecture} takes no profile")
    if data:  # Read first, so that a bad record is named at once.
        chains = read_labelled(data, labels, profile)
        own_task = task_to_train(chains, task)
        shape, chains = shape.changed(heads=(own_task,)), with_tasks(chains, [own_task])
        if shape.decoder == "beam" and not isinstance(own_task, LetterTask):
            raise InputError(f"{architecture} feeds letters back, so it cannot learn numbers")
    begin = Start.of(start, shape) if start else FROM_SCRATCH
    shape = begin.fitted(shape)

    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    with needs_extra("train"):
        from zoo.data.catalogue import OURS
        from zoo.data.sets import zhou
        from zoo.data.splits import require_findings, split_by_cluster
        from zoo.training.checkpoint import CHECKPOINT, first_release_settings
        from zoo.training.finish import write_trained
        from zoo.training.public_data import public_data, with_labelled_heads
        from zoo.training.recipes import RECIPES, for_own_data, with_changes
        from zoo.training.trainer import Trainer

    if architecture not in RECIPES[recipe]:
        raise InputError(f"the {recipe} recipe is for {', '.join(RECIPES[recipe])}")
    chosen = RECIPES[recipe][architecture]
    if data and recipe != "paper":
        chosen = for_own_data(chosen, sum(map(len, chains)))
    shape, chosen = first_release_settings(output / CHECKPOINT, shape, chosen)
    chosen = with_changes(chosen, change or [])
    if (output / MANIFEST).exists() and not (output / CHECKPOINT).exists():
        raise InputError(f"{output} already holds a model; use a new folder")
    output.mkdir(parents=True, exist_ok=True)
    typer.echo("Splitting by homology (up to minutes, the first time)", err=True)
    kept_from: dict[str, Separation] = {}
    if data:
        split = split_by_cluster(chains, _OWN_VALIDATION_SHARE, seed)
        require_findings(split, own_task)
    else:
        stand_ins = OURS
        if arrays:
            stand_ins = stand_ins._replace(profiles=cache(partial(zhou.read_arrays, arrays)))
        if dssp:
            stand_ins = stand_ins._replace(geometry=cache(partial(read_labelled, [dssp])))
        split, kept_from = public_data(shape.heads, chosen, seed, stand_ins)
        shape = with_labelled_heads(shape, split)
    trainer = Trainer(shape, chosen, split, seed, begin)
    run = trainer.fit(output)
    write_trained(output, output.resolve().name, trainer, run, kept_from)
    typer.echo(f"Wrote {output}, with the weights of epoch {run.best_epoch}", err=True)
