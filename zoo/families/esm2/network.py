"""ESM-2 and its head in Keras."""

from typing import TYPE_CHECKING, Any

import keras
import numpy as np
from keras import layers, ops

from zoo.core.features import EMBEDDINGS
from zoo.families.esm2.inputs import PAD, VOCABULARY
from zoo.families.layers import (
    MultiScaleConv,
    Shape,
    TabledDropout,
    Tensor,
    Tokens,
    output_heads,
    serializable,
)

if TYPE_CHECKING:
    from zoo.families.esm2.architecture import Esm2Architecture

_UNMASKED_SHARE = 0.88
"""ESM-2 was trained with 12% of its embeddings zeroed, and scales whole inputs down to match."""


def rotary_frequencies(head_width: int) -> np.ndarray:
    """Rounded to half precision, as they are in the checkpoints."""
    exact = 10_000.0 ** -(np.arange(0, head_width, 2) / head_width)
    return exact.astype(np.float16).astype(np.float32)


@serializable
class Norm(keras.Layer):
    """Layer normalisation, in the form that ONNX Runtime fuses into one operator."""

    def build(self, shape: Shape) -> None:
        self.gamma = self.add_weight(shape[-1:], "ones", name="gamma")
        self.beta = self.add_weight(shape[-1:], "zeros", name="beta")

    def call(self, x: Tensor) -> Tensor:
        x = x - ops.mean(x, axis=-1, keepdims=True)
        variance = ops.mean(ops.power(x, 2.0), axis=-1, keepdims=True)
        return x / ops.sqrt(variance + 1e-5) * self.gamma + self.beta


@serializable
class Standardise(keras.Layer):
    """A few channels of the embeddings are many times as large as the others."""

    def build(self, shape: Shape) -> None:
        self.mean = self.add_weight(shape[-1:], "zeros", trainable=False, name="mean")
        self.deviation = self.add_weight(shape[-1:], "ones", trainable=False, name="deviation")

    def call(self, x: Tensor) -> Tensor:
        return (x - self.mean) / self.deviation


@serializable
class Gelu(keras.Layer):
    """TensorFlow's own is written with erfc, which ONNX lacks."""

    def call(self, x: Tensor) -> Tensor:
        return x * (ops.erf(x / 2**0.5) + 1.0) * 0.5


@serializable
class RotaryAttention(keras.Layer):
    """Queries, keys and values side by side, and which tokens are real, to mixed values."""

    def __init__(self, heads: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.heads = heads

    def compute_output_shape(self, shapes: list[Shape]) -> Shape:
        return (*shapes[0][:-1], (shapes[0][-1] or 0) // 3)

    def call(self, inputs: list[Tensor]) -> Tensor:
        joined, real = inputs
        length, width = ops.shape(joined)[1], joined.shape[-1] // 3
        size = width // self.heads
        query, key, value = (
            ops.transpose(ops.reshape(part, (-1, length, self.heads, size)), (0, 2, 1, 3))
            for part in ops.split(joined, 3, axis=-1)
        )
        angles = ops.cast(ops.arange(length), "float32")[:, None] * rotary_frequencies(size)
        cos, sin = ops.cos(angles), ops.sin(angles)

        def rotate(x: Tensor) -> Tensor:  # Channel i pairs with channel i + size / 2.
            first, second = ops.split(x, 2, axis=-1)
            return ops.concatenate([first * cos - second * sin, second * cos + first * sin], -1)

        scores = ops.matmul(rotate(query) * size**-0.5, ops.transpose(rotate(key), (0, 1, 3, 2)))
        weights = ops.softmax(scores + (real[:, None, None, :, 0] - 1) * 1e9)
        mixed = ops.transpose(ops.matmul(weights, value), (0, 2, 1, 3))
        return ops.reshape(mixed, (-1, length, width))


def build_esm(shape: "Esm2Architecture", dropout: float, for_onnx: bool) -> keras.Model:
    """Tokens of length T, perhaps padded on the right, to log-probabilities of length T."""

    def dense(x: Tensor, units: int, name: str) -> Tensor:
        return MultiScaleConv([1], units, name=name)(x)

    tokens = keras.Input((None,), dtype="int32", name="tokens")
    real = ops.expand_dims(ops.cast(ops.not_equal(tokens, PAD), "float32"), -1)
    x = Tokens(VOCABULARY, shape.width, name="embedding")(tokens) * _UNMASKED_SHARE
    earlier = []
    for number in range(shape.layers):
        name = f"layer{number}"
        y = Norm(name=f"{name}_attention_norm")(x)
        if number in shape.earlier_layers:  # Counted from 1, that is the layer before this one.
            earlier.append(y)
        y = dense(y, 3 * shape.width, f"{name}_qkv")
        y = RotaryAttention(shape.attention_heads, name=f"{name}_attention")([y, real])
        x = x + dense(y, shape.width, f"{name}_out")
        y = dense(Norm(name=f"{name}_feed_norm")(x), 4 * shape.width, f"{name}_up")
        x = x + dense(Gelu(name=f"{name}_gelu")(y), shape.width, f"{name}_down")
    x = Norm(name="backbone")(x)
    if earlier:
        x = layers.Concatenate(name="read_layers")([*earlier, x])
    return keras.Model({"tokens": tokens}, _head(shape, x, real, dropout, for_onnx), name="esm2")


def build_head(shape: "Esm2Architecture", dropout: float = 0.0) -> keras.Model:
    """The head alone, over stored embeddings. `real` is 0 between and around the proteins."""
    inputs = {
        EMBEDDINGS: keras.Input((None, shape.backbone.width), dtype="float16", name=EMBEDDINGS),
        "real": keras.Input((None, 1), name="real"),
    }
    x = ops.cast(inputs[EMBEDDINGS], "float32")
    return keras.Model(inputs, _head(shape, x, inputs["real"], dropout, False), name="esm2_head")


def _head(
    shape: "Esm2Architecture", x: Tensor, real: Tensor, dropout: float, for_onnx: bool
) -> dict[str, Tensor]:
    x = embeddings = TabledDropout(dropout, name="input_dropout")(
        Standardise(name="standardise")(x)
    )
    for number, width in enumerate(shape.head_widths):
        name = f"head{number}"
        y = layers.ZeroPadding1D(width // 2, name=f"{name}_padding")(x * real) if width > 1 else x
        y = MultiScaleConv([width], shape.head_filters, for_onnx=for_onnx, name=name)(y)
        y = TabledDropout(dropout, name=f"{name}_dropout")(layers.ReLU(name=f"{name}_relu")(y))
        x = x + y if number else y
    both = layers.Concatenate(name="head_and_embeddings")([x, embeddings])
    return {
        task.name: output_heads(both if task.name in shape.direct_heads else x, [task])[task.name]
        for task in shape.heads
    }
