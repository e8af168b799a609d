"""Busia & Jaitly's convolutional network, over whole sequences or one residue at a time."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import keras
from keras import layers

from zoo.families.layers import (
    InputEncoding,
    KernelLimit,
    MultiScaleConv,
    SlideWindow,
    TabledDropout,
    Tensor,
    output_heads,
    protein_inputs,
)

if TYPE_CHECKING:
    from zoo.families.cnn.architecture import BusiaJaitlyArchitecture

Window = Callable[[Tensor, int, str], Tensor]
"""Gives a layer of some width and name the columns of a tensor that it needs."""


def build_cnn(
    architecture: "BusiaJaitlyArchitecture",
    dropout: float,
    for_onnx: bool,
    dense_limit: KernelLimit | None = None,
) -> keras.Model:
    """Padded inputs of length L + 2 * margin to outputs of length L, for each head."""
    inputs = _inputs(architecture, length=None)
    outputs = _connect(architecture, inputs, lambda x, *_: x, dropout, dense_limit, for_onnx)
    return keras.Model(inputs, outputs, name="conditioned_cnn" if "labels" in inputs else "cnn")


def build_step(architecture: "BusiaJaitlyArchitecture") -> keras.Model:
    """The same layers over one new input column, with each layer's past columns as state.

    Row i continues row `parents[i]` of every `past_*` input, and `next_*` is the state after it.
    The output belongs to the residue `margin` columns back.
    """
    inputs = _inputs(architecture, length=1)
    parents = keras.Input((), dtype="int32", name="parents")
    pasts, nexts = {}, {}

    def window(column: Tensor, width: int, name: str) -> Tensor:
        past = pasts[f"past_{name}"] = keras.Input((width, column.shape[-1]), name=f"past_{name}")
        nexts[f"next_{name}"] = SlideWindow(name=f"next_{name}")([past, parents, column])
        return nexts[f"next_{name}"]

    outputs = _connect(architecture, inputs, window)
    return keras.Model({**inputs, "parents": parents, **pasts}, outputs | nexts, name="step")


def _inputs(architecture: "BusiaJaitlyArchitecture", length: int | None) -> dict[str, Tensor]:
    inputs = protein_inputs(length)
    if architecture.conditioned:
        inputs["labels"] = keras.Input((length,), dtype="int32", name="labels")
    return inputs


def _lagged(x: Tensor, lag: int, name: str) -> Tensor:
    """The columns that line up with an output which trails `x` by `lag`."""
    older = lag if x.shape[1] is None else x.shape[1] - 1 - lag
    return layers.Cropping1D((older, lag), name=name)(x)


def _connect(
    shape: "BusiaJaitlyArchitecture",
    inputs: dict[str, Tensor],
    window: Window,
    dropout: float = 0.0,
    dense_limit: KernelLimit | None = None,
    for_onnx: bool = False,
) -> dict[str, Tensor]:
    def activate(x: Tensor, name: str, spared: Sequence[int] = ()) -> Tensor:
        x = layers.ReLU(name=f"{name}_relu")(x)
        return TabledDropout(dropout, list(spared), name=f"{name}_dropout")(x)

    def convolve(x: Tensor, widths: Sequence[int], filters: int, name: str) -> Tensor:
        x = MultiScaleConv(list(widths), filters, for_onnx=for_onnx, name=name)(x)
        x = layers.BatchNormalization(name=f"{name}_norm")(x)
        carries_labels = shape.conditioned and max(widths) > 1
        return activate(x, name, shape.label_carriers(x.shape[-1]) if carries_labels else ())

    classes = shape.heads[0].width if shape.conditioned else 0
    x = InputEncoding(classes, name="encoding")(list(inputs.values()))
    for block in range(1, shape.blocks + 1):
        name = f"block{block}"
        x = window(x, max(*shape.multi_widths, shape.block_margin + 1), f"{name}_input")
        widest = max(shape.multi_widths)
        newest = x if x.shape[1] in (None, widest) else x[:, -widest:]
        multi = convolve(newest, shape.multi_widths, shape.multi_filters, f"{name}_multi")
        parts = [multi]
        if shape.single_width:
            multi = window(multi, shape.single_width, f"{name}_multi")
            parts = [
                _lagged(multi, shape.single_width // 2, f"{name}_multi_centre"),
                convolve(multi, [shape.single_width], shape.single_filters, f"{name}_single"),
            ]
        if block > 1 and shape.skip_filters:
            centre = _lagged(x, shape.block_margin, f"{name}_input_centre")
            parts.append(convolve(centre, [1], shape.skip_filters, f"{name}_skip"))
        x = layers.Concatenate(name=name)(parts)

    x = window(x, shape.window, "features")
    for number in range(1, shape.dense_layers + 1):
        name, width = f"dense{number}", shape.window if number == 1 else 1
        x = MultiScaleConv([width], shape.dense_units, dense_limit, for_onnx, name=name)(x)
        x = activate(x, name)
    return output_heads(x, shape.heads)
