"""Where the data files come from, and where they are kept."""

import json
import os
from pathlib import Path

import pooch

from zoo.core.cache import cache_folder
from zoo.core.errors import ZooError

SOURCES: dict[str, dict[str, str | None]] = json.loads(
    Path(__file__).with_name("sources.json").read_text()
)


def data_folder() -> Path:
    return Path(os.environ.get("ZOO_DATA") or cache_folder() / "data")


def is_at_hand(name: str) -> bool:
    return (data_folder() / name).exists()


def fetch(name: str) -> Path:
    """The path of a data file that matches its checksum, downloaded if need be."""
    path, url, checksum = data_folder() / name, SOURCES[name]["url"], SOURCES[name]["sha256"]
    if path.exists():
        if pooch.file_hash(str(path)) != checksum:
            raise ZooError(f"{path}: the checksum is wrong; remove the file to fetch it again")
        return path
    if url is None:
        raise ZooError(
            f"{path} is missing and has no public download; "
            "train on Zhou & Troyanskaya's arrays with `zoo train --arrays FILE`"
        )
    try:
        pooch.retrieve(url, f"sha256:{checksum}", fname=path.name, path=path.parent)
    except (OSError, ValueError) as error:
        raise ZooError(f"cannot download {name} from {url}: {error}") from error
    return path
