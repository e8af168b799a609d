"""Table 1 of Busia & Jaitly, and their experiment with next-step conditioning."""

import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import keras
import numpy as np

from zoo.architecture import ARCHITECTURES, ConvArchitecture
from zoo.cache import cache_folder
from zoo.data.chain import Chain
from zoo.data.sets import TEST_SETS
from zoo.data.splits import Split, structure_split
from zoo.evaluation.metrics import share_correct
from zoo.manifest import checksum
from zoo.registry import find
from zoo.runtime.labelling import Batch
from zoo.tasks import SS8
from zoo.training.cnn_trainer import CnnTrainer
from zoo.training.examples import to_example, to_rows
from zoo.training.recipes import RECIPES, CnnRecipe
from zoo.training.rules import true_labels
from zoo.training.trainer import Start
from zoo.weights import load_weights

_FINAL = ConvArchitecture()
_PLAIN = replace(_FINAL, skip_filters=0)
_SMALL = replace(_PLAIN, blocks=1, multi_widths=(3, 5, 7), multi_filters=32, single_width=0)
# A block of one single-scale convolution is a multi-scale one with one width.
_ONE_SCALE = replace(_SMALL, multi_widths=(7,), window=17, dense_layers=5)
ROWS = [
    ARCHITECTURES["window_mlp"],
    _ONE_SCALE,
    replace(_ONE_SCALE, blocks=2),
    replace(_SMALL, dense_layers=5),
    _SMALL,
    replace(_SMALL, single_width=7, single_filters=32),
    _PLAIN,
    replace(_PLAIN, blocks=5),
    _FINAL,
]
BEAMS = (1, 2, 4, 8, 16)
Sets = dict[str, list[Chain]]


def measure(epochs: int) -> dict[str, Any]:
    split = structure_split(seed=0)
    sets = {"validation": split.validation, "cb513_profiles": TEST_SETS["cb513_profiles"]()}
    return {
        "recipe": asdict(row_recipe(epochs)),
        "rows": [row(shape, row_recipe(epochs), split, sets) for shape in ROWS],
        "conditioning": {
            name: conditioning(recipe, load_weights(*find("cnn")), split, sets)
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
        "architecture": asdict(shape),
        "steps": int(trainer.model.optimizer.iterations.numpy()),
        "q8": {name: _q8(trainer, chains) for name, chains in sets.items()},
    }


def conditioning(
    recipe: CnnRecipe, start: Start, split: Split, sets: Sets, shape: ConvArchitecture = _FINAL
) -> dict[str, Any]:
    trainer = train(replace(shape, conditioned=True), recipe, split, start)
    return {
        "recipe": asdict(recipe),
        "fed_back": {name: _fed_back_q8(trainer, chains) for name, chains in sets.items()},
        "beams": {
            beam: {name: _q8(trainer, chains, beam) for name, chains in sets.items()}
            for beam in BEAMS
        },
    }


def train(
    shape: ConvArchitecture, recipe: CnnRecipe, split: Split, start: Start = None
) -> CnnTrainer:
    """The run stays in the cache, so that a killed ablation resumes."""
    keras.backend.clear_session()
    trainer = CnnTrainer(shape, recipe, split, seed=0)
    folder = cache_folder() / "ablation" / checksum(repr(trainer.settings(start)).encode())[:16]
    print(f"training in {folder}", file=sys.stderr)
    trainer.fit(folder, start)
    return trainer


def _q8(trainer: CnnTrainer, chains: Sequence[Chain], beam: int = 1) -> float:
    scored = trainer.score(chains, beam)
    if trainer.architecture.conditioned:
        labels = np.concatenate([own.path for own in scored])
    else:
        labels = Batch(scored).scores["ss8"].argmax(axis=0)
    return round(100 * share_correct(true_labels(chains, SS8), labels), 2)


def _fed_back_q8(trainer: CnnTrainer, chains: Sequence[Chain]) -> float:
    examples = [to_example(chain, [SS8]) for chain in chains]
    truth = [example.targets["ss8"] for example in examples]
    inputs, targets = to_rows(examples, trainer.architecture.margin, 2048, truth)
    outputs = trainer.model.predict(inputs, batch_size=1, verbose=0)["ss8"]
    return round(100 * share_correct(targets["ss8"], outputs.argmax(axis=2)), 2)
