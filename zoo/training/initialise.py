"""The weights that training starts from."""

from collections.abc import Mapping, Sequence

import numpy as np

from zoo.architecture import ConvArchitecture
from zoo.data.chain import Chain
from zoo.errors import InputError
from zoo.models.cnn import label_carriers
from zoo.training.examples import Arrays, profile_statistics
from zoo.training.recipes import CnnRecipe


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
    reads_labels = start is not None and _copy(start, weights)
    if architecture.conditioned and not reads_labels:
        _open_label_path(weights, architecture)


def _copy(start: Mapping[str, np.ndarray], weights: Arrays) -> bool:
    """Take over what `start` has, and tell whether that included every input channel."""
    complete = True
    for name in weights.keys() & start.keys():
        source, target = start[name], weights[name]
        if source.shape == target.shape:
            target[...] = source
        elif name.startswith("block1_multi.kernel") and source.shape[1] < target.shape[1]:
            target[...] = np.pad(source, [(0, 0), (0, target.shape[1] - source.shape[1]), (0, 0)])
            complete = False
        else:
            raise InputError(f"the starting model has another architecture ({name} differs)")
    return complete


def _open_label_path(weights: Arrays, architecture: ConvArchitecture) -> None:
    """Make eight channels of each convolution copy the newest label.

    Label i - 1 reaches output i only through the last tap of every layer. Training on a small
    budget does not find that path, and the network then ignores its labels.
    """
    multi_width = max(architecture.multi_widths)
    multi_channels = architecture.multi_filters * len(architecture.multi_widths)
    in_multi = label_carriers(multi_channels)
    in_block = label_carriers(multi_channels + architecture.single_filters)
    sources = label_carriers(weights[f"block1_multi.kernel{multi_width}"].shape[1])
    for block in range(1, architecture.blocks + 1):
        _carry(weights, f"block{block}_multi", multi_width, sources)
        _forget(weights, f"block{block}_single", in_multi)
        _carry(weights, f"block{block}_single", architecture.single_width, in_multi)
        last = block == architecture.blocks
        for reader in ["dense1"] if last else [f"block{block + 1}_multi", f"block{block + 1}_skip"]:
            _forget(weights, reader, [*in_multi, *in_block])
        sources = in_block


def _forget(weights: Arrays, layer: str, channels: Sequence[int]) -> None:
    """Drop what a layer has learned about input channels that now mean something else."""
    for name, kernel in weights.items():
        if name.startswith(f"{layer}.kernel"):
            kernel[:, channels] = 0


def _carry(weights: Arrays, layer: str, width: int, sources: Sequence[int]) -> None:
    kernel = weights[f"{layer}.kernel{width}"]
    filters = label_carriers(kernel.shape[2])
    kernel[:, :, filters] = 0
    kernel[-1, sources, filters] = 1
    channels = label_carriers(len(weights[f"{layer}.bias"]))
    weights[f"{layer}.bias"][channels] = 0
    for name, value in {"gamma": 1, "beta": 0, "moving_mean": 0, "moving_variance": 1}.items():
        weights[f"{layer}_norm.{name}"][channels] = value
