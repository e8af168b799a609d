"""The `zoo` command, and how every command starts."""

import os
import signal
import sys
from importlib import import_module

_INTERRUPTED = 130


def main() -> None:
    start("zoo.cli.app", "zoo")


def start(module: str, name: str) -> None:
    """Import `module` and run its `app` as the command `name`."""
    # Ctrl-C inside an import gives a traceback or an ImportError, and nothing needs saving yet.
    usual = signal.getsignal(signal.SIGINT)
    if usual is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda *_: os._exit(_INTERRUPTED))
    _fill_closed_streams()
    app = import_module(module).app
    from zoo.cli.errors import run_app

    try:
        signal.signal(signal.SIGINT, usual)
        run_app(app, name)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


def _fill_closed_streams() -> None:
    """Otherwise the next file that is opened would take the number of a closed one."""
    for name, mode in [("stdin", "r"), ("stdout", "w"), ("stderr", "w")]:
        if getattr(sys, name) is None:
            # Standard output is opened for reading, so that results do not vanish without an error.
            descriptor = os.open(os.devnull, os.O_RDONLY if name == "stdout" else os.O_RDWR)
            setattr(sys, name, os.fdopen(descriptor, mode))
