"""`zoo list`."""

from zoo.artifacts.registry import DEFAULT_MODEL, find, is_downloaded, list_models, select


def list_command() -> None:
    """List the shipped models with their tasks, size and scores."""
    from rich.console import Console
    from rich.table import Column, Table

    names = Column("model", no_wrap=True)  # Never cut short: they are what users type.
    table = Table(names, "tasks", "size", "Q8 profile", "Q8 sequence", box=None, pad_edge=False)
    for name in list_models():
        manifest = find(name)[1]
        files = [path for folder, _ in select(name).members for path in folder.iterdir()]
        size = f"{sum(path.stat().st_size for path in files) / 1e6:.1f} MB"
        if is_downloaded(name) and (backbone := manifest.architecture.backbone):
            size = f"{backbone.checkpoint_bytes / 1e6:,.0f} MB download"
        tasks = manifest.architecture.tasks
        scores = [manifest.scores.get(key) for key in ("cb513_profiles_q8", "cb513_q8")]
        table.add_row(
            name,
            ",".join(tasks) if len(tasks) <= 2 else f"{len(tasks)} tasks",
            size,
            *("-" if score is None else f"{score:.1f}" for score in scores),
        )
    console = Console(highlight=False)
    console.print(table)
    console.print(f"\nQ8 is on CB513, with and without profiles. The default is {DEFAULT_MODEL}.")
