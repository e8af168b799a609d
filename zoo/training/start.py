"""The trainer and the data of each architecture."""

from collections.abc import Sequence

from zoo.architecture import Architecture, ConvArchitecture
from zoo.data.chain import Chain
from zoo.data.splits import structure_split
from zoo.data.task_splits import multitask_split
from zoo.training.cnn_trainer import CnnTrainer
from zoo.training.multitask_trainer import MultitaskTrainer
from zoo.training.recipes import CnnRecipe, MultitaskRecipe, Recipe
from zoo.training.trainer import Trainer


def make_trainer(
    architecture: Architecture, recipe: Recipe, seed: int, with_profiles: Sequence[Chain] | None
) -> Trainer:
    if isinstance(architecture, ConvArchitecture):
        assert isinstance(recipe, CnnRecipe)
        return CnnTrainer(architecture, recipe, structure_split(seed, with_profiles), seed)
    assert isinstance(recipe, MultitaskRecipe)
    return MultitaskTrainer(architecture, recipe, multitask_split(seed, with_profiles), seed)
