"""The Keras network of any architecture."""

from collections.abc import Sequence

import keras

from zoo.architecture import Architecture, ConvArchitecture, WindowArchitecture
from zoo.models.cnn import build_cnn
from zoo.models.esm import build_esm
from zoo.models.window import build_window


def build_network(
    architecture: Architecture, dropout: float = 0.0, unfolded: bool = False
) -> keras.Model:
    """Its outputs are the log-probabilities of each head. `unfolded` is for export to ONNX."""
    if isinstance(architecture, ConvArchitecture):
        return build_cnn(architecture, dropout=dropout, unfolded=unfolded)
    if isinstance(architecture, WindowArchitecture):
        return build_window(architecture, dropout, unfolded)
    return build_esm(architecture, dropout, unfolded)


def build_ensemble(members: Sequence[keras.Model]) -> keras.Model:
    """The mean of the members' log-probabilities."""
    inputs = {
        k: keras.Input(x.shape[1:], dtype=x.dtype, name=k) for k, x in members[0].input.items()
    }
    for number, member in enumerate(members):
        member.name = f"member{number}"
    results = [member(inputs) for member in members]
    means = {k: keras.layers.Average()([own[k] for own in results]) for k in results[0]}
    return keras.Model(inputs, means, name="ensemble")
