"""The subcommands of `zoo`. Each imports what it needs, to keep start-up short."""

import typer

from zoo.cli.convert import convert
from zoo.cli.data import data
from zoo.cli.evaluate import evaluate
from zoo.cli.models import list_command
from zoo.cli.options import PLAIN_HELP, Version
from zoo.cli.predict import predict
from zoo.cli.train import train

app = typer.Typer(no_args_is_help=True, **PLAIN_HELP)


@app.callback()
def zoo(version: Version = False) -> None:
    """Label every residue of a protein."""


app.command()(predict)
app.command()(convert)
app.command("list")(list_command)
app.command()(train)
app.command()(evaluate)
app.command()(data)
