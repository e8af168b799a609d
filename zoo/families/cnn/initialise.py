"""The weights that one of these networks starts its training from."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from zoo.core.features import NO_SEQUENCE, PROFILE_LIMIT, Arrays, encode
from zoo.core.protein import Protein
from zoo.core.sequence import AMINO_ACIDS

if TYPE_CHECKING:
    from zoo.families.cnn.architecture import BusiaJaitlyArchitecture

_PROTEIN_CHANNELS = NO_SEQUENCE + 1 + len(AMINO_ACIDS)


def profile_statistics(proteins: Sequence[Protein]) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation, over real profiles if there are any."""
    profiled = [protein for protein in proteins if protein.profile is not None] or proteins
    profiles = np.concatenate([encode(protein).profile for protein in profiled])
    profiles = profiles.clip(-PROFILE_LIMIT, PROFILE_LIMIT).astype(np.float64)
    return profiles.mean(axis=0), np.maximum(profiles.std(axis=0), 1e-3)


def fit_first_block(
    architecture: "BusiaJaitlyArchitecture", start: Mapping[str, np.ndarray], weights: Arrays
) -> tuple[Arrays, bool]:
    """`start` with the input channels of `weights`, and whether it already reads these labels."""
    start = dict(start)
    reads_labels = f"{architecture.heads[0].name}_logits.bias" in start
    for name in [name for name in start if name.startswith("block1_multi.kernel")]:
        if name in weights and not (reads_labels and start[name].shape == weights[name].shape):
            # Its channels for labels are missing, or are those of another task.
            missing, reads_labels = weights[name].shape[1] - _PROTEIN_CHANNELS, False
            start[name] = np.pad(start[name][:, :_PROTEIN_CHANNELS], [(0, 0), (0, missing), (0, 0)])
    return start, reads_labels


def open_label_path(weights: Arrays, architecture: "BusiaJaitlyArchitecture") -> None:
    """Make a few channels of each convolution copy the newest label.

    Label i - 1 reaches output i only through the last tap of every layer. Training on a small
    budget does not find that path, and the network then ignores its labels.
    """
    multi_width = max(architecture.multi_widths)
    multi_channels = architecture.multi_filters * len(architecture.multi_widths)
    in_multi = architecture.label_carriers(multi_channels)
    in_block = architecture.label_carriers(multi_channels + architecture.single_filters)
    sources = architecture.label_carriers(weights[f"block1_multi.kernel{multi_width}"].shape[1])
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
    weights: Arrays,
    architecture: "BusiaJaitlyArchitecture",
    layer: str,
    width: int,
    sources: Sequence[int],
) -> None:
    kernel = weights[f"{layer}.kernel{width}"]
    filters = architecture.label_carriers(kernel.shape[2])
    kernel[:, :, filters] = 0
    kernel[-1, sources, filters] = 1
    channels = architecture.label_carriers(len(weights[f"{layer}.bias"]))
    weights[f"{layer}.bias"][channels] = 0
    for name, value in {"gamma": 1, "beta": 0, "moving_mean": 0, "moving_variance": 1}.items():
        weights[f"{layer}_norm.{name}"][channels] = value
