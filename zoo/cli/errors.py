"""How the commands end: one line and an exit status, never a traceback."""

import errno
import logging
import os
import sys

import typer

from zoo.core.errors import ZooError, notices
from zoo.io.escape import plain


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looks up sys.stderr on each use, since a progress bar replaces it.
        print(f"zoo: {plain(record.getMessage())}", file=sys.stderr)


def run_app(app: typer.Typer, name: str) -> None:
    notices.addHandler(_Notices())
    notices.propagate = False
    try:
        try:
            typer.main.get_command(app)(prog_name=name)
        finally:
            sys.stdout.flush()
    except (ZooError, OSError, MemoryError) as error:
        if not isinstance(error, BrokenPipeError):  # As after `| head`, which is no fault.
            print(f"{name}: error: {plain(_reason(error))}", file=sys.stderr)
        # Python would flush again on exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(2 if isinstance(error, ZooError) else 1)


def _reason(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError) and error.errno == errno.EBADF:
        return "the output is closed"
    return str(error)


def silence_dask() -> None:
    """Once imported, it logs a traceback for each attempt to reach a scheduler that has died."""
    for name in list(logging.root.manager.loggerDict):
        if name.startswith(("distributed", "tornado", "asyncio")):
            logging.getLogger(name).disabled = True
