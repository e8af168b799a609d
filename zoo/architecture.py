"""The shapes of the networks, as plain data that needs no Keras."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

from zoo.tasks import HEADS, Task, own_task

Decoder = Literal["one_pass", "beam", "windows"]


@dataclass(frozen=True)
class _Outputs:
    heads: tuple[str, ...]
    own_task: Task | None = None
    """A user's task, if that is the head."""

    @property
    def tasks(self) -> list[Task]:
        """That of each head."""
        return [self.own_task] if self.own_task else [HEADS[head] for head in self.heads]

    def for_task(self, task: Task) -> Self:
        return replace(self, heads=(task.name,), own_task=None if task.name in HEADS else task)


@dataclass(frozen=True)
class ConvArchitecture(_Outputs):
    """Busia & Jaitly's convolutional network. The defaults are their final model."""

    family: str = "cnn"
    heads: tuple[str, ...] = ("ss8",)
    conditioned: bool = False
    """Whether the network also reads the labels of earlier residues."""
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
        """How many residues the network sees on each side."""
        return self.blocks * self.block_margin + self.window // 2


@dataclass(frozen=True)
class WindowArchitecture(_Outputs):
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
class EsmArchitecture(_Outputs):
    """ESM-2 under a convolutional head. The defaults are those of its smallest size."""

    family: str = "esm2"
    heads: tuple[str, ...] = tuple(task for task in HEADS if task != "ss3")
    repository: str = "facebook/esm2_t6_8M_UR50D"
    revision: str = "c731040fcd8d73dceaa04b0a8e6329b345b0f5df"
    checkpoint_bytes: int = 31_384_292
    checkpoint_sha256: str = "24c5fa474c48f3b754b86efe752d5f189d2bcd88190fa2270fc92b2ef3034189"
    frozen: bool = False
    """Whether the backbone is the published one, so that only the head is stored."""
    layers: int = 6
    """The first so many of the checkpoint's."""
    width: int = 320
    attention_heads: int = 20
    head_widths: tuple[int, ...] = (1, 5, 5, 5, 5)
    head_filters: int = 192
    direct_heads: tuple[str, ...] = ()
    """These also read the embeddings, for what the larger tasks do not keep of them."""
    decoder: ClassVar[Decoder] = "windows"
    margin: ClassVar[int] = 1

    @property
    def backbone_size(self) -> tuple[int, int, int]:
        return self.layers, self.width, self.attention_heads

    @property
    def head_margin(self) -> int:
        return sum(width // 2 for width in self.head_widths)


Architecture = ConvArchitecture | WindowArchitecture | EsmArchitecture

ARCHITECTURES: dict[str, Architecture] = {
    "window_mlp": ConvArchitecture(blocks=0, window=17, dense_layers=5),
    "cnn": ConvArchitecture(),
    "conditioned_cnn": ConvArchitecture(conditioned=True),
    "multitask": WindowArchitecture(),
    "esm2_8m": EsmArchitecture(),
    "esm2_150m": EsmArchitecture(
        repository="facebook/esm2_t30_150M_UR50D",
        revision="a695f6045e2e32885fa60af20c13cb35398ce30c",
        checkpoint_bytes=595_257_706,
        checkpoint_sha256="c3f1da8aea53bddd32c246c86168c23b9fd72341fb9db9a94436f855f5053566",
        frozen=True,
        layers=29,
        width=640,
        direct_heads=("protein_binding",),
    ),
    "esm2_650m": EsmArchitecture(
        repository="facebook/esm2_t33_650M_UR50D",
        revision="08e4846e537177426273712802403f7ba8261b6c",
        checkpoint_bytes=2_609_506_392,
        checkpoint_sha256="a08adabb949fa67ad3c14b509d04fd60368b35007b0095e3358f81200c4f4db0",
        frozen=True,
        layers=32,
        width=1280,
        direct_heads=("protein_binding",),
    ),
}


def read_architecture(fields: Mapping[str, Any]) -> Architecture:
    families = {shape.family: type(shape) for shape in ARCHITECTURES.values()}
    read: dict[str, Any] = {k: tuple(x) if isinstance(x, list) else x for k, x in fields.items()}
    if read["own_task"]:
        read["own_task"] = own_task(**read["own_task"])
    return families[read["family"]](**read)
