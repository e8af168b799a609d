"""The TensorFlow signature of a Keras model."""

import keras
import tensorflow as tf


def input_signature(model: keras.Model) -> dict[str, tf.TensorSpec]:
    return {name: tf.TensorSpec(x.shape, x.dtype, name=name) for name, x in model.input.items()}
