"""The shape of ESM-2 and its head, and where its weights are in Meta's checkpoints."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from zoo.core.features import Arrays, Features
from zoo.families.base import Architecture, Backbone, Decoder, Network
from zoo.families.esm2 import inputs
from zoo.families.rows import Example, Rows
from zoo.tasks import HEADS, PROFILE, SS3

if TYPE_CHECKING:
    import keras


class Esm2Architecture(Architecture, frozen=True, kw_only=True, tag="esm2"):
    """The defaults are those of its smallest size."""

    repository: str = "facebook/esm2_t6_8M_UR50D"
    revision: str = "c731040fcd8d73dceaa04b0a8e6329b345b0f5df"
    checkpoint_bytes: int = 31_384_292
    checkpoint_sha256: str = "24c5fa474c48f3b754b86efe752d5f189d2bcd88190fa2270fc92b2ef3034189"
    frozen: bool = False
    layers: int = 6
    """The first so many of the checkpoint's."""
    width: int = 320
    attention_heads: int = 20
    earlier_layers: tuple[int, ...] = ()
    """The head reads the results of these layers too, beside that of the last."""
    head_widths: tuple[int, ...] = (1, 5, 5, 5, 5)
    head_filters: int = 192
    direct_heads: tuple[str, ...] = ()
    """These also read the embeddings, for what the larger tasks do not keep of them."""

    takes_profile: ClassVar[bool] = False
    padding: ClassVar[dict[str, int]] = {"tokens": inputs.PAD}
    longest_example: ClassVar[float] = inputs.LONGEST_CROP

    @property
    def decoder(self) -> Decoder:
        return "windows"

    @property
    def margin(self) -> int:
        return 1

    @property
    def is_frozen(self) -> bool:
        return self.frozen

    @property
    def lineage(self) -> object:
        return self.repository

    @property
    def backbone(self) -> Backbone:
        source = self.repository, self.revision, self.checkpoint_bytes, self.checkpoint_sha256
        width = self.width * (1 + len(self.earlier_layers))
        return Backbone(*source, self.layers, width, self._backbone_parts())

    def _backbone_parts(self) -> dict[str, tuple[tuple[int, ...], list[str]]]:
        """The order is the layout of the backbone file."""
        width = self.width
        parts: dict[str, tuple[tuple[int, ...], list[str]]] = {
            "embedding.table": (
                (inputs.VOCABULARY, width),
                ["esm.embeddings.word_embeddings.weight"],
            )
        }

        def add_norm(name: str, source: str) -> None:
            parts[f"{name}.gamma"] = (width,), [f"{source}.weight"]
            parts[f"{name}.beta"] = (width,), [f"{source}.bias"]

        def add_dense(name: str, before: int, after: int, *sources: str) -> None:
            parts[f"{name}.kernel1"] = (1, before, after), [f"{s}.weight" for s in sources]
            parts[f"{name}.bias"] = (after,), [f"{s}.bias" for s in sources]

        for number in range(self.layers):
            name, layer = f"layer{number}", f"esm.encoder.layer.{number}"
            add_norm(f"{name}_attention_norm", f"{layer}.attention.LayerNorm")
            add_norm(f"{name}_feed_norm", f"{layer}.LayerNorm")
            roles = (f"{layer}.attention.self.{role}" for role in ("query", "key", "value"))
            add_dense(f"{name}_qkv", width, 3 * width, *roles)
            add_dense(f"{name}_out", width, width, f"{layer}.attention.output.dense")
            add_dense(f"{name}_up", width, 4 * width, f"{layer}.intermediate.dense")
            add_dense(f"{name}_down", 4 * width, width, f"{layer}.output.dense")
        add_norm("backbone", "esm.encoder.emb_layer_norm_after")
        return parts

    def build(self, dropout: float = 0.0, for_onnx: bool = False, **options: Any) -> "keras.Model":
        from zoo.families.esm2.network import build_esm

        return build_esm(self, dropout, for_onnx)

    def build_head(self, dropout: float) -> tuple["keras.Model", int, int]:
        from zoo.families.esm2.network import build_head

        margins = [width // 2 for width in self.head_widths]
        return build_head(self, dropout), sum(margins), max(margins)

    def run(self, network: Network, proteins: Sequence[Features]) -> Iterator[np.ndarray]:
        return (rows[1:-1] for rows in self.run_backbone(network, proteins))

    def run_backbone(self, network: Network, proteins: Sequence[Features]) -> Iterator[np.ndarray]:
        return inputs.windowed(network, [protein.residues for protein in proteins])

    def padded_length(self, length: int) -> int:
        return length + -length % (2 * inputs.LENGTH_STEP)

    def batches(
        self, examples: Sequence[Example], size: int, rng: np.random.Generator
    ) -> list[Rows]:
        return inputs.cropped_batches(examples, size, rng)

    def example_inputs(self, proteins: Sequence[Features]) -> Arrays:
        rows = [inputs.to_tokens(protein.residues) for protein in proteins]
        length = max(map(len, rows))
        padded = [np.pad(row, (0, length - len(row)), constant_values=inputs.PAD) for row in rows]
        return {"tokens": np.stack(padded)}

    def describe(self) -> dict[str, Any]:
        decoding = {"window": inputs.WINDOW, "overlap": inputs.OVERLAP}
        return {"encoding": inputs.describe_tokens(), "decoding": decoding}

    def write_tuned_graph(self, portable: Path, device: str, path: Path) -> None:
        from zoo.families.esm2.tuning import write_tuned_graph

        write_tuned_graph(portable, self, device, path)


_SMALLEST = Esm2Architecture(heads=tuple(head for head in HEADS if head not in (SS3, PROFILE)))
_FROZEN = _SMALLEST.changed(frozen=True)
_TEACHER = _FROZEN.changed(heads=(*_SMALLEST.heads, PROFILE))
PRESETS = {
    "esm2_8m": _SMALLEST.changed(earlier_layers=(5,)),
    "esm2_35m": _FROZEN.changed(
        repository="facebook/esm2_t12_35M_UR50D",
        revision="6fbf070e65b0b7291e7bbcd451118c216cff79d8",
        checkpoint_bytes=136_008_798,
        checkpoint_sha256="e35647818e0e064351d4531ed480d225a002567b4b2b93ad3a9246d753150fc0",
        layers=12,
        earlier_layers=(11,),
        width=480,
    ),
    "esm2_150m": _TEACHER.changed(
        repository="facebook/esm2_t30_150M_UR50D",
        revision="a695f6045e2e32885fa60af20c13cb35398ce30c",
        checkpoint_bytes=595_257_706,
        checkpoint_sha256="c3f1da8aea53bddd32c246c86168c23b9fd72341fb9db9a94436f855f5053566",
        layers=29,
        width=640,
    ),
    "esm2_650m": _TEACHER.changed(
        repository="facebook/esm2_t33_650M_UR50D",
        revision="08e4846e537177426273712802403f7ba8261b6c",
        checkpoint_bytes=2_609_506_392,
        checkpoint_sha256="a08adabb949fa67ad3c14b509d04fd60368b35007b0095e3358f81200c4f4db0",
        layers=32,
        width=1280,
    ),
}
