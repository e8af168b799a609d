"""The pages whose figures are generated from the stored results."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

import zoo
from benchmarks.plot import plot_choice, plot_ensembles
from benchmarks.quoted import NO_SAMPLING, PAPER, QI_TABLE, TABLE_1
from benchmarks.store import stored
from zoo.artifacts.backbone import layout
from zoo.artifacts.registry import find, is_downloaded, select
from zoo.data.sets.binding import METALS
from zoo.families import ARCHITECTURES
from zoo.training.recipes import RECIPES

ROOT = Path(__file__).parent.parent
_SET_TITLES = {
    "cb513_profiles": "CB513, with profiles",
    "cb513": "CB513, no profiles",
    "netsurfp_cb513": "NetSurfP's CB513, no profiles",
    "ts115": "TS115, no profiles",
    "structure_fifth_profiles": "Structure fifth, with profiles",
    "structure_fifth": "Structure fifth, no profiles",
    "geometry_fifth": "Geometry fifth",
    "caid3_pdb": "CAID3 Disorder-PDB",
    "caid3_nox": "CAID3 Disorder-NOX",
    "uniswiss": "UniSwiss, the non-binders",
    "rna_test": "RNA test set",
    **{f"{name}_test": f"{name.title()} test set" for name in METALS},
    "tmbed": "TMbed fold 0",
    "membrane_fifth": "Membrane fifth",
    "coil_fifth": "Coil fifth",
    "dna_129": "DNA_Test_129",
    "ppi_60_profiles": "Test_60, with profiles",
    "ppi_60": "Test_60, no profiles",
}


def _score(score: Sequence[float] | None, digits: int = 1) -> str:
    return "{:.{n}f} ({:.{n}f} to {:.{n}f})".format(*score, n=digits) if score else "-"


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=StrictUndefined,
        extensions=["jinja2.ext.do"],
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["score"] = _score
    environment.filters["value"] = lambda score, digits=1: _score(score, digits).split()[0]
    environment.filters["change"] = lambda s: "{:+.2f} ({:+.2f} to {:+.2f})".format(*s)
    environment.filters["count"] = "{:,}".format
    environment.globals.update(
        paper=PAPER,
        paper_recipes=RECIPES["paper"],
        qi_table=QI_TABLE,
        table_1=TABLE_1,
        no_sampling=NO_SAMPLING,
        tasks=zoo.TASKS,
        set_titles=_SET_TITLES,
    )
    return environment.get_template(template).render(values)


def pages() -> dict[Path, str]:
    names = ("throughput", "paths", "embedding", "ablation_cnn", "ablation_multitask")
    results = {name: stored(name) for name in names}
    models = {name: stored(f"accuracy_{name}") for name in zoo.list_models()}
    cards = {
        ROOT / "model_cards" / f"{name}.md": render(
            f"{name}.md",
            name=name,
            manifest=find(name)[1],
            members=select(name).manifests,
            model=model,
            **results,
        )
        for name, model in models.items()
    }
    results["backbones"] = _backbone_megabytes()
    docs = ("models.md", "benchmarks.md", "ablation.md")
    return cards | {ROOT / "docs" / page: render(page, **results) for page in docs}


def _backbone_megabytes() -> dict[str, dict[str, int]]:
    return {
        name: {
            "download": round(backbone.checkpoint_bytes / 1e6),
            "kept": round(sum(stored.length for stored in layout(backbone).values()) / 1e6),
        }
        for name, shape in ARCHITECTURES.items()
        if is_downloaded(name) and (backbone := shape.backbone)
    }


def headline_scores(name: str) -> dict[str, float]:
    """What `zoo list` shows."""
    sets = stored(f"accuracy_{name}")["sets"]
    keys = [key for key in ("cb513_profiles", "cb513") if key in sets]
    return {f"{key}_q8": sets[key]["ss8"]["accuracy"][0] for key in keys}


def write() -> None:
    for name in zoo.list_models():
        folder, manifest = find(name)
        replace(manifest, scores=headline_scores(name)).write(folder)
    plot_choice(ROOT / "docs" / "models.png")
    plot_ensembles(ROOT / "docs" / "ensembles.png")
    for path, text in pages().items():
        path.write_text(text, "utf-8")
