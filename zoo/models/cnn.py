"""Busia & Jaitly's convolutional network, over whole sequences or one residue at a time."""

from collections.abc import Callable, Sequence

import keras
from keras import layers

from zoo.architecture import ConvArchitecture
from zoo.models.layers import (
    InputEncoding,
    KernelLimit,
    MultiScaleConv,
    SlideWindow,
    TabledDropout,
    Tensor,
    output_heads,
    protein_inputs,
)
from zoo.tasks import Task

Window = Callable[[Tensor, int, str], Tensor]
"""Gives a layer of some width and name the columns of a tensor that it needs."""


def label_carriers(shape: ConvArchitecture, channels: int) -> range:
    """The channels of a convolution that pass the newest label on in a conditioned network."""
    return range(
        channels - min(len(shape.tasks[0].letters), 2 * shape.single_filters // 3), channels
    )


def build_cnn(
    architecture: ConvArchitecture,
    side_tasks: Sequence[Task] = (),
    dropout: float = 0.0,
    dense_limit: KernelLimit | None = None,
    unfolded: bool = False,
) -> keras.Model:
    """Padded inputs of length L + 2 * margin to log-probabilities of length L, for each task."""
    inputs = _inputs(architecture, length=None)
    tasks = [*architecture.tasks, *side_tasks]
    outputs = _connect(architecture, inputs, tasks, lambda x, *_: x, dropout, dense_limit, unfolded)
    return keras.Model(inputs, outputs, name="conditioned_cnn" if "labels" in inputs else "cnn")


def build_step(architecture: ConvArchitecture) -> keras.Model:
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

    outputs = _connect(architecture, inputs, architecture.tasks, window)
    return keras.Model({**inputs, "parents": parents, **pasts}, outputs | nexts, name="step")


def _inputs(architecture: ConvArchitecture, length: int | None) -> dict[str, Tensor]:
    inputs = protein_inputs(length)
    if architecture.conditioned:
        inputs["labels"] = keras.Input((length,), dtype="int32", name="labels")
    return inputs


def _lagged(x: Tensor, lag: int, name: str) -> Tensor:
    """The columns that line up with an output which trails `x` by `lag`."""
    older = lag if x.shape[1] is None else x.shape[1] - 1 - lag
    return layers.Cropping1D((older, lag), name=name)(x)


def _connect(
    shape: ConvArchitecture,
    inputs: dict[str, Tensor],
    tasks: Sequence[Task],
    window: Window,
    dropout: float = 0.0,
    dense_limit: KernelLimit | None = None,
    unfolded: bool = False,
) -> dict[str, Tensor]:
    def activate(x: Tensor, name: str, spared: Sequence[int] = ()) -> Tensor:
        x = layers.ReLU(name=f"{name}_relu")(x)
        return TabledDropout(dropout, list(spared), name=f"{name}_dropout")(x)

    def convolve(x: Tensor, widths: Sequence[int], filters: int, name: str) -> Tensor:
        x = MultiScaleConv(list(widths), filters, unfolded=unfolded, name=name)(x)
        x = layers.BatchNormalization(name=f"{name}_norm")(x)
        carries_labels = shape.conditioned and max(widths) > 1
        return activate(x, name, label_carriers(shape, x.shape[-1]) if carries_labels else ())

    classes = len(tasks[0].letters) if shape.conditioned else 0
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
        x = MultiScaleConv([width], shape.dense_units, dense_limit, unfolded, name=name)(x)
        x = activate(x, name)
    return output_heads(x, tasks)
