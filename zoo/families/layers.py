"""The layers that the networks share. None of them pads its input."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from zoo.core.features import NO_SEQUENCE, PROFILE_LIMIT
from zoo.core.sequence import AMINO_ACIDS
from zoo.families.backend import is_on_gpu, kernel_product
from zoo.families.fourier import fourier_conv
from zoo.tasks.base import Task

Tensor = Any
Shape = tuple[int | None, ...]
serializable = keras.saving.register_keras_serializable("zoo")


def _one_hot(indices: Tensor, classes: int) -> Tensor:
    # Unlike ONNX's OneHot, which counts negative indices from the end, this gives -1 no channel.
    matches = ops.equal(ops.expand_dims(indices, -1), np.arange(classes, dtype=np.int32))
    return ops.cast(matches, "float32")


def protein_inputs(length: int | None) -> dict[str, Tensor]:
    return {
        "residues": keras.Input((length,), dtype="int32", name="residues"),
        "profile": keras.Input((length, len(AMINO_ACIDS)), name="profile"),
    }


def output_heads(x: Tensor, tasks: Sequence[Task]) -> dict[str, Tensor]:
    """One linear layer a task, with the task's own activation."""
    return {
        task.name: keras.layers.Activation(task.activation, name=f"{task.name}_output")(
            MultiScaleConv([1], task.width, name=f"{task.name}_logits")(x)
        )
        for task in tasks
    }


