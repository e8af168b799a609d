"""Qi et al.'s multitask network, and the scorer of their natural-protein task."""

from typing import TYPE_CHECKING

import keras
import numpy as np
from keras import layers, ops

from zoo.core.features import NO_SEQUENCE, PROFILE_LIMIT
from zoo.families.layers import (
    MultiScaleConv,
    TabledDropout,
    Tensor,
    Tokens,
    output_heads,
    protein_inputs,
    serializable,
)

if TYPE_CHECKING:
    from zoo.families.multitask.architecture import MultitaskArchitecture


@serializable
class LogisticProfile(keras.Layer):
    """Clipped profile scores through the logistic function, and zero outside the protein."""

    def call(self, inputs: list[Tensor]) -> Tensor:
        residues, profile = inputs
        in_sequence = ops.cast(ops.not_equal(residues, NO_SEQUENCE), "float32")[..., None]
        squashed = ops.sigmoid(ops.clip(profile, -PROFILE_LIMIT, PROFILE_LIMIT))
        # Centring changes nothing that the hidden layer can express, but it learns much faster.
        return (2 * squashed - 0.6) * in_sequence


def _embed(residues: Tensor, width: int) -> Tensor:
    return Tokens(NO_SEQUENCE + 1, width, name="embedding")(residues)


def _hidden(x: Tensor, window: int, units: int, for_onnx: bool = False) -> Tensor:
    hidden = MultiScaleConv([window], units, for_onnx=for_onnx, name="hidden")
    x = hidden(x)
    # Hard tanh is linear around zero, where a unit learns no interactions. Start at its corners.
    hidden.bias.assign(np.resize([1.0, -1.0], units))
    return layers.Activation("hard_tanh", name="hidden_tanh")(x)


def build_multitask(shape: "MultitaskArchitecture", dropout: float, for_onnx: bool) -> keras.Model:
    inputs = protein_inputs(length=None)
    features = [_embed(inputs["residues"], shape.embedding)] if shape.embedding else []
    if shape.reads_profile:
        features.append(LogisticProfile(name="logistic")(list(inputs.values())))
    else:
        del inputs["profile"]
    x = layers.Concatenate(name="features")(features)
    x = _hidden(x, shape.window, shape.hidden_units, for_onnx)
    x = TabledDropout(dropout, name="hidden_dropout")(x)
    return keras.Model(inputs, output_heads(x, shape.heads), name="multitask")


def build_ranker(embedding: int, window: int, units: int) -> keras.Model:
    """One score for a window of residues: higher if it looks natural."""
    residues = keras.Input((window,), dtype="int32", name="residues")
    x = _hidden(_embed(residues, embedding), window, units)
    return keras.Model(residues, MultiScaleConv([1], 1, name="score")(x), name="natural_protein")
