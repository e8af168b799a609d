"""What every family of networks declares and does."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from msgspec import Struct, structs

from zoo.core.errors import InputError
from zoo.core.features import Arrays, Features
from zoo.core.protein import Protein
from zoo.families.rows import Example, Rows
from zoo.tasks import AnyTask
from zoo.tasks.base import Task
from zoo.tasks.labelling import reported_tasks

if TYPE_CHECKING:
    import keras

Decoder = Literal["one_pass", "beam", "windows"]
"""How a network is run: over many proteins at once, a residue at a time, or a window a call."""
Network = Callable[[Sequence[Arrays]], Iterable[np.ndarray]]
"""From rows of inputs, without a batch axis, to each row's outputs with all heads side by side."""


class Backbone(NamedTuple):
    """The published part of a network, which a model folder can keep in a file of its own."""

    repository: str
    revision: str
    checkpoint_bytes: int
    checkpoint_sha256: str
    layers: int
    width: int
    """Of the embeddings that the head reads."""
    parts: dict[str, tuple[tuple[int, ...], list[str]]]
    """Each weight's dimensions, and the checkpoint's tensors that are joined to make it."""


class Architecture(Struct, frozen=True, kw_only=True, tag_field="family"):
    """The shape of a network, as plain data. A subclass is a family."""

    heads: tuple[AnyTask, ...]
    """The network's outputs."""

    takes_profile: ClassVar[bool]
    padding: ClassVar[dict[str, int]]
    """What fills each input beyond the end of a row."""
    longest_example: ClassVar[float] = math.inf
    """The length past which a training chain is cropped."""

    @property
    def tasks(self) -> dict[str, Task]:
        """What the network predicts: its heads, and what follows from them."""
        return reported_tasks(self.heads)

    @property
    def head_names(self) -> list[str]:
        return [head.name for head in self.heads]

    @property
    def decoder(self) -> Decoder:
        return "one_pass"

    @property
    def margin(self) -> int:
        """The positions that the network needs on each side of a protein."""
        raise NotImplementedError

    @property
    def backbone(self) -> Backbone | None:
        return None

    @property
    def is_frozen(self) -> bool:
        """Whether the backbone is the published one, so that only the head is stored."""
        return False

    @property
    def lineage(self) -> object:
        """Equal for architectures of which one can start from the other's weights."""
        return type(self)

    def changed(self, **fields: Any) -> Self:
        return structs.replace(self, **fields)

    def build(self, dropout: float = 0.0, for_onnx: bool = False, **options: Any) -> "keras.Model":
        """The untrained Keras network, with an output for each head."""
        raise NotImplementedError

    def build_step(self) -> "keras.Model | None":
        """For a beam search: the same layers over one new position."""
        return None

    def build_head(self, dropout: float) -> tuple["keras.Model", int, int]:
        """The part above the backbone, its margin, and the gap that it needs between proteins."""
        raise NotImplementedError

    def initialise(
        self, weights: Arrays, start: Mapping[str, np.ndarray], proteins: Sequence[Protein]
    ) -> None:
        """Change a new network's `weights` in place, to begin with those of `start`."""
        for name in weights.keys() & start.keys():
            if start[name].shape != weights[name].shape:
                raise InputError(f"the starting model has another architecture ({name} differs)")
            weights[name][...] = start[name]

    def run(self, network: Network, proteins: Sequence[Features]) -> Iterator[np.ndarray]:
        """Make the network's rows, and from its outputs those of each protein."""
        raise NotImplementedError

    def run_backbone(self, network: Network, proteins: Sequence[Features]) -> Iterator[np.ndarray]:
        """The same, with the rows of the margins too, which a head reads."""
        raise NotImplementedError

    def padded_length(self, length: int) -> int:
        """What a row is padded to under Keras, which compiles each length anew."""
        raise NotImplementedError

    def batches(
        self, examples: Sequence[Example], size: int, rng: np.random.Generator
    ) -> list[Rows]:
        """Training batches of about `size` positions, in a few fixed shapes."""
        raise NotImplementedError

    def example_inputs(self, proteins: Sequence[Features]) -> Arrays:
        """One batch, on which an export is compared with Keras."""
        raise NotImplementedError

    def describe(self) -> dict[str, Any]:
        """The `encoding` and `decoding` with which other programs can run the graphs."""
        raise NotImplementedError

    def write_tuned_graph(self, portable: Path, device: str, path: Path) -> None:
        """Derive a faster graph for one device. Only a family with a backbone has one."""
        raise NotImplementedError
