"""`python -m benchmarks accuracy|throughput|cards`."""

from pathlib import Path
from typing import Annotated

import typer

from benchmarks import cards
from benchmarks.store import RESULTS, save
from zoo.cli.errors import run_app

app = typer.Typer(no_args_is_help=True, add_completion=False)
Output = Annotated[Path, typer.Option("--output", "-o", help="The folder for the JSON results.")]


@app.command()
def accuracy(output: Output = RESULTS) -> None:
    """Score the shipped models on the test sets and the validation chains."""
    from benchmarks.accuracy import measure

    results = measure()
    save(output, "accuracy", results)
    print(cards.render("accuracy.md", accuracy=results))


@app.command()
def throughput(
    output: Output = RESULTS,
    residues: Annotated[int, typer.Option(min=1, help="The size of each workload.")] = 60_000,
    repeats: Annotated[int, typer.Option(min=1)] = 3,
) -> None:
    """Time the shipped models beside their baselines, on the CPU."""
    from benchmarks.throughput import measure

    results = measure(residues, repeats)
    save(output, "throughput", results)
    print(cards.render("throughput.md", throughput=results))


@app.command("cards")
def write_cards() -> None:
    """Write the stored results into the model cards, the docs and the manifests."""
    cards.write()


run_app(app, "benchmarks")
