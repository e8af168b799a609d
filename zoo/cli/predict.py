"""`zoo predict`."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from zoo.artifacts.registry import (
    DEFAULT_MODEL,
    DEFAULT_PROFILE_MODEL,
    require_profile_model,
    select,
)
from zoo.cli.errors import silence_dask
from zoo.cli.options import (
    Backbone,
    Beam,
    Device,
    Members,
    Models,
    OutputFormat,
    Outputs,
    Tasks,
    Threads,
    task_names,
)
from zoo.cli.outputs import choose_destinations, is_terminal
from zoo.cli.progress import ResidueProgress
from zoo.core.errors import InputError
from zoo.core.protein import Protein
from zoo.decoding.beam import DEFAULT_BEAM
from zoo.io.destinations import STDOUT, Stream, descriptor_of
from zoo.io.output import Job, write_all
from zoo.io.read.inputs import Inputs
from zoo.model import load
from zoo.runtime.cores import available_cores
from zoo.tasks.membrane import class_of
from zoo.tasks.membrane_findings import CLASSES
from zoo.tasks.prediction import Prediction


def predict(
    inputs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="INPUT",
            help="Sequence, structure or profile files; - for stdin; or a sequence in capitals.",
        ),
    ] = None,
    model: Models = None,
    profile: Annotated[
        Path | None, typer.Option(help="A PSSM or alignment, or a folder of them named by id.")
    ] = None,
    database: Annotated[
        str | None, typer.Option(help="Make profiles by searching this BLAST database.")
    ] = None,
    tasks: Tasks = "",
    format: OutputFormat = None,
    output: Outputs = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Continue an interrupted -o run.")
    ] = False,
    restart: Annotated[
        bool, typer.Option("--restart", help="Discard what an interrupted -o run has saved.")
    ] = False,
    device: Device = "auto",
    threads: Threads = None,
    beam: Beam = DEFAULT_BEAM,
    members: Members = None,
    backbone: Backbone = None,
    cluster: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Predict on this Dask scheduler's workers."),
    ] = None,
) -> None:
    """Label every residue of the input proteins."""
    if resume and restart:
        raise InputError("give either --resume or --restart")
    if not inputs:
        if profile is not None and not profile.is_dir():
            inputs, profile = [str(profile.absolute())], None  # A profile holds its sequence.
        elif sys.stdin.isatty():
            raise InputError("no input: give a FASTA file, or - for standard input")
    source = Inputs(inputs or ["-"], profile, database, threads or available_cores())
    with_profiles = profile is not None or database is not None
    if not (model or with_profiles):
        with_profiles = source.are_profiles()
    models = model or [DEFAULT_PROFILE_MODEL if with_profiles else DEFAULT_MODEL]

    # A wrong request should cost no download, so all is checked before the model is loaded.
    manifest = select(models).manifests[0]
    if with_profiles:
        require_profile_model(manifest)
    wanted, offered = task_names(tasks), manifest.architecture.tasks
    destinations = choose_destinations(output or [STDOUT], format, wanted, offered)
    for destination in destinations:
        source.files.refuse_as_output(destination.path)
    if resume and any(isinstance(destination, Stream) for destination in destinations):
        raise InputError("--resume needs the -o of the interrupted run, and only files or folders")
    loaded = load(
        models, device, threads, beam, members=members, backbone=backbone, cluster=cluster
    )
    if cluster is not None:
        silence_dask()

    on_terminal = any(is_terminal(destination.path) for destination in destinations)
    with ResidueProgress(source.estimate_residues) as bar:

        def run(proteins: Iterable[Protein]) -> Iterator[Prediction]:
            for prediction in loaded.predict_many(proteins, bar.advance):
                if on_terminal:
                    bar.hide()
                yield prediction

        job = Job(
            run,
            settings=(beam, loaded.fingerprint),
            refuse_input=source.files.refuse_as_output,
            skipped=bar.skip,
            saved_progress="resume" if resume else "discard" if restart else "refuse",
            kind_of=class_of,
        )
        classes = write_all(job, iter(source), destinations)
    stderr_has_results = any(descriptor_of(own.path) == sys.stderr.fileno() for own in destinations)
    if "" not in classes and not stderr_has_results:
        totals = ", ".join(f"{classes[name]:,} {name}" for name in CLASSES)
        count = "1 protein" if classes.total() == 1 else f"{classes.total():,} proteins"
        typer.echo(f"zoo: {count}: {totals}", err=True)
