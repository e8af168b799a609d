"""A language model's portable graph, rewritten with ONNX Runtime's fused operators.

The results take one window a call and no padding. They have one more output, the backbone's
embeddings, which heads are trained on.
"""

from collections.abc import Callable
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from zoo.architecture import EsmArchitecture
from zoo.manifest import EMBEDDINGS
from zoo.models.esm import rotary_frequencies
from zoo.rounding import SCALE
from zoo.runtime.session import Device
from zoo.runtime.windows import WINDOW

_DOMAIN = "com.microsoft"


def write_tuned_graph(portable: Path, shape: EsmArchitecture, device: Device, path: Path) -> None:
    """Products run in int8 on a CPU. On a GPU, the backbone's and its attention are float16."""
    model = onnx.load(portable, load_external_data=False)
    graph = _Graph(model.graph)
    dtype = np.float16 if device == "cuda" else np.float32
    angles = np.outer(np.arange(WINDOW), rotary_frequencies(shape.width // shape.attention_heads))
    tables = [
        graph.constant("rotary_start", np.zeros(1, np.int64)),
        graph.constant("rotary_cos", np.cos(angles).astype(dtype)),
        graph.constant("rotary_sin", np.sin(angles).astype(dtype)),
    ]

    def cast(x: str, to: int) -> str:
        return graph.add("Cast", [x], to=to) if device == "cuda" else x

    def dense(kernel: str, x: str) -> str:
        return (_half_product if device == "cuda" else _int8_product)(graph, kernel, x)

    def attend(layer: str, x: str) -> str:
        joined, heads = dense(f"{layer}_qkv.kernel1", x), shape.attention_heads
        *turned, value = (f"{layer}.{part}" for part in ("query", "key", "value"))
        graph.append(helper.make_node("Split", [joined], [*turned, value], axis=-1, num_outputs=3))
        turned = [graph.fused("RotaryEmbedding", [y, *tables], num_heads=heads) for y in turned]
        mixed = graph.fused("MultiHeadAttention", [*turned, value], num_heads=heads)
        return dense(f"{layer}_out.kernel1", mixed)

    def feed(layer: str, x: str) -> str:
        wide = graph.fused("Gelu", [dense(f"{layer}_up.kernel1", x)])
        return dense(f"{layer}_down.kernel1", wide)

    # The sums between the blocks and their normalisation stay in float32.
    blocks: list[tuple[Callable[[str, str], str], str, str]] = [
        (attend, "qkv", "out"),
        (feed, "up", "down"),
    ]
    for layer in (f"layer{number}" for number in range(shape.layers)):
        for block, first, last in blocks:
            x = cast(graph.ends(f"{layer}_{first}.kernel1")[0], TensorProto.FLOAT16)
            y = cast(block(layer, x), TensorProto.FLOAT)
            graph.replace(graph.ends(f"{layer}_{last}.kernel1")[1], y)
    if device == "cpu":
        for name in [name for name in graph.weights if name.startswith("head")]:
            if name.endswith(SCALE):
                x, result = graph.ends(name.removesuffix(SCALE))
                graph.replace(result, dense(name.removesuffix(SCALE), x))
    graph.expose(graph.reader("backbone.beta", "Add").output[0], EMBEDDINGS)
    graph.keep_what_is_needed()
    model.opset_import.append(helper.make_opsetid(_DOMAIN, 1))
    onnx.save(model, path)


def _int8_product(graph: "_Graph", kernel: str, x: str) -> str:
    inputs = [x, graph.as_matrix(kernel), kernel + SCALE, "", _bias(kernel)]
    return graph.fused("DynamicQuantizeMatMul", inputs)


def _half_product(graph: "_Graph", kernel: str, x: str) -> str:
    graph.as_matrix(kernel)
    weights, bias = (
        graph.add("Cast", [w], to=TensorProto.FLOAT16) for w in (kernel, _bias(kernel))
    )
    return graph.add("Add", [graph.add("MatMul", [x, weights]), bias])


def _bias(kernel: str) -> str:
    return f"{kernel.partition('.')[0]}.bias"


class _Graph:
    """Lookups see the graph as it was; new nodes take effect through `replace`."""

    def __init__(self, proto: onnx.GraphProto) -> None:
        self._proto = proto
        self.weights = {tensor.name: tensor for tensor in proto.initializer}
        self._producers = {output: node for node in proto.node for output in node.output}
        self._readers = {name: node for node in proto.node for name in node.input}

    def reader(self, tensor: str, operator: str) -> onnx.NodeProto:
        """The next node of that type, along tensors that have one reader."""
        node = self._readers[tensor]
        return node if node.op_type == operator else self.reader(node.output[0], operator)

    def ends(self, kernel: str) -> tuple[str, str]:
        """The input of a kernel's product, and its result with the bias."""
        product = self.reader(kernel, "MatMul")
        # TensorFlow flattens the batch before a product, which ONNX does not need.
        flatten = self._producers[product.input[0]]
        return flatten.input[0], self.reader(product.output[0], "Add").output[0]

    def as_matrix(self, kernel: str) -> str:
        tensor = self.weights[f"{kernel}.int8"]
        tensor.dims[:] = [int(np.prod(tensor.dims[:-1])), tensor.dims[-1]]
        return tensor.name

    def constant(self, name: str, array: np.ndarray) -> str:
        self.weights[name] = numpy_helper.from_array(array, name)
        return name

    def append(self, node: onnx.NodeProto) -> str:
        self._producers |= dict.fromkeys(node.output, node)
        return node.output[0]

    def add(self, operator: str, inputs: list[str], **attributes: Any) -> str:
        output = f"{operator}:{len(self._producers)}"
        return self.append(helper.make_node(operator, inputs, [output], **attributes))

    def fused(self, operator: str, inputs: list[str], **attributes: Any) -> str:
        return self.add(operator, inputs, domain=_DOMAIN, **attributes)

    def replace(self, tensor: str, by: str) -> None:
        self.append(helper.make_node("Identity", [by], [tensor]))

    def expose(self, tensor: str, name: str) -> None:
        self.replace(name, tensor)
        self._proto.output.append(
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * 3)
        )

    def keep_what_is_needed(self) -> None:
        """Drop what no output depends on, and put the other nodes in running order."""
        proto, producers = self._proto, self._producers
        needs: dict[str, list[str]] = {}
        waiting = [output.name for output in proto.output]
        while waiting:
            if (name := producers[waiting.pop()].output[0]) not in needs:
                inputs = producers[name].input
                needs[name] = [producers[x].output[0] for x in inputs if x in producers]
                waiting += needs[name]
        nodes = [producers[name] for name in TopologicalSorter(needs).static_order()]
        used = {name for node in nodes for name in node.input}
        weights = [tensor for name, tensor in self.weights.items() if name in used]
        proto.CopyFrom(helper.make_graph(nodes, proto.name, proto.input, proto.output, weights))
