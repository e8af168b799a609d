"""`zoo convert`."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from zoo.artifacts.registry import find
from zoo.cli.options import OutputFormat, Outputs, Tasks, task_names
from zoo.cli.outputs import choose_destinations
from zoo.core.errors import InputError
from zoo.io.destinations import STDOUT
from zoo.io.output import write_saved
from zoo.io.read.inputs import InputFiles
from zoo.io.read.results import read_results
from zoo.tasks import TASKS
from zoo.tasks.prediction import Prediction


def convert(
    inputs: Annotated[
        list[Path],
        typer.Argument(metavar="JSONL", help="From zoo predict, perhaps .gz; - for stdin."),
    ],
    tasks: Tasks = "",
    format: OutputFormat = None,
    output: Outputs = None,
    model: Annotated[
        str | None,
        typer.Option("--model", "-m", help="The folder of the model, if it has a task of its own."),
    ] = None,
) -> None:
    """Write saved results in other formats, without predicting again."""
    files = InputFiles()
    for path in inputs:
        files.note(path)
    declared = find(model)[1].architecture.tasks if model else TASKS
    predictions = chain.from_iterable(read_results(path, declared) for path in inputs)
    first = next(predictions)
    offered = {task.name: task for task in first.own_tasks}
    destinations = choose_destinations(output or [STDOUT], format, task_names(tasks), offered)
    for destination in destinations:
        files.refuse_as_output(destination.path)
    needed = {task.name for destination in destinations for task in destination.tasks}
    write_saved(_having(needed, chain([first], predictions)), destinations, files.refuse_as_output)


def _having(tasks: set[str], predictions: Iterable[Prediction]) -> Iterator[Prediction]:
    for prediction in predictions:
        if missing := tasks - {*prediction.labels, *prediction.values}:
            raise InputError(
                f"record {prediction.id!r} has no {min(missing)}, which the first one has; "
                "choose what all have with --tasks"
            )
        yield prediction
