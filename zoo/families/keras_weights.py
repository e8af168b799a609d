"""A Keras model's weights by name, so that related models and graphs can share them."""

from collections.abc import Mapping

import keras
import numpy as np


def named_variables(model: keras.Model) -> dict[str, keras.Variable]:
    return {
        f"{layer.name}.{weight.name}": weight for layer in model.layers for weight in layer.weights
    }


def get_weights(model: keras.Model) -> dict[str, np.ndarray]:
    return {name: np.array(variable.numpy()) for name, variable in named_variables(model).items()}


def set_weights(model: keras.Model, weights: Mapping[str, np.ndarray]) -> keras.Model:
    """Give the model all its weights. `weights` may hold more, such as other tasks' heads."""
    for name, variable in named_variables(model).items():
        variable.assign(weights[name])
    return model
