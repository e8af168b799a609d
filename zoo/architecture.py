"""The shape of a network, as plain data that needs no Keras."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Architecture:
    """Busia & Jaitly's convolutional network. The defaults are their final model."""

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

    def __post_init__(self) -> None:
        object.__setattr__(self, "multi_widths", tuple(self.multi_widths))

    @property
    def block_margin(self) -> int:
        return max(self.multi_widths) // 2 + self.single_width // 2

    @property
    def margin(self) -> int:
        """How many residues the network sees on each side."""
        return self.blocks * self.block_margin + self.window // 2


ARCHITECTURES = {"cnn": Architecture(), "conditioned_cnn": Architecture(conditioned=True)}
