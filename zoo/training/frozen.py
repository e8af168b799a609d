"""A head over the stored embeddings of a frozen backbone."""

from collections.abc import Iterator, Sequence

import numpy as np

from zoo.core.chain import Chain
from zoo.core.features import EMBEDDINGS, Arrays, tokenise
from zoo.decoding.batch import Scored
from zoo.families.base import Architecture
from zoo.families.keras_weights import get_weights
from zoo.families.rows import Example, RowCutter, Rows, batches_of
from zoo.tasks.labelling import split_heads
from zoo.training.embeddings import embed
from zoo.training.start import Start

_ROW = 130
"""Positions, with the margins: short, so that a batch mixes many chains."""
_SCORED_ROWS = 25
_GAP = -1
"""The row number that stands between proteins."""


class FrozenBackbone:
    """Batches hold row numbers into one table of embeddings, until they are fed."""

    def __init__(
        self, architecture: Architecture, chains: Sequence[Chain], start: Start, dropout: float = 0
    ) -> None:
        assert architecture.backbone is not None
        self._architecture = architecture
        self.head, self._margin, self._gap = architecture.build_head(dropout)
        parts = architecture.backbone.parts if start.has_backbone else {}
        self.own_weights = {name: start.weights[name] for name in parts}
        """Those of a backbone that is not the published one."""

        sequences = list(dict.fromkeys(chain.protein.sequence for chain in chains))
        store = embed(architecture, get_weights(self.head) | self.own_weights, sequences)
        self._table, self._spans = store.table(), [store.span(own) for own in sequences]
        # A cropped chain reads the rows of its whole sequence.
        lengths = [*(task.reach for task in architecture.heads if task.reach), None]
        self._first_row = {
            tokenise(sequence[:length]).tobytes(): span.start
            for length in lengths
            for sequence, span in zip(sequences, self._spans, strict=True)
        }

    def statistics(self) -> Arrays:
        """The weights with which the head standardises its input."""
        rows = np.concatenate([np.arange(span.start, span.stop) for span in self._spans])
        sample = self._table[rows[:: len(rows) // 50_000 + 1]].astype(np.float32)
        return {"standardise.mean": sample.mean(0), "standardise.deviation": sample.std(0) + 1e-4}

    def cut(self, examples: Sequence[Example], size: int, rng: np.random.Generator) -> list[Rows]:
        examples = [examples[index] for index in rng.permutation(len(examples))]
        cutter, rows = self._table_rows([example.features.residues for example in examples])
        marks = [(self._architecture.margin,) * 2, (0, 0)]
        margins = [(0, 0), (self._margin,) * 2, (0, 0)]
        targets = {}
        for task in examples[0].targets:
            marked = [np.pad(e.targets[task], marks, constant_values=np.nan) for e in examples]
            # The head pads its input, so it also has outputs for the margins.
            targets[task] = np.pad(cutter.targets(marked), margins, constant_values=np.nan)
        return batches_of(
            ({"rows": rows}, targets), rng.permutation(len(rows)), max(1, size // _ROW)
        )

    def feed(self, batches: Sequence[Rows]) -> Iterator[Rows]:
        return ((self._gather(inputs["rows"]), targets) for inputs, targets in batches)

    def score(self, chains: Sequence[Chain]) -> list[Scored]:
        cutter, rows = self._table_rows([tokenise(chain.protein.sequence) for chain in chains])
        heads, marks, outputs = self._architecture.heads, self._architecture.margin, []
        for start in range(0, len(rows), _SCORED_ROWS):
            # Always a whole batch, so that the back end compiles one shape.
            batch = rows.take(range(start, start + _SCORED_ROWS), axis=0, mode="clip")
            own = self.head.predict_on_batch(self._gather(batch))
            outputs.append(np.concatenate([own[task.name] for task in heads], axis=2))
        return list(
            split_heads([x[marks:-marks] for x in cutter.split(np.concatenate(outputs))], heads)
        )

    def _table_rows(self, proteins: Sequence[np.ndarray]) -> tuple[RowCutter, np.ndarray]:
        marks = 2 * self._architecture.margin
        numbers = [self._first_row[x.tobytes()] + np.arange(len(x) + marks) for x in proteins]
        cutter = RowCutter(
            [len(own) for own in numbers], self._margin, self._gap, _ROW - 2 * self._margin
        )
        return cutter, cutter.inputs(numbers, _GAP)

    def _gather(self, rows: np.ndarray) -> Arrays:
        return {EMBEDDINGS: self._table[rows], "real": (rows != _GAP)[..., None].astype(np.float32)}
