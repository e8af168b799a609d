"""`zoo list`."""

from zoo.registry import DEFAULT_MODEL, find, list_models
from zoo.tasks import TASKS


def list_command() -> None:
    """List the shipped models with their tasks, size and scores."""
    from rich.console import Console
    from rich.table import Table

    table = Table(
        "model", "tasks", "size", "Q8 with profile", "Q8 without", box=None, pad_edge=False
    )
    for name in list_models():
        folder, manifest = find(name)
        size = sum((folder / file).stat().st_size for file in manifest.checksums)
        scores = [manifest.scores.get(key) for key in ("cb513_profiles_q8", "cb513_q8")]
        table.add_row(
            name,
            "all nine" if len(manifest.tasks) == len(TASKS) else ",".join(manifest.tasks),
            f"{size / 1e6:.1f} MB",
            *("-" if score is None else f"{score:.1f}" for score in scores),
        )
    console = Console(highlight=False)
    console.print(table)
    console.print(f"\nQ8 is measured on CB513. The default model is {DEFAULT_MODEL}.")
