"""ESM-2 (Lin et al. 2023) under a convolutional head."""

from collections.abc import Mapping
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from zoo.architecture import EsmArchitecture
from zoo.features import ESM_PAD
from zoo.models.layers import (
    MultiScaleConv,
    Shape,
    TabledDropout,
    Tensor,
    Tokens,
    output_heads,
    serializable,
)

_VOCABULARY = 33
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


def build_esm(shape: EsmArchitecture, dropout: float, unfolded: bool) -> keras.Model:
    """Tokens of length T, perhaps padded on the right, to log-probabilities of length T."""

    def dense(x: Tensor, units: int, name: str) -> Tensor:
        return MultiScaleConv([1], units, name=name)(x)

    tokens = keras.Input((None,), dtype="int32", name="tokens")
    real = ops.expand_dims(ops.cast(ops.not_equal(tokens, ESM_PAD), "float32"), -1)
    x = Tokens(_VOCABULARY, shape.width, name="embedding")(tokens) * _UNMASKED_SHARE
    for number in range(shape.layers):
        name = f"layer{number}"
        y = dense(Norm(name=f"{name}_attention_norm")(x), 3 * shape.width, f"{name}_qkv")
        y = RotaryAttention(shape.attention_heads, name=f"{name}_attention")([y, real])
        x = x + dense(y, shape.width, f"{name}_out")
        y = dense(Norm(name=f"{name}_feed_norm")(x), 4 * shape.width, f"{name}_up")
        x = x + dense(Gelu(name=f"{name}_gelu")(y), shape.width, f"{name}_down")
    x = Norm(name="backbone")(x)

    for number, width in enumerate(shape.head_widths):
        name = f"head{number}"
        y = layers.ZeroPadding1D(width // 2, name=f"{name}_padding")(x * real)
        y = MultiScaleConv([width], shape.head_filters, unfolded=unfolded, name=name)(y)
        y = TabledDropout(dropout, name=f"{name}_dropout")(layers.ReLU(name=f"{name}_relu")(y))
        x = x + y if number else y
    return keras.Model({"tokens": tokens}, output_heads(x, shape.heads), name="esm2")


def backbone_weights(checkpoint: Mapping[str, np.ndarray], count: int) -> dict[str, np.ndarray]:
    """Our names and layouts for the first `count` layers of a Hugging Face checkpoint."""
    weights = {"embedding.table": checkpoint["esm.embeddings.word_embeddings.weight"]}

    def norm(name: str, source: str) -> None:
        weights[f"{name}.gamma"] = checkpoint[f"{source}.weight"]
        weights[f"{name}.beta"] = checkpoint[f"{source}.bias"]

    def dense(name: str, *sources: str) -> None:
        kernel = np.concatenate([checkpoint[f"{source}.weight"] for source in sources])
        weights[f"{name}.kernel1"] = np.ascontiguousarray(kernel.T[None])
        weights[f"{name}.bias"] = np.concatenate([checkpoint[f"{s}.bias"] for s in sources])

    for number in range(count):
        name, source = f"layer{number}", f"esm.encoder.layer.{number}"
        norm(f"{name}_attention_norm", f"{source}.attention.LayerNorm")
        dense(f"{name}_qkv", *(f"{source}.attention.self.{p}" for p in ("query", "key", "value")))
        dense(f"{name}_out", f"{source}.attention.output.dense")
        norm(f"{name}_feed_norm", f"{source}.LayerNorm")
        dense(f"{name}_up", f"{source}.intermediate.dense")
        dense(f"{name}_down", f"{source}.output.dense")
    norm("backbone", "esm.encoder.emb_layer_norm_after")
    return weights
