"""What Keras has no portable call for."""

import os
from collections.abc import Callable, Iterable
from functools import cache
from statistics import fmean
from typing import Any

import keras

Tensors = dict[str, Any]
_WORTH_ROUNDING = 100


@cache
def is_on_gpu() -> bool:
    if keras.backend.backend() == "jax":
        import jax

        return jax.default_backend() == "gpu"
    import tensorflow as tf

    return bool(tf.config.list_physical_devices("GPU"))


def train_on_batches(model: keras.Model, batches: Iterable[tuple[Tensors, Tensors]]) -> float:
    """Take a step on each batch, and return the mean loss."""
    if keras.backend.backend() == "jax":
        # Unlike `train_on_batch`, this does not wait for each step's result.
        history = model.fit((batch for batch in batches), shuffle=False, verbose=0).history
        return float(history["loss"][0])
    # On TensorFlow, `fit` would take the shape of all batches from the first two.
    return fmean(float(model.train_on_batch(*b, return_dict=True)["loss"]) for b in batches)


def kernel_product(x: Any, kernel: Any) -> Any:
    """`x @ kernel`. On JAX, ZOO_BFLOAT16=1 trades the precision of large ones for speed."""
    wanted = os.environ.get("ZOO_BFLOAT16") == "1" and keras.backend.backend() == "jax"
    if not wanted or min(kernel.shape[-2:]) < _WORTH_ROUNDING:
        return keras.ops.matmul(x, kernel)
    from zoo.families.bfloat16 import rounded_matmul

    rows = x.reshape(*kernel.shape[:-2], -1, x.shape[-1])
    return rounded_matmul(rows, kernel).reshape(*x.shape[:-1], -1)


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