@serializable
class Tokens(keras.Layer):
    """A learned vector for each token. As a matrix product, its gradient needs no slow scatter."""

    def __init__(self, count: int, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.count, self.width = count, width
        uniform = keras.initializers.RandomUniform(-0.5, 0.5)
        self.table = self.add_weight((count, width), uniform, name="table")

    def call(self, tokens: Tensor) -> Tensor:
        return ops.matmul(_one_hot(tokens, self.count), self.table)


@serializable
class InputEncoding(keras.Layer):
    """One-hot residues, the clipped and standardised profile and, if given, one-hot labels."""

    def __init__(self, classes: int = 0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.classes = classes
        shape = (len(AMINO_ACIDS),)
        self.mean = self.add_weight(shape, "zeros", trainable=False, name="mean")
        self.deviation = self.add_weight(shape, "ones", trainable=False, name="deviation")

    def call(self, inputs: list[Tensor]) -> Tensor:
        residues, profile, *labels = inputs
        tokens = _one_hot(residues, NO_SEQUENCE + 1)
        scaled = (ops.clip(profile, -PROFILE_LIMIT, PROFILE_LIMIT) - self.mean) / self.deviation
        in_sequence = 1 - tokens[..., NO_SEQUENCE:]
        context = [_one_hot(label, self.classes) for label in labels]
        return ops.concatenate([tokens, scaled * in_sequence, *context], axis=-1)


@serializable
class KernelLimit(keras.constraints.Constraint):
    """Max-norm on each unit's incoming weights and, if `centred`, a mean of zero.

    A dense layer's inputs are all positive, so without centring Adam moves thousands of a unit's
    weights the same way at once, and a high learning rate kills a third of the units.
    """

    def __init__(self, max_norm: float, centred: bool = False) -> None:
        self.max_norm, self.centred = max_norm, centred

    def centre(self, kernel: Tensor) -> Tensor:
        return kernel - ops.mean(kernel, axis=(0, 1)) if self.centred else kernel

    def __call__(self, kernel: Tensor) -> Tensor:
        return keras.constraints.MaxNorm(self.max_norm, axis=[0, 1])(self.centre(kernel))

    def get_config(self) -> dict[str, Any]:
        return {"max_norm": self.max_norm, "centred": self.centred}


@serializable
class MultiScaleConv(keras.Layer):
    """Convolutions of each of the odd `widths` around one position, side by side.

    `for_onnx` makes them run as matrix products over gathered windows. ONNX Runtime's Conv is as
    fast, but its rounding depends on the length of the input, and so on a protein's batch.
    """

    def __init__(
        self,
        widths: Sequence[int],
        filters: int,
        limit: KernelLimit | None = None,
        for_onnx: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.widths, self.filters, self.limit = list(widths), filters, limit
        self.for_onnx, self.span = for_onnx, max(widths)

    def build(self, shape: Shape) -> None:
        self.kernels = [
            self.add_weight(
                (width, shape[-1], self.filters), name=f"kernel{width}", constraint=self.limit
            )
            for width in self.widths
        ]
        self.bias = self.add_weight((self.filters * len(self.widths),), "zeros", name="bias")

    def compute_output_shape(self, shape: Shape) -> Shape:
        return (shape[0], shape[1] and shape[1] - self.span + 1, self.filters * len(self.widths))

    def call(self, x: Tensor, training: bool = False) -> Tensor:
        kernels = self.kernels
        if training and self.limit:  # So that the gradient is centred too.
            kernels = [self.limit.centre(kernel) for kernel in kernels]
        margins = [(self.span - width) // 2 for width in self.widths]
        scales = list(zip(kernels, margins, strict=True))
        # Below this size the transforms cost more than they save. On a GPU, cuDNN has its own.
        wide = self.span >= (2 if min(x.shape[-1], self.bias.shape[0]) >= 128 else 15)
        if training and wide and x.shape[1] is not None and not is_on_gpu():
            padded = [ops.pad(kernel, [(m, m), (0, 0), (0, 0)]) for kernel, m in scales]
            return fourier_conv(x, ops.concatenate(padded, axis=-1)) + self.bias
        outputs = [self._convolve(x[:, m:-m] if m else x, kernel) for kernel, m in scales]
        return (ops.concatenate(outputs, axis=-1) if len(outputs) > 1 else outputs[0]) + self.bias

    def _convolve(self, x: Tensor, kernel: Tensor) -> Tensor:
        width, channels, filters = kernel.shape
        if width == 1:
            windows = x
        elif x.shape[1] == width:
            windows = ops.reshape(x, (-1, 1, width * channels))
        elif self.for_onnx:
            count = ops.shape(x)[1] - width + 1
            taps = ops.expand_dims(ops.arange(count), 1) + np.arange(width, dtype=np.int32)
            windows = ops.reshape(ops.take(x, taps, axis=1), (-1, count, width * channels))
        else:
            return ops.conv(x, kernel)
        return kernel_product(windows, ops.reshape(kernel, (width * channels, filters)))


@serializable
class TabledDropout(keras.Layer):
    """Dropout in which each position draws its mask from a fixed table.

    One random number a position, not one a unit, saves a fifth of the training time on a CPU.
    The `spared` channels are never dropped.
    """

    MASKS = 2048

    def __init__(self, rate: float, spared: Sequence[int] = (), **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.rate, self.spared = rate, list(spared)
        self.seeds = keras.random.SeedGenerator()

    def compute_output_shape(self, shape: Shape) -> Shape:
        return shape

    def call(self, x: Tensor, training: bool = False) -> Tensor:
        if not (training and self.rate):
            return x
        ranks = np.tile(np.arange(self.MASKS)[:, None], x.shape[-1])
        kept = np.random.default_rng(0).permuted(ranks, axis=0) >= self.rate * self.MASKS
        kept[:, self.spared] = True
        drawn = keras.random.randint(ops.shape(x)[:-1], 0, self.MASKS, seed=self.seeds)
        scale = (1 / kept.mean(axis=0)).astype(np.float32)
        return ops.where(ops.take(kept, drawn, axis=0), x * scale, 0.0)


@serializable
class SlideWindow(keras.Layer):
    """Each hypothesis's window: its parent's without the oldest column, then the new column."""

    def compute_output_shape(self, shapes: list[Shape]) -> Shape:
        return (shapes[2][0], *shapes[0][1:])

    def call(self, inputs: list[Tensor]) -> Tensor:
        past, parents, column = inputs
        _, width, channels = past.shape
        # Picking parents and dropping a column in one gather saves a copy of the state.
        rows = ops.expand_dims(parents, 1) * width + np.arange(1, width, dtype=np.int32)
        kept = ops.take(ops.reshape(past, (-1, channels)), rows, axis=0)
        return ops.concatenate([kept, column], axis=1)
