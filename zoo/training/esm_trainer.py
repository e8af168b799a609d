"""Fine-tuning a language model together with its head."""

from collections.abc import Sequence

import numpy as np

from zoo.architecture import EsmArchitecture
from zoo.backbone import checkpoint_weights
from zoo.data.chain import Chain
from zoo.features import Arrays
from zoo.hub import checkpoint
from zoo.training.examples import LONGEST_CROP, Rows, augment, token_batches
from zoo.training.multitask_trainer import MultitaskTrainer
from zoo.training.recipes import MultitaskRecipe
from zoo.training.trainer import Start


class EsmTrainer(MultitaskTrainer):
    architecture: EsmArchitecture
    longest = LONGEST_CROP

    def _cut(
        self, chains: Sequence[Chain], recipe: MultitaskRecipe, rng: np.random.Generator
    ) -> list[Rows]:
        examples = [augment(chain, self.architecture.tasks, recipe, rng) for chain in chains]
        return token_batches(examples, recipe.batch_residues, rng)

    def _pretrained(self, start: Start) -> Arrays:
        if start is not None and "embedding.table" in start:
            return {}
        return dict(checkpoint_weights(self.architecture, checkpoint(self.architecture)))
