"""The current results, as JSON."""

import json
from pathlib import Path
from typing import Any

from zoo.core.files import replacing

RESULTS = Path(__file__).with_name("results")


def save(folder: Path, name: str, results: dict[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / f"{name}.json") as partial:
        partial.write_text(json.dumps(results, indent=1) + "\n")


def stored(name: str) -> dict[str, Any]:
    return json.loads((RESULTS / f"{name}.json").read_bytes())
