"""Training Qi et al.'s network."""

from collections.abc import Sequence

import numpy as np

from zoo.architecture import WindowArchitecture
from zoo.data.chain import Chain
from zoo.features import Arrays
from zoo.models.fourier import tile_outputs
from zoo.training.examples import Rows, augment, batches_of, to_rows
from zoo.training.multitask_trainer import MultitaskTrainer
from zoo.training.natural import proteome_embedding
from zoo.training.recipes import MultitaskRecipe
from zoo.training.trainer import Start


class WindowTrainer(MultitaskTrainer):
    architecture: WindowArchitecture

    def _cut(
        self, chains: Sequence[Chain], recipe: MultitaskRecipe, rng: np.random.Generator
    ) -> list[Rows]:
        examples = [augment(chain, self.architecture.tasks, recipe, rng) for chain in chains]
        # Short rows, so that every batch mixes many chains of all tasks.
        length = tile_outputs(self.architecture.window)
        inputs, targets = to_rows(examples, self.architecture.margin, length)
        rows = {name: inputs[name] for name in self.model.input}, targets
        order = rng.permutation(len(inputs["residues"]))
        return batches_of(rows, order, max(1, recipe.batch_residues // length))

    def _pretrained(self, start: Start) -> Arrays:
        width, windows = self.architecture.embedding, self.recipe.natural_windows
        if start is not None or not (windows and width):
            return {}
        return {"embedding.table": proteome_embedding(width, windows, self.seed)}
