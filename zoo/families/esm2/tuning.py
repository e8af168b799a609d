"""A language model's portable graph, rewritten with ONNX Runtime's fused operators.

The results take one window a call and no padding. They have one more output, the backbone's
embeddings, which heads are trained on.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import onnx_ir as ir
from onnx_ir.passes.common import NameFixPass, RemoveUnusedNodesPass

from zoo.core.features import EMBEDDINGS, SCALE
from zoo.families.esm2.inputs import WINDOW
from zoo.families.esm2.network import rotary_frequencies

if TYPE_CHECKING:
    from zoo.families.esm2.architecture import Esm2Architecture

_FUSED = "com.microsoft"


def write_tuned_graph(portable: Path, shape: "Esm2Architecture", device: str, path: Path) -> None:
    """Products run in int8 on a CPU. On a GPU, the backbone's and its attention are float16."""
    model = ir.load(portable)
    graph = _Rewriter(model.graph, is_half=device == "cuda")
    heads = {"num_heads": shape.attention_heads}
    angles = np.outer(np.arange(WINDOW), rotary_frequencies(shape.width // shape.attention_heads))
    dtype = np.float16 if graph.is_half else np.float32
    tables = [np.zeros(1, np.int64), np.cos(angles).astype(dtype), np.sin(angles).astype(dtype)]
    rotary = [graph.tape.initializer(ir.tensor(x), f"rotary{n}") for n, x in enumerate(tables)]

    # The sums between the blocks and their normalisation stay in float32.
    for layer in (f"layer{number}" for number in range(shape.layers)):
        joined = graph.dense(f"{layer}_qkv", graph.input_of(f"{layer}_qkv"))
        split = {"axis": -1, "num_outputs": 3}
        query, key, value = graph.tape.op_multi_out("Split", [joined], split, num_outputs=3)
        turned = [graph.fused("RotaryEmbedding", [x, *rotary], heads) for x in (query, key)]
        graph.replace(f"{layer}_out", graph.fused("MultiHeadAttention", [*turned, value], heads))
        wide = graph.dense(f"{layer}_up", graph.input_of(f"{layer}_up"))
        graph.replace(f"{layer}_down", graph.fused("Gelu", [wide]))
    if not graph.is_half:
        for name in list(model.graph.initializers):
            if name.startswith("head") and name.endswith(SCALE):
                layer = name.partition(".")[0]
                graph.replace(layer, graph.input_of(layer))

    heads_first_step = _next_node(model.graph.initializers["standardise.mean"], "Sub")
    embeddings = graph.tape.op("Identity", heads_first_step.inputs[:1])
    embeddings.name, embeddings.dtype = EMBEDDINGS, ir.DataType.FLOAT
    embeddings.shape = ir.Shape([None] * 3)
    model.graph.outputs.append(embeddings)
    model.graph.opset_imports[_FUSED] = 1
    model.graph.sort()
    ir.save(NameFixPass()(RemoveUnusedNodesPass()(model).model).model, path)


class _Rewriter:
    """Finds the portable graph's dense layers by name, and makes new ones on the same weights."""

    def __init__(self, graph: ir.Graph, is_half: bool) -> None:
        self.tape, self.is_half, self._weights = ir.tape.Tape(graph), is_half, graph.initializers
        kernels = (name.removesuffix(SCALE) for name in self._weights if name.endswith(SCALE))
        self._kernels = {kernel.partition(".")[0]: kernel for kernel in kernels}
        self._products = {
            layer: _next_node(self._weights[f"{kernel}.int8"], "MatMul")
            for layer, kernel in self._kernels.items()
        }

    def fused(self, operator: str, inputs: list[Any], attributes: Any = None) -> ir.Value:
        return self.tape.op(operator, inputs, attributes, domain=_FUSED)

    def input_of(self, layer: str) -> ir.Value:
        # TensorFlow flattens the batch before a product, which ONNX does not need.
        flattened: Any = self._products[layer].inputs[0]
        return self._cast(flattened.producer().inputs[0], ir.DataType.FLOAT16)

    def dense(self, layer: str, x: ir.Value) -> ir.Value:
        kernel, bias = self._kernels[layer], self._weights[f"{layer}.bias"]
        matrix = self._as_matrix(self._weights[f"{kernel}.int8"])
        scale = self._weights[kernel + SCALE]
        if not self.is_half:
            return self.fused("DynamicQuantizeMatMul", [x, matrix, scale, None, bias])
        scaled = self.tape.op("Mul", [self._cast(matrix, ir.DataType.FLOAT), scale])
        product = self.tape.op("MatMul", [x, self._cast(scaled, ir.DataType.FLOAT16)])
        return self.tape.op("Add", [product, self._cast(bias, ir.DataType.FLOAT16)])

    def replace(self, layer: str, x: ir.Value) -> None:
        """Let all that reads the layer's result read that of a new layer on `x`."""
        (old,) = _next_node(self._products[layer].outputs[0], "Add").outputs
        old.replace_all_uses_with(self._cast(self.dense(layer, x), ir.DataType.FLOAT))

    def _cast(self, x: ir.Value, dtype: ir.DataType) -> ir.Value:
        return self.tape.op("Cast", [x], {"to": dtype}) if self.is_half else x

    def _as_matrix(self, kernel: ir.Value) -> ir.Value:
        old: Any = kernel.const_value
        kernel.shape = ir.Shape([old.size // old.shape[-1], old.shape[-1]])
        kernel.const_value = ir.ExternalTensor(
            old.location, old.offset, old.length, old.dtype, shape=kernel.shape, name=old.name
        )
        return kernel


def _next_node(value: ir.Value, operator: str) -> ir.Node:
    """The next node of that type, along values that have one reader."""
    node = value.consumers()[0]
    return node if node.op_type == operator else _next_node(node.outputs[0], operator)
