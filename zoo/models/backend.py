"""The one thing that Keras has no portable call for."""

from collections.abc import Callable
from typing import Any

import keras

Tensors = dict[str, Any]


def compile_inference(model: keras.Model) -> Callable[[Tensors], Tensors]:
    """`predict_on_batch`, except that the outputs stay on the device."""
    if keras.backend.backend() == "jax":
        import jax

        compiled = jax.jit(lambda *arguments: model.stateless_call(*arguments)[0])
        return lambda inputs: compiled(
            [variable.value for variable in model.trainable_variables],
            [variable.value for variable in model.non_trainable_variables],
            inputs,
        )
    import tensorflow as tf

    return tf.function(model)
