"""How the commands end: one line and an exit status, never a traceback."""

import logging
import os
import sys

import typer

from zoo.errors import ZooError, notices
from zoo.io.escape import plain


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looks up sys.stderr on each use, since a progress bar replaces it.
        print(f"zoo: {plain(record.getMessage())}", file=sys.stderr)


def run_app(app: typer.Typer, name: str) -> None:
    notices.addHandler(_Notices())
    notices.propagate = False
    try:
        typer.main.get_command(app)(prog_name=name)
    except (ZooError, OSError) as error:
        print(f"{name}: error: {plain(str(error))}", file=sys.stderr)
        try:
            sys.stdout.flush()
        except OSError:  # Python would try again on exit, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(2 if isinstance(error, ZooError) else 1)
