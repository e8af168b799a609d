"""`python -m benchmarks accuracy|throughput|paths|ablation|embedding|cards`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import zoo
from benchmarks import cards
from benchmarks.store import RESULTS, save
from zoo.cli.errors import run_app
from zoo.cli.options import PLAIN_HELP
from zoo.data.splits import FOLDS

app = typer.Typer(no_args_is_help=True, add_completion=False, **PLAIN_HELP)
Output = Annotated[Path, typer.Option("--output", "-o", help="The folder for the results.")]


@app.command()
def accuracy(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="Shipped models and test sets.", show_default="all of each"),
    ] = None,
    output: Output = RESULTS,
) -> None:
    """Score shipped models on their test sets. With named sets, nothing is stored."""
    from benchmarks.accuracy import measure, measure_sets
    from zoo.data.catalogue import held_out_sets

    sets = [name for name in names or [] if name in held_out_sets()]
    models = [name for name in names or [] if name not in sets] or zoo.list_models()
    if unknown := set(models) - set(zoo.list_models()):
        raise zoo.InputError(
            f"{min(unknown)!r} is no shipped model or test set; use `zoo evaluate` for a folder"
        )
    for name in models:
        if sets:
            print(cards.render("scores.md", name=name, sets=measure_sets(name, sets)))
        else:
            save(output, f"accuracy_{name}", results := measure(name))
            print(cards.render("accuracy.md", name=name, model=results))


@app.command()
def throughput(
    output: Output = RESULTS,
    residues: Annotated[int, typer.Option(min=1, help="The size of each workload.")] = 60_000,
    repeats: Annotated[int, typer.Option(min=1)] = 3,
    peers: Annotated[bool, typer.Option(help="Also time reprof and transformers.")] = False,
    device: Literal["cpu", "cuda", "webgpu"] = "cpu",
) -> None:
    """Time the shipped models and, on the CPU, their baselines."""
    from benchmarks.throughput import measure

    results = measure(residues, repeats, peers, device)
    save(output, "throughput" if device == "cpu" else f"throughput_{device}", results)
    print(cards.render("throughput.md", throughput=results))


@app.command()
def paths(
    output: Output = RESULTS,
    seconds: Annotated[float, typer.Option(min=0.1, help="For a model on a large input.")] = 3,
    repeats: Annotated[int, typer.Option(min=1, help="Of the short runs.")] = 3,
) -> None:
    """Time every model, reader and writer on small and large inputs, on the CPU."""
    from benchmarks.paths import measure

    results = measure(seconds, repeats)
    save(output, "paths", results)
    print(cards.render("paths.md", paths=results))


@app.command()
def ablation(
    model: Literal["cnn", "multitask"],
    output: Output = RESULTS,
    epochs: Annotated[int, typer.Option(min=1, help="cnn: for each row.")] = 3,
    folds: Annotated[int, typer.Option(min=1, max=FOLDS, help="multitask.")] = 1,
    residues: Annotated[int, typer.Option(min=10_000, help="multitask: for each task.")] = 600_000,
) -> None:
    """Train and score the variants of Busia & Jaitly's Table 1, or of Qi et al.'s Table 2."""
    from benchmarks import cnn_ablation, multitask_ablation

    if model == "cnn":
        results = cnn_ablation.measure(epochs)
    else:
        results = multitask_ablation.measure(folds, residues)
    save(output, f"ablation_{model}", results)
    print(cards.render(f"ablation_{model}.md", ablation=results))


@app.command()
def embedding(output: Output = RESULTS) -> None:
    """Train the natural-protein task, plot its embedding and compare it with BLOSUM62."""
    from benchmarks.embedding import measure

    output.mkdir(parents=True, exist_ok=True)
    results = measure(output / "embedding.png")
    save(output, "embedding", results)
    print(cards.render("embedding.md", embedding=results))


@app.command("cards")
def write_cards() -> None:
    """Write the stored results into the model cards, the docs and the manifests."""
    cards.write()


run_app(app, "benchmarks")
