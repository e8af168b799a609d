"""The shape and inputs of Qi et al.'s network."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from zoo.families.packed import PackedArchitecture
from zoo.families.rows import Example, Rows, batches_of
from zoo.tasks import QI_HEADS

if TYPE_CHECKING:
    import keras


class MultitaskArchitecture(PackedArchitecture, frozen=True, kw_only=True, tag="multitask"):
    """One hidden layer over a sliding window, shared by all tasks."""

    embedding: int = 15
    """The width of the learned amino acid embedding; 0 for none."""
    reads_profile: bool = True
    window: int = 31
    hidden_units: int = 320

    @property
    def margin(self) -> int:
        return self.window // 2

    def build(self, dropout: float = 0.0, for_onnx: bool = False, **options: Any) -> "keras.Model":
        from zoo.families.multitask.network import build_multitask

        return build_multitask(self, dropout, for_onnx)

    def batches(
        self, examples: Sequence[Example], size: int, rng: np.random.Generator
    ) -> list[Rows]:
        """Of short rows, so that every batch mixes many chains of all tasks."""
        from zoo.families.fourier import tile_outputs

        length = tile_outputs(self.window)
        (inputs, targets), _ = self.cut_rows(examples, length, gap=self.margin)
        if not self.reads_profile:
            del inputs["profile"]
        order = rng.permutation(len(inputs["residues"]))
        return batches_of((inputs, targets), order, max(1, size // length))


PRESETS = {"multitask": MultitaskArchitecture(heads=QI_HEADS)}
