"""Table 1 of Busia & Jaitly, and their experiment with next-step conditioning."""

import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import keras
import msgspec
import numpy as np

from zoo.artifacts.manifest import checksum
from zoo.core.cache import cache_folder
from zoo.core.chain import Chain
from zoo.data.catalogue import public_split
from zoo.data.sets import cb513
from zoo.data.splits import Split
from zoo.families.cnn.architecture import PRESETS, BusiaJaitlyArchitecture
from zoo.families.rows import Example, is_known
from zoo.tasks import SS8
from zoo.tasks.metrics import share_correct
from zoo.training.recipes import RECIPES, CnnRecipe
from zoo.training.scheduled_sampling import KerasDecoder
from zoo.training.start import FROM_SCRATCH, Start
from zoo.training.trainer import Trainer

_FINAL = PRESETS["cnn"]
_PLAIN = _FINAL.changed(skip_filters=0)
_SMALL = _PLAIN.changed(blocks=1, multi_widths=(3, 5, 7), multi_filters=32, single_width=0)
# A block of one single-scale convolution is a multi-scale one with one width.
_ONE_SCALE = _SMALL.changed(multi_widths=(7,), window=17, dense_layers=5)
ROWS = [
    PRESETS["window_mlp"],
    _ONE_SCALE,
    _ONE_SCALE.changed(blocks=2),
    _SMALL.changed(dense_layers=5),
    _SMALL,
    _SMALL.changed(single_width=7, single_filters=32),
    _PLAIN,
    _PLAIN.changed(blocks=5),
    _FINAL,
]
BEAMS = (1, 2, 4, 8, 16)
Sets = dict[str, list[Chain]]


def measure(epochs: int) -> dict[str, Any]:
    split = public_split([SS8], seed=0, holds_out_every_test=False)[0]
    sets = {"validation": split.validation, "cb513_profiles": cb513.with_profiles()}
    return {
        "recipe": asdict(row_recipe(epochs)),
        "rows": [row(shape, row_recipe(epochs), split, sets) for shape in ROWS],
        "conditioning": {
            name: conditioning(recipe, Start.of("cnn", _FINAL), split, sets)
            for name, recipe in conditioning_recipes().items()
        },
    }


def row_recipe(epochs: int) -> CnnRecipe:
    """A short run cannot overfit much, and only chains with profiles are scored."""
    recipe = RECIPES["member"]["cnn"]
    assert isinstance(recipe, CnnRecipe)
    return replace(recipe, epochs=epochs, bare_chain_share=0.0, profile_dropout=0.0)


def conditioning_recipes() -> dict[str, CnnRecipe]:
    recipe = RECIPES["member"]["conditioned_cnn"]
    assert isinstance(recipe, CnnRecipe)
    return {"with": recipe, "without": replace(recipe, sampling_start=0.0, sampling_limit=0.0)}


def row(shape: Any, recipe: CnnRecipe, split: Split, sets: Sets) -> dict[str, Any]:
    trainer = train(shape, recipe, split)
    return {
        "architecture": msgspec.to_builtins(shape) | {"heads": shape.head_names},
        "steps": int(trainer.model.optimizer.iterations.numpy()),
        "q8": {name: _q8(trainer, chains) for name, chains in sets.items()},
    }


def conditioning(
    recipe: CnnRecipe,
    start: Start,
    split: Split,
    sets: Sets,
    shape: BusiaJaitlyArchitecture = _FINAL,
) -> dict[str, Any]:
    trainer = train(shape.changed(conditioned=True), recipe, split, start)
    return {
        "recipe": asdict(recipe),
        "fed_back": {name: _fed_back_q8(trainer, chains) for name, chains in sets.items()},
        "beams": {
            beam: {name: _q8(trainer, chains, beam) for name, chains in sets.items()}
            for beam in BEAMS
        },
    }


def train(
    shape: BusiaJaitlyArchitecture, recipe: CnnRecipe, split: Split, start: Start = FROM_SCRATCH
) -> Trainer:
    """The run stays in the cache, so that a killed ablation resumes."""
    keras.backend.clear_session()
    trainer = Trainer(shape, recipe, split, start=start)
    folder = cache_folder() / "ablation" / checksum(repr(trainer.settings()).encode())[:16]
    print(f"training in {folder}", file=sys.stderr)
    trainer.fit(folder)
    return trainer


def _q8(trainer: Trainer, chains: Sequence[Chain], beam: int = 1) -> float:
    shape = trainer.plan.architecture
    paths: list[Any]
    if step := shape.build_step():
        paths = [own.path for own in KerasDecoder(shape, step, trainer.model).score(chains, beam)]
    else:
        paths = [own.heads["ss8"].argmax(axis=1) for own in trainer.plan.score(chains)]
    return round(100 * share_correct(SS8.true_columns(chains), np.concatenate(paths)), 2)


def _fed_back_q8(trainer: Trainer, chains: Sequence[Chain]) -> float:
    shape: Any = trainer.plan.architecture
    inputs, targets = shape.rows([Example.of(chain, [SS8]) for chain in chains], 2048)
    outputs = trainer.model.predict(inputs, batch_size=1, verbose=0)
    known = is_known(targets["ss8"])
    return round(SS8.validation_score(targets["ss8"][known], outputs["ss8"][known]), 2)
