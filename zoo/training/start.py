"""The trainer of each architecture and recipe."""

from dataclasses import replace

from zoo.architecture import Architecture, ConvArchitecture, WindowArchitecture
from zoo.data.splits import Split
from zoo.training.cnn_trainer import CnnTrainer
from zoo.training.esm_trainer import EsmTrainer
from zoo.training.head_trainer import HeadTrainer
from zoo.training.recipes import CnnRecipe, HeadRecipe, MultitaskRecipe, Recipe
from zoo.training.trainer import Start, Trainer
from zoo.training.window_trainer import WindowTrainer


def make_trainer(
    shape: Architecture, recipe: Recipe, split: Split, seed: int, start: Start = None
) -> Trainer:
    if isinstance(shape, ConvArchitecture):
        assert isinstance(recipe, CnnRecipe)
        return CnnTrainer(shape, recipe, split, seed)
    assert isinstance(recipe, MultitaskRecipe)
    if isinstance(shape, WindowArchitecture):
        return WindowTrainer(shape, recipe, split, seed)
    if isinstance(recipe, HeadRecipe):
        published = start is None or "embedding.table" not in start
        return HeadTrainer(replace(shape, frozen=published), recipe, split, seed, start)
    return EsmTrainer(shape, recipe, split, seed)
