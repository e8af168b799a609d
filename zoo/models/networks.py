"""The Keras network of any architecture."""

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
