"""The errors that a user can mend, and notices about input that was accepted."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

notices = logging.getLogger("zoo")


class ZooError(Exception):
    """A problem with the request or the environment. The message is one line for the user."""


class InputError(ZooError, ValueError):
    """A sequence, profile or file that cannot be used."""


class DeviceError(ZooError, RuntimeError):
    """The requested device does not work."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place`, such as a file, before the message of an InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional part."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ZooError(
            f"{error.name} is not installed; install protein-zoo with its [{extra}] extra"
        ) from error
