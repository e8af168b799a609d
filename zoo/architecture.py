"""The shapes of the networks, as plain data that needs no Keras."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from zoo.tasks import HEADS

Decoder = Literal["one_pass", "beam", "windows"]


@dataclass(frozen=True)
class ConvArchitecture:
    """Busia & Jaitly's convolutional network. The defaults are their final model."""

    family: str = "cnn"
    conditioned: bool = False
    """Whether the network also reads the ss8 labels of earlier residues."""
    blocks: int = 2
    multi_widths: tuple[int, ...] = (3, 7, 9)
    multi_filters: int = 64
    single_width: int = 9
    single_filters: int = 24
    skip_filters: int = 96
    window: int = 11
    dense_layers: int = 2
    dense_units: int = 455
    heads: ClassVar[tuple[str, ...]] = ("ss8",)

    def __post_init__(self) -> None:
        object.__setattr__(self, "multi_widths", tuple(self.multi_widths))

    @property
    def decoder(self) -> Decoder:
        return "beam" if self.conditioned else "one_pass"

    @property
    def block_margin(self) -> int:
        return max(self.multi_widths) // 2 + self.single_width // 2

    @property
    def margin(self) -> int:
        """How many residues the network sees on each side."""
        return self.blocks * self.block_margin + self.window // 2


@dataclass(frozen=True)
class WindowArchitecture:
    """Qi et al.'s network: one hidden layer over a sliding window, shared by all tasks."""

    family: str = "window"
    heads: tuple[str, ...] = tuple(HEADS)
    embedding: int = 15
    """The width of the learned amino acid embedding; 0 for none."""
    reads_profile: bool = True
    window: int = 31
    hidden_units: int = 320
    decoder: ClassVar[Decoder] = "one_pass"

    @property
    def margin(self) -> int:
        return self.window // 2


@dataclass(frozen=True)
class EsmArchitecture:
    """ESM-2 under a convolutional head. The defaults are those of its smallest size."""

    family: str = "esm2"
    heads: tuple[str, ...] = tuple(task for task in HEADS if task != "ss3")
    repository: str = "facebook/esm2_t6_8M_UR50D"
    revision: str = "c731040fcd8d73dceaa04b0a8e6329b345b0f5df"
    layers: int = 6
    width: int = 320
    attention_heads: int = 20
    head_widths: tuple[int, ...] = (1, 7, 7)
    head_filters: int = 128
    decoder: ClassVar[Decoder] = "windows"
    margin: ClassVar[int] = 1


Architecture = ConvArchitecture | WindowArchitecture | EsmArchitecture

ARCHITECTURES: dict[str, Architecture] = {
    "cnn": ConvArchitecture(),
    "conditioned_cnn": ConvArchitecture(conditioned=True),
    "multitask": WindowArchitecture(),
    "esm2_8m": EsmArchitecture(),
}


def read_architecture(fields: Mapping[str, Any]) -> Architecture:
    families = {shape.family: type(shape) for shape in ARCHITECTURES.values()}
    return families[fields["family"]](**fields)
