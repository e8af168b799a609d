"""From what earlier releases stored to today's formats. All of it works on plain JSON values."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec

from zoo.tasks.own import own_task

Fields = dict[str, Any]
_STRUCTURE_TESTS = ("cb513_profiles", "cb513", "netsurfp_cb513", "ts115")
_STRUCTURE_FIFTH = ("structure_fifth_profiles", "structure_fifth")
_OTHER_TESTS = ("tmbed", "membrane_fifth", "coil_fifth", "dna_129", "ppi_60_profiles", "ppi_60")


def manifest_from_version_1(fields: Fields) -> Fields:
    return fields | {
        "architecture": _architecture_from_version_1(fields["architecture"]),
        "kept_from": _kept_from_in_version_1(fields["architecture"], fields["training"]["recipe"]),
        "format_version": 2,
    }


def checkpoint_from_version_1(state: Fields) -> Fields:
    """The public sets of a run with several heads were split less strictly then."""
    settings = state["settings"]
    old = settings["architecture"]
    new = _architecture_from_version_1(old)
    widths = {h["name"]: sum(len(x["letters"]) for x in h["labels"]) for h in new["heads"]}
    kept_from = _kept_from_in_version_1(old, settings["recipe"]) if len(old["heads"]) > 1 else None
    return state | {
        "settings": settings | {"architecture": new | {"heads": widths}},
        "kept_from": kept_from,
        "first_release": {"architecture": new, "recipe": settings["recipe"]},
    }


def _architecture_from_version_1(fields: Fields) -> Fields:
    """Version 1 only named its heads. A user's own task wins over any of ours of that name."""
    if own := fields["own_task"]:
        heads = [msgspec.to_builtins(own_task(**own))]
    else:
        heads = [_tasks_of_version_1()[name] for name in fields["heads"]]
    family = "multitask" if fields["family"] == "window" else fields["family"]
    kept = {key: value for key, value in fields.items() if key != "own_task"}
    return kept | {"heads": heads, "family": family}


def _kept_from_in_version_1(architecture: Fields, recipe: Fields) -> dict[str, str]:
    """Version 1 kept each task only from its own test sets, and did not record even that."""
    if len(architecture["heads"]) > 1:  # Only the public sets train several heads.
        partial = dict.fromkeys((*_STRUCTURE_TESTS, *_STRUCTURE_FIFTH), "partial")
        return partial | dict.fromkeys(_OTHER_TESTS, "full")
    if recipe.get("side_task_weight"):  # Likewise. Of any other run, the data is unknown.
        return dict.fromkeys(_STRUCTURE_TESTS, "full") | dict.fromkeys(_STRUCTURE_FIFTH, "none")
    return {}


@cache
def _tasks_of_version_1() -> Fields:
    """A copy that never changes."""
    return json.loads(files("zoo.tasks").joinpath("version1.json").read_bytes())
