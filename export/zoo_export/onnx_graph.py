"""ONNX graphs whose weights are the bytes of the folder's weight files."""

import json
from pathlib import Path

import keras
import numpy as np
import onnx
import tensorflow as tf
import tf2onnx
from onnx import TensorProto, helper

from zoo.artifacts.backbone import Stored
from zoo.artifacts.manifest import BACKBONE, WEIGHTS
from zoo.core.features import SCALE
from zoo.families.keras_weights import named_variables
from zoo_export.signature import input_signature

OPSET = 18
_TYPES: dict[str, np.dtype] = {"F32": np.dtype("float32"), "I8": np.dtype("int8")}
Places = dict[str, tuple[str, Stored]]
"""The file of each tensor, and its place there."""


def write_graph(model: keras.Model, path: Path, backbone: dict[str, Stored]) -> None:
    """Export `model` beside the weight files that it will read."""
    variables = named_variables(model)
    weights = {name: tf.TensorSpec(v.shape, v.dtype, name=name) for name, v in variables.items()}

    # As constants, tf2onnx would fold and rename the weights. As inputs they keep their names.
    @tf.function(autograph=False)
    def run(inputs: dict[str, tf.Tensor], values: dict[str, tf.Tensor]) -> dict[str, tf.Tensor]:
        with keras.StatelessScope([(variables[name], values[name]) for name in variables]):
            return model(inputs)

    proto, _ = tf2onnx.convert.from_function(run, [input_signature(model), weights], opset=OPSET)
    places = _places(path.with_name(WEIGHTS)) | {k: (BACKBONE, x) for k, x in backbone.items()}
    _link_weights(proto.graph, set(variables), places)
    onnx.save(proto, path)
    onnx.checker.check_model(path, full_check=True)


def _places(file: Path) -> Places:
    with file.open("rb") as stream:
        size = int.from_bytes(stream.read(8), "little")
        entries = json.loads(stream.read(size))
    return {
        name: (file.name, Stored(_TYPES[e["dtype"]], e["shape"], 8 + size + e["data_offsets"][0]))
        for name, e in entries.items()
    }


def _link_weights(graph: onnx.GraphProto, names: set[str], entries: Places) -> None:
    """Turn the weight inputs into external initializers, so that each is stored once."""

    def add_initializer(name: str, stored_as: str) -> None:
        file, stored = entries[stored_as]
        tensor = graph.initializer.add(
            name=name,
            data_type=helper.np_dtype_to_tensor_dtype(stored.dtype),
            dims=stored.dims,
            data_location=TensorProto.EXTERNAL,
        )
        place = {"location": file, "offset": stored.offset, "length": stored.length}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))

    for value in [value for value in graph.input if value.name in names]:
        graph.input.remove(value)
        name = value.name
        if name + SCALE not in entries:
            add_initializer(name, name)
            continue
        # Runtimes fold these two nodes on loading, which they do not do for DequantizeLinear.
        add_initializer(f"{name}.int8", name)
        add_initializer(name + SCALE, name + SCALE)
        cast = helper.make_node("Cast", [f"{name}.int8"], [f"{name}.float"], to=TensorProto.FLOAT)
        graph.node.insert(0, cast)
        graph.node.insert(1, helper.make_node("Mul", [f"{name}.float", name + SCALE], [name]))
