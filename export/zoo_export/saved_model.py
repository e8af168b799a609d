"""TensorFlow SavedModel, with a signature for the network and one for its step."""

from collections.abc import Mapping
from pathlib import Path

import keras
import tensorflow as tf

from zoo_export.signature import input_signature


def write_saved_model(models: Mapping[str, keras.Model], folder: Path) -> None:
    module = tf.Module()
    module.weights = [weight.value for model in models.values() for weight in model.weights]
    signatures = {
        name: tf.function(lambda inputs, model=model: model(inputs)).get_concrete_function(
            input_signature(model)
        )
        for name, model in models.items()
    }
    tf.saved_model.save(module, str(folder), signatures)
