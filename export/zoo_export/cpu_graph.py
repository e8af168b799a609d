"""A language model's portable graph, rewritten with ONNX Runtime's fused and int8 operators."""

from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from zoo.architecture import EsmArchitecture
from zoo.models.esm import rotary_frequencies
from zoo.runtime.windows import WINDOW
from zoo.weights import SCALE

_DOMAIN = "com.microsoft"


def write_cpu_graph(portable: Path, shape: EsmArchitecture, path: Path) -> None:
    """The result takes one window a call and no padding: activations are scaled call by call."""
    model = onnx.load(portable, load_external_data=False)
    graph = model.graph
    products = {
        tensor.name.partition(".")[0]: _use_int8(graph, tensor)
        for tensor in list(graph.initializer)
        if tensor.data_type == onnx.TensorProto.INT8
    }
    angles = np.outer(np.arange(WINDOW), rotary_frequencies(shape.width // shape.attention_heads))
    _add_constant(graph, "rotary_cos", np.cos(angles).astype(np.float32))
    _add_constant(graph, "rotary_sin", np.sin(angles).astype(np.float32))
    _add_constant(graph, "rotary_start", np.zeros(1, np.int64))
    for layer in (f"layer{number}" for number in range(shape.layers)):
        joined, heads = products[f"{layer}_qkv"].output[0], shape.attention_heads
        parts = [f"{layer}.{part}" for part in ("query", "key", "value")]
        graph.node.append(helper.make_node("Split", [joined], parts, axis=-1, num_outputs=3))
        tables = ["rotary_start", "rotary_cos", "rotary_sin"]
        turned = [
            _fused(graph, "RotaryEmbedding", [x, *tables], num_heads=heads) for x in parts[:2]
        ]
        mixed = _fused(graph, "MultiHeadAttention", [*turned, parts[2]], num_heads=heads)
        products[f"{layer}_out"].input[0] = mixed
        products[f"{layer}_down"].input[0] = _fused(graph, "Gelu", products[f"{layer}_up"].output)
    _keep_what_is_needed(graph)
    model.opset_import.append(helper.make_opsetid(_DOMAIN, 1))
    onnx.save(model, path)


def _add_constant(graph: onnx.GraphProto, name: str, array: np.ndarray) -> None:
    graph.initializer.append(numpy_helper.from_array(array, name))


def _fused(graph: onnx.GraphProto, operator: str, inputs: list[str], **attributes: Any) -> str:
    output = f"{inputs[0]}.{operator}"
    graph.node.append(helper.make_node(operator, inputs, [output], domain=_DOMAIN, **attributes))
    return output


def _next_of_type(graph: onnx.GraphProto, tensor: str, operator: str) -> onnx.NodeProto:
    (node,) = (node for node in graph.node if tensor in node.input)
    return node if node.op_type == operator else _next_of_type(graph, node.output[0], operator)


def _use_int8(graph: onnx.GraphProto, kernel: onnx.TensorProto) -> onnx.NodeProto:
    """Turn a kernel's product and bias into one node, which is returned."""
    product = _next_of_type(graph, kernel.name, "MatMul")
    node, name = _next_of_type(graph, product.output[0], "Add"), kernel.name.removesuffix(".int8")
    kernel.dims[:] = [int(np.prod(kernel.dims[:-1])), kernel.dims[-1]]
    bias = f"{name.partition('.')[0]}.bias"
    # TensorFlow flattens the batch before a product, which this operator does not need.
    (flatten,) = (other for other in graph.node if product.input[0] in other.output)
    node.input[:] = [flatten.input[0], kernel.name, name + SCALE, "", bias]
    node.op_type, node.domain = "DynamicQuantizeMatMul", _DOMAIN
    return node


def _keep_what_is_needed(graph: onnx.GraphProto) -> None:
    """Drop what no output depends on, and put the other nodes in running order."""
    producers = {output: node for node in graph.node for output in node.output}
    needs = {
        node.output[0]: [producers[x].output[0] for x in node.input if x in producers]
        for node in graph.node
    }
    wanted, waiting = {}, [producers[output.name].output[0] for output in graph.output]
    while waiting:
        if (name := waiting.pop()) not in wanted:
            wanted[name] = needs[name]
            waiting += needs[name]
    nodes = [producers[name] for name in TopologicalSorter(wanted).static_order()]
    used = {name for node in nodes for name in node.input}
    initializers = [tensor for tensor in graph.initializer if tensor.name in used]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, initializers))
