"""What int8 and half precision cost a language model."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import onnx

from zoo.artifacts.backbone import checkpoint_weights
from zoo.artifacts.hub import checkpoint
from zoo.artifacts.manifest import NETWORK_GRAPH, TUNED_GRAPHS
from zoo.artifacts.registry import find
from zoo.core.chain import Chain
from zoo.core.features import Arrays, encode
from zoo.families.base import Architecture
from zoo.runtime.cores import available_cores
from zoo.runtime.session import Graph
from zoo.runtime.session_pool import SessionPool, Sessions
from zoo.tasks import SS8
from zoo.tasks.metrics import Ratio, correct_residues, pooled


def measure(name: str, chains: Sequence[Chain]) -> dict[str, Any]:
    """Q8 of the likeliest labels in float32, and how each tuned graph differs from it."""
    folder, manifest = find(name)
    shape, backbone = manifest.architecture, manifest.architecture.backbone
    assert backbone is not None
    # A fine-tuned backbone is only kept rounded.
    exact = dict(checkpoint_weights(backbone, checkpoint(backbone))) if shape.is_frozen else {}
    kernels = {k: np.ascontiguousarray(exact.pop(k)) for k in list(exact) if ".kernel" in k}
    portable = _with_inputs(Graph.read(folder, manifest, NETWORK_GRAPH), kernels)
    reference = _correct(shape, portable, kernels, chains)
    results = {"residues": sum(n for _, n in reference), "float32": pooled(reference)}
    for device, file in TUNED_GRAPHS.items():
        pairs = zip(
            _correct(shape, Graph.read(folder, manifest, file), {}, chains), reference, strict=True
        )
        results[device] = pooled([(own - other, n) for (own, n), (other, _) in pairs])
    return results


def _with_inputs(graph: Graph, kernels: Arrays) -> Graph:
    """These kernels become inputs, in place of their rounded copies."""
    model = onnx.load_from_string(graph.model)
    for node in [
        node for node in model.graph.node if node.output[0].removesuffix(".float") in kernels
    ]:
        model.graph.node.remove(node)
    for name, kernel in kernels.items():
        model.graph.input.append(
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, kernel.shape)
        )
    return Graph(model.SerializeToString(), graph.files)


def _correct(
    shape: Architecture, graph: Graph, weights: Arrays, chains: Sequence[Chain]
) -> list[Ratio]:
    def run(sessions: Sessions, row: Arrays) -> np.ndarray:
        return sessions[0].run(["ss8"], {"tokens": row["tokens"][None], **weights})[0][0]

    network = partial(SessionPool([graph], "cpu", available_cores()).each, run)
    outputs = shape.run(network, [encode(chain.protein) for chain in chains])
    return [
        correct_residues(SS8.truth(chain), SS8.spell(scores.argmax(axis=1)))
        for chain, scores in zip(chains, outputs, strict=True)
    ]
