"""Where downloads and derived files are kept."""

import os
from pathlib import Path

import pooch


def cache_folder() -> Path:
    """Apart from `ZOO_DATA`, which may be read-only."""
    return Path(os.environ.get("ZOO_CACHE") or pooch.os_cache("protein-zoo"))
