"""The weights that training starts from."""

from collections.abc import Mapping, Sequence

import numpy as np

from zoo.architecture import ConvArchitecture
from zoo.data.chain import Chain
from zoo.errors import InputError
from zoo.features import NO_SEQUENCE, Arrays
from zoo.models.cnn import label_carriers
from zoo.sequence import AMINO_ACIDS
from zoo.training.examples import profile_statistics
from zoo.training.recipes import CnnRecipe

_PROTEIN_CHANNELS = NO_SEQUENCE + 1 + len(AMINO_ACIDS)


def initialise(
    weights: Arrays,
    architecture: ConvArchitecture,
    recipe: CnnRecipe,
    chains: Sequence[Chain],
    start: Mapping[str, np.ndarray] | None,
    rng: np.random.Generator,
) -> None:
    """Change a new network's `weights` in place. `start` may be a trained network's."""
    weights["encoding.mean"], weights["encoding.deviation"] = profile_statistics(chains)
    if recipe.initialisation == "paper":
        for name, array in weights.items():
            if ".kernel" in name:
                array[...] = rng.normal(0, 3 / np.sqrt(array[..., 0].size), array.shape)
            elif name.endswith(".bias"):
                array[...] = 0.1
    start = dict(start or {})
    head = f"{architecture.heads[0]}_logits.bias"
    reads_labels = head in start
    for name in [name for name in start if name.startswith("block1_multi.kernel")]:
        if name in weights and not (reads_labels and start[name].shape == weights[name].shape):
            # Its channels for labels are missing, or are those of another task.
            missing, reads_labels = weights[name].shape[1] - _PROTEIN_CHANNELS, False
            start[name] = np.pad(start[name][:, :_PROTEIN_CHANNELS], [(0, 0), (0, missing), (0, 0)])
    take_over(start, weights)
    if architecture.conditioned and not reads_labels:
        _open_label_path(weights, architecture)


def take_over(start: Mapping[str, np.ndarray], weights: Arrays) -> None:
    """Copy the weights that both have."""
    for name in weights.keys() & start.keys():
        if start[name].shape != weights[name].shape:
            raise InputError(f"the starting model has another architecture ({name} differs)")
        weights[name][...] = start[name]


def _open_label_path(weights: Arrays, architecture: ConvArchitecture) -> None:
    """Make a few channels of each convolution copy the newest label.

    Label i - 1 reaches output i only through the last tap of every layer. Training on a small
    budget does not find that path, and the network then ignores its labels.
    """
    multi_width = max(architecture.multi_widths)
    multi_channels = architecture.multi_filters * len(architecture.multi_widths)
    in_multi = label_carriers(architecture, multi_channels)
    in_block = label_carriers(architecture, multi_channels + architecture.single_filters)
    sources = label_carriers(architecture, weights[f"block1_multi.kernel{multi_width}"].shape[1])
    for block in range(1, architecture.blocks + 1):
        _carry(weights, architecture, f"block{block}_multi", multi_width, sources)
        _forget(weights, f"block{block}_single", in_multi)
        _carry(weights, architecture, f"block{block}_single", architecture.single_width, in_multi)
        last = block == architecture.blocks
        for reader in ["dense1"] if last else [f"block{block + 1}_multi", f"block{block + 1}_skip"]:
            _forget(weights, reader, [*in_multi, *in_block])
        sources = in_block


def _forget(weights: Arrays, layer: str, channels: Sequence[int]) -> None:
    """Drop what a layer has learned about input channels that now mean something else."""
    for name, kernel in weights.items():
        if name.startswith(f"{layer}.kernel"):
            kernel[:, channels] = 0


def _carry(
    weights: Arrays, architecture: ConvArchitecture, layer: str, width: int, sources: Sequence[int]
) -> None:
    kernel = weights[f"{layer}.kernel{width}"]
    filters = label_carriers(architecture, kernel.shape[2])
    kernel[:, :, filters] = 0
    kernel[-1, sources, filters] = 1
    channels = label_carriers(architecture, len(weights[f"{layer}.bias"]))
    weights[f"{layer}.bias"][channels] = 0
    for name, value in {"gamma": 1, "beta": 0, "moving_mean": 0, "moving_variance": 1}.items():
        weights[f"{layer}_norm.{name}"][channels] = value
