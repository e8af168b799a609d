"""The subcommands of `zoo`. Each imports what it needs, to keep start-up short."""

import typer

from zoo.cli.data import data
from zoo.cli.evaluate import evaluate
from zoo.cli.models import list_command
from zoo.cli.predict import predict
from zoo.cli.train import train

app = typer.Typer(
    help="Label every residue of a protein.", no_args_is_help=True, add_completion=False
)
app.command()(predict)
app.command("list")(list_command)
app.command()(train)
app.command()(evaluate)
app.command()(data)
