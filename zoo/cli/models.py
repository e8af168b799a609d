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
        size = f"{sum(p.stat().st_size for p in folder.rglob('*') if p.is_file()) / 1e6:.1f} MB"
        if manifest.architecture.get("frozen"):
            size = f"{manifest.architecture['checkpoint_bytes'] / 1e6:,.0f} MB download"
        scores = [manifest.scores.get(key) for key in ("cb513_profiles_q8", "cb513_q8")]
        table.add_row(
            name,
            "all nine" if len(manifest.tasks) == len(TASKS) else ",".join(manifest.tasks),
            size,
            *("-" if score is None else f"{score:.1f}" for score in scores),
        )
    console = Console(highlight=False)
    console.print(table)
    console.print(f"\nQ8 is measured on CB513. The default model is {DEFAULT_MODEL}.")
