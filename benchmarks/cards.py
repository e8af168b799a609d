"""The pages whose figures are generated from the stored results."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

import zoo
from benchmarks.quoted import PAPER
from benchmarks.store import stored
from zoo.evaluation.metrics import Score
from zoo.registry import find

ROOT = Path(__file__).parent.parent
_SET_TITLES = {
    "cb513_profiles": "CB513, with profiles",
    "cb513": "CB513, no profiles",
    "netsurfp_cb513": "NetSurfP's CB513, no profiles",
    "ts115": "TS115, no profiles",
    "validation": "Validation chains, with profiles",
}


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["score"] = lambda score: str(Score(*score))
    environment.filters["count"] = "{:,}".format
    environment.globals.update(paper=PAPER, set_titles=_SET_TITLES)
    return environment.get_template(template).render(values)


def pages() -> dict[Path, str]:
    results = {"accuracy": stored("accuracy"), "throughput": stored("throughput")}
    cards = {
        ROOT / "model_cards" / f"{name}.md": render(
            f"{name}.md", name=name, manifest=find(name)[1], **results
        )
        for name in zoo.list_models()
    }
    return cards | {ROOT / "docs" / "benchmarks.md": render("benchmarks.md", **results)}


def headline_scores(name: str) -> dict[str, float]:
    """What `zoo list` shows."""
    sets = stored("accuracy")["models"][name]["sets"]
    return {f"{key}_q8": sets[key]["q8"][0] for key in ("cb513_profiles", "cb513")}


def write() -> None:
    for name in zoo.list_models():
        folder, manifest = find(name)
        replace(manifest, scores=headline_scores(name)).write(folder)
    for path, text in pages().items():
        path.write_text(text, "utf-8")
