"""`zoo predict`."""

import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

from zoo.cli.options import Backbone, Beam, Device, Members, Models, Threads
from zoo.cli.progress import ResidueProgress
from zoo.errors import InputError
from zoo.io.output import Job, write_path, write_stream
from zoo.io.read.inputs import Inputs
from zoo.io.write import terminal
from zoo.io.write.formats import FORMATS, choose_format
from zoo.model import load
from zoo.prediction import Prediction
from zoo.protein import Protein
from zoo.registry import DEFAULT_MODEL, DEFAULT_PROFILE_MODEL, require_profile_model, select
from zoo.runtime.beam import DEFAULT_BEAM
from zoo.runtime.cores import available_cores


def predict(
    inputs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="INPUT...",
            help="FASTA or profile files, - for standard input, or a sequence in capitals.",
        ),
    ] = None,
    model: Models = None,
    profile: Annotated[
        Path | None, typer.Option(help="A PSSM or alignment, or a folder of them named by id.")
    ] = None,
    database: Annotated[
        str | None, typer.Option(help="Make profiles by searching this BLAST database.")
    ] = None,
    tasks: Annotated[str, typer.Option(help="Such as ss3,ss8.", show_default="all")] = "",
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            "-f",
            help=", ".join(FORMATS) + ".",
            show_default="by extension; text on a terminal; else tsv",
        ),
    ] = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", help="A file, or for ss2 and horiz a folder.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Continue an interrupted -o run.")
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
    # Replacing the file behind /dev/stdout would undo a shell's `>>`.
    output = None if output in ("-", "/dev/stdout") else output
    if resume and output is None:
        raise InputError("--resume needs the -o of the interrupted run")
    if not inputs:
        if profile is not None and not profile.is_dir():
            inputs, profile = [str(profile.absolute())], None  # A profile holds its sequence.
        elif sys.stdin.isatty():
            raise InputError("no input: give a FASTA file, or - for standard input")
    on_terminal = output is None and sys.stdout.isatty()
    chosen = choose_format(format, Path(output) if output else None, on_terminal)
    if chosen.name == "text" and on_terminal and not os.environ.get("NO_COLOR"):
        chosen = replace(chosen, record=partial(terminal.record, colour=True))
    source = Inputs(inputs or ["-"], profile, database, threads or available_cores())
    stream, with_profiles = iter(source), profile is not None or database is not None
    if not (model or with_profiles):  # The input may itself be a profile.
        first = list(islice(stream, 1))
        stream, with_profiles = chain(first, stream), any(p.profile is not None for p in first)
    models = model or [DEFAULT_PROFILE_MODEL if with_profiles else DEFAULT_MODEL]
    manifest = select(models).manifests[0]  # A wrong request should cost no download.
    if with_profiles:
        require_profile_model(manifest)
    names = chosen.choose_tasks(tasks.replace(",", " ").split(), manifest.tasks)
    chosen_tasks = list(manifest.task_table(names).values())
    loaded = load(
        models, device, threads, beam, members=members, backbone=backbone, cluster=cluster
    )

    with ResidueProgress(source.estimate_residues) as bar:

        def run(proteins: Iterable[Protein]) -> Iterator[Prediction]:
            for prediction in loaded.predict_many(proteins, bar.advance):
                if on_terminal:
                    bar.hide()
                yield prediction

        settings = beam, loaded.fingerprint
        job = Job(run, chosen, chosen_tasks, settings, source.refuse_as_output, bar.skip)
        if output is None:
            write_stream(job, stream, sys.stdout.buffer)
        else:
            write_path(job, stream, output, resume)
