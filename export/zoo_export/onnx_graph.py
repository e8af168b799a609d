"""ONNX graphs whose weights are the bytes of the folder's safetensors file."""

import json
from pathlib import Path
from typing import Any

import keras
import onnx
import tensorflow as tf
import tf2onnx
from onnx import TensorProto, helper

from zoo.manifest import WEIGHTS
from zoo.models.weights import named_variables
from zoo.weights import SCALE
from zoo_export.signature import input_signature

OPSET = 18
_TYPES = {"F32": TensorProto.FLOAT, "I8": TensorProto.INT8}


def write_graph(model: keras.Model, path: Path) -> None:
    """Export `model` beside the weights file that it will read."""
    variables = named_variables(model)
    weights = {name: tf.TensorSpec(v.shape, v.dtype, name=name) for name, v in variables.items()}

    # As constants, tf2onnx would fold and rename the weights. As inputs they keep their names.
    @tf.function(autograph=False)
    def run(inputs: dict[str, tf.Tensor], values: dict[str, tf.Tensor]) -> dict[str, tf.Tensor]:
        with keras.StatelessScope([(variables[name], values[name]) for name in variables]):
            return model(inputs)

    proto, _ = tf2onnx.convert.from_function(run, [input_signature(model), weights], opset=OPSET)
    _link_weights(proto.graph, set(variables), path.with_name(WEIGHTS))
    onnx.save(proto, path)
    onnx.checker.check_model(path, full_check=True)


def _link_weights(graph: onnx.GraphProto, names: set[str], file: Path) -> None:
    """Turn the weight inputs into external initializers, so that each is stored once."""
    content = file.read_bytes()
    data_start = 8 + int.from_bytes(content[:8], "little")
    entries: dict[str, Any] = json.loads(content[8:data_start])

    def add_initializer(name: str, stored: str) -> None:
        begin, end = entries[stored]["data_offsets"]
        tensor = graph.initializer.add(
            name=name,
            data_type=_TYPES[entries[stored]["dtype"]],
            dims=entries[stored]["shape"],
            data_location=TensorProto.EXTERNAL,
        )
        place = {"location": file.name, "offset": data_start + begin, "length": end - begin}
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
