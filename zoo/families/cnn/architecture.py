"""The shape and inputs of Busia & Jaitly's networks."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from zoo.core.features import NO_LABEL, Arrays, Features, shift_labels
from zoo.core.protein import Protein
from zoo.decoding.beam import DEFAULT_BEAM
from zoo.families.base import Decoder
from zoo.families.cnn import initialise
from zoo.families.packed import PackedArchitecture
from zoo.families.rows import Example, Rows, batches_of, is_known
from zoo.tasks import SS8

if TYPE_CHECKING:
    import keras


class BusiaJaitlyArchitecture(PackedArchitecture, frozen=True, kw_only=True, tag="cnn"):
    """Convolutional blocks, if any, under dense layers. The defaults are their final model."""

    conditioned: bool = False
    """Whether the network also reads the first head's labels of earlier residues."""
    blocks: int = 2
    multi_widths: tuple[int, ...] = (3, 7, 9)
    multi_filters: int = 64
    single_width: int = 9
    """0 for blocks without that convolution."""
    single_filters: int = 24
    skip_filters: int = 96
    """0 for no residual connections."""
    window: int = 11
    dense_layers: int = 2
    dense_units: int = 455

    @property
    def decoder(self) -> Decoder:
        return "beam" if self.conditioned else "one_pass"

    @property
    def block_margin(self) -> int:
        return max(self.multi_widths) // 2 + self.single_width // 2

    @property
    def margin(self) -> int:
        return self.blocks * self.block_margin + self.window // 2

    @property
    def lineage(self) -> object:
        return type(self), self.blocks

    def label_carriers(self, channels: int) -> range:
        """The channels of a convolution that pass the newest label on in a conditioned network."""
        return range(channels - min(self.heads[0].width, 2 * self.single_filters // 3), channels)

    def build(self, dropout: float = 0.0, for_onnx: bool = False, **options: Any) -> "keras.Model":
        from zoo.families.cnn.network import build_cnn

        return build_cnn(self, dropout, for_onnx, **options)

    def build_step(self) -> "keras.Model | None":
        from zoo.families.cnn.network import build_step

        return build_step(self) if self.conditioned else None

    def initialise(
        self, weights: Arrays, start: Mapping[str, np.ndarray], proteins: Sequence[Protein]
    ) -> None:
        statistics = initialise.profile_statistics(proteins)
        weights["encoding.mean"], weights["encoding.deviation"] = statistics
        start, reads_labels = initialise.fit_first_block(self, start, weights)
        super().initialise(weights, start, proteins)
        if self.conditioned and not reads_labels:
            initialise.open_label_path(weights, self)

    def batches(
        self, examples: Sequence[Example], size: int, rng: np.random.Generator
    ) -> list[Rows]:
        """One long row each, without the last, whose padding would wreck batch normalisation."""
        rows = self.rows(examples, size)
        return batches_of(rows, np.arange(max(1, len(rows[0]["residues"]) - 1)), size=1)

    def rows(self, examples: Sequence[Example], length: int) -> Rows:
        if not self.conditioned:
            return self.cut_rows(examples, length, gap=self.margin)[0]
        # Shifted labels run on into the padding, where the next chain must not see them.
        (inputs, targets), cutter = self.cut_rows(examples, length, gap=2 * self.margin + 1)
        contexts = [self.true_context(e) if e.context is None else e.context for e in examples]
        shifted = shift_labels(cutter.packing.join(contexts, NO_LABEL), self.margin)
        return inputs | {"labels": cutter.cut(shifted, NO_LABEL)}, targets

    def true_context(self, example: Example) -> np.ndarray:
        targets = example.targets[self.heads[0].name]
        return np.where(is_known(targets), targets.argmax(axis=1), NO_LABEL).astype(np.int32)

    def example_inputs(self, proteins: Sequence[Features]) -> Arrays:
        inputs = super().example_inputs(proteins)
        shape, rng = inputs["residues"].shape, np.random.default_rng(1)
        return inputs | {"labels": rng.integers(NO_LABEL, self.heads[0].width, shape, np.int32)}

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"decoding": {"beam": DEFAULT_BEAM} if self.conditioned else {}}


PRESETS = {
    "window_mlp": BusiaJaitlyArchitecture(heads=(SS8,), blocks=0, window=17, dense_layers=5),
    "cnn": BusiaJaitlyArchitecture(heads=(SS8,)),
    "conditioned_cnn": BusiaJaitlyArchitecture(heads=(SS8,), conditioned=True),
}
