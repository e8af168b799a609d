"""The whole state of a run in one file, replaced atomically, so that a kill loses little."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import keras
import msgspec
import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from zoo.artifacts.migrations import checkpoint_from_version_1
from zoo.core.errors import InputError, notices
from zoo.core.files import replacing
from zoo.families import AnyArchitecture
from zoo.families.base import Architecture
from zoo.families.keras_weights import get_weights, set_weights
from zoo.training.recipes import Recipe

CHECKPOINT = "checkpoint.safetensors"
CHECKPOINT_VERSION = 2


@dataclass
class Run:
    settings: dict[str, Any]
    """All that decides the result. A run only resumes under the same settings."""
    history: list[dict[str, float]] = field(default_factory=list)
    """One entry a finished epoch."""
    best: dict[str, np.ndarray] = field(default_factory=dict)
    """The weights of the epoch with the best validation score."""
    kept_from: dict[str, Any] | None = None
    """Set if the first epochs trained on another split: how far that was from each test set."""
    first_release: dict[str, Any] | None = None
    """The whole architecture and the recipe, if release 0.1.0 began the run."""
    partial_epochs: int = 0

    @property
    def best_epoch(self) -> int:
        skipped = min(self.partial_epochs, len(self.history) - 1)
        return 1 + skipped + int(np.argmax([e["validation"] for e in self.history[skipped:]]))


def save_checkpoint(path: Path, run: Run, model: keras.Model) -> None:
    optimizer = {str(i): np.asarray(v.numpy()) for i, v in enumerate(model.optimizer.variables)}
    groups = {"model": get_weights(model), "optimizer": optimizer, "best": run.best}
    tensors = {f"{group}/{k}": v for group, arrays in groups.items() for k, v in arrays.items()}
    state = {
        "version": CHECKPOINT_VERSION,
        "settings": run.settings,
        "history": run.history,
        "kept_from": run.kept_from,
        "first_release": run.first_release,
    }
    with replacing(path) as partial:
        save_file(tensors, partial, {"run": json.dumps(state)})


def restore_checkpoint(path: Path, settings: dict[str, Any], model: keras.Model) -> Run:
    groups: dict[str, dict[str, np.ndarray]] = {"model": {}, "optimizer": {}, "best": {}}
    state, wanted = _read_state(path), json.loads(json.dumps(settings))
    with safe_open(path, "numpy") as file:
        for key in file.keys():  # noqa: SIM118 (the handle is not iterable)
            group, name = key.split("/", 1)
            groups[group][name] = file.get_tensor(key)
    if state["version"] == 1:
        for part in ("architecture", "recipe"):  # Since then, they have gained fields.
            state["settings"][part] = wanted[part] | state["settings"][part]
        if state["kept_from"] and state["settings"]["data"] != wanted["data"]:
            notices.warning("%s began on an earlier split, and goes on with today's", path)
            state["settings"]["data"] = wanted["data"]
    if changed := [key for key in wanted if wanted[key] != state["settings"].get(key)]:
        raise InputError(f"{path} is a run with another {', '.join(changed)}; use a new folder")
    set_weights(model, groups["model"])
    for index, variable in enumerate(model.optimizer.variables):
        variable.assign(groups["optimizer"][str(index)])
    return Run(
        settings, state["history"], groups["best"], state["kept_from"], state["first_release"]
    )


def first_release_settings(
    path: Path, architecture: Architecture, recipe: Recipe
) -> tuple[Architecture, Recipe]:
    """A language model's defaults have changed, so a run of release 0.1.0 keeps its own."""
    if path.exists() and architecture.backbone and (began := _read_state(path)["first_release"]):
        theirs = msgspec.convert(began["architecture"], AnyArchitecture)
        if theirs.lineage == architecture.lineage:
            return theirs, msgspec.convert(began["recipe"], type(recipe))
    return architecture, recipe


def _read_state(path: Path) -> dict[str, Any]:
    with safe_open(path, "numpy") as file:
        state = json.loads(file.metadata()["run"])
    if state["version"] > CHECKPOINT_VERSION:
        raise InputError(f"{path}: written by a newer release of zoo")
    return checkpoint_from_version_1(state) if state["version"] == 1 else state
