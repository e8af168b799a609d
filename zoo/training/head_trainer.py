"""Training a head on the stored embeddings of a frozen language model."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import keras
import numpy as np

from zoo.architecture import EsmArchitecture
from zoo.backbone import backbone_sizes, write_backbone
from zoo.data.chain import Chain
from zoo.data.splits import Split
from zoo.features import NO_LABEL, Arrays
from zoo.files import mapped
from zoo.hub import cached_backbone
from zoo.manifest import BACKBONE, EMBEDDINGS
from zoo.models.esm import build_head
from zoo.runtime.labelling import Scored, split_heads
from zoo.training.checkpoint import Run
from zoo.training.choice import choose_split
from zoo.training.draws import CLEAVAGE_CROP
from zoo.training.embeddings import Embeddings, backbone_graph
from zoo.training.examples import RowCutter, Rows, batches_of
from zoo.training.multitask_trainer import MultitaskTrainer
from zoo.training.recipes import HeadRecipe, MultitaskRecipe
from zoo.training.trainer import Start

_ROW = 130
"""Positions, with the margins: short, so that a batch mixes many chains."""
_GAP = 0
"""The row of the table that stands between proteins."""


class HeadTrainer(MultitaskTrainer):
    """Batches hold row numbers into one table of embeddings, until they are fed."""

    architecture: EsmArchitecture

    def __init__(
        self, shape: EsmArchitecture, recipe: HeadRecipe, split: Split, seed: int, start: Start
    ) -> None:
        """Unless the architecture is frozen, the backbone is that of `start`."""
        split = choose_split(split, recipe.embedded, seed)
        self._backbone = (
            {} if shape.frozen else {k: (start or {})[k] for k in backbone_sizes(shape)}
        )
        sequences = list(dict.fromkeys(c.protein.sequence for part in split for c in part))
        embedded = Embeddings(backbone_graph(shape, self._backbone_file(shape))).of(sequences)
        self._table = np.concatenate([np.zeros((1, shape.width), np.float16), *embedded])
        starts = 1 + np.cumsum([0, *map(len, embedded[:-1])])
        whole = dict(zip(sequences, starts.tolist(), strict=True))
        self._first_row = {s[:CLEAVAGE_CROP]: row for s, row in whole.items()} | whole
        super().__init__(shape, recipe, split, seed)

    def _backbone_file(self, shape: EsmArchitecture) -> bytes | memoryview:
        if shape.frozen:
            return mapped(cached_backbone(shape))
        with tempfile.TemporaryDirectory() as folder:
            write_backbone(Path(folder, BACKBONE), shape, self._backbone.items())
            return Path(folder, BACKBONE).read_bytes()

    def final_weights(self, run: Run) -> Arrays:
        return self._backbone | run.best

    def score(self, chains: Sequence[Chain]) -> list[Scored]:
        cutter, rows = self._table_rows(chains)
        tasks, size = self.architecture.tasks, self.recipe.batch_residues // _ROW + 1
        outputs = []
        for start in range(0, len(rows), size):
            # Always a whole batch, so that the back end compiles one shape.
            batch = rows.take(range(start, start + size), axis=0, mode="clip")
            own = self.model.predict_on_batch(self._gather(batch))
            outputs.append(np.concatenate([own[task.name] for task in tasks], axis=2))
        return list(split_heads([x[1:-1] for x in cutter.split(np.concatenate(outputs))], tasks))

    def _network(self) -> keras.Model:
        return build_head(self.architecture, self.recipe.dropout)

    def _cut(
        self, chains: Sequence[Chain], recipe: MultitaskRecipe, rng: np.random.Generator
    ) -> list[Rows]:
        chains = [chains[index] for index in rng.permutation(len(chains))]
        (cutter, rows), margin = self._table_rows(chains), self.architecture.head_margin
        targets = {}
        for task in self.architecture.tasks:
            labels = [task.encode(f"?{chain.truth(task.name)}?") for chain in chains]
            # The head pads its input, so it also has outputs for the margins.
            targets[task.name] = np.pad(
                cutter.targets(labels), [(0, 0), (margin, margin)], constant_values=NO_LABEL
            )
        size = max(1, recipe.batch_residues // _ROW)
        return batches_of(({"rows": rows}, targets), rng.permutation(len(rows)), size)

    def _table_rows(self, chains: Sequence[Chain]) -> tuple[RowCutter, np.ndarray]:
        shape = self.architecture
        numbers = [self._first_row[c.protein.sequence] + np.arange(len(c) + 2) for c in chains]
        gap, margin = max(shape.head_widths) // 2, shape.head_margin
        cutter = RowCutter([len(own) for own in numbers], margin, gap, _ROW - 2 * margin)
        return cutter, cutter.inputs(numbers, _GAP)

    def _fed(self, batches: Sequence[Rows]) -> Iterator[Rows]:
        return ((self._gather(inputs["rows"]), targets) for inputs, targets in batches)

    def _gather(self, rows: np.ndarray) -> Arrays:
        return {EMBEDDINGS: self._table[rows], "real": (rows != _GAP)[..., None].astype(np.float32)}

    def _pretrained(self, start: Start) -> Arrays:
        sample = self._table[1 :: len(self._table) // 50_000 + 1].astype(np.float32)
        return {"standardise.mean": sample.mean(0), "standardise.deviation": sample.std(0) + 1e-4}
