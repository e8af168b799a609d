"""What int8 and half precision cost a language model, on validation chains."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import onnx

from zoo.architecture import EsmArchitecture, read_architecture
from zoo.backbone import checkpoint_weights
from zoo.data.chain import Chain
from zoo.evaluation.metrics import Ratio, correct_residues, pooled
from zoo.features import Arrays, tokenise
from zoo.hub import checkpoint
from zoo.manifest import NETWORK_GRAPH, TUNED_GRAPHS
from zoo.registry import find
from zoo.runtime.cores import available_cores
from zoo.runtime.lanes import Lanes, Sessions
from zoo.runtime.session import Graph
from zoo.runtime.windows import windowed
from zoo.tasks import SS8


def measure(name: str, chains: Sequence[Chain]) -> dict[str, Any]:
    """Q8 of the likeliest labels in float32, and how each tuned graph differs from it."""
    folder, manifest = find(name)
    shape = read_architecture(manifest.architecture)
    assert isinstance(shape, EsmArchitecture)
    # A fine-tuned backbone is only kept rounded.
    exact = dict(checkpoint_weights(shape, checkpoint(shape))) if shape.frozen else {}
    kernels = {k: np.ascontiguousarray(exact.pop(k)) for k in list(exact) if ".kernel" in k}
    portable = _with_inputs(Graph.read(folder, manifest, NETWORK_GRAPH), kernels)
    reference = _correct(portable, kernels, chains)
    results = {"residues": sum(n for _, n in reference), "float32": pooled(reference)}
    for device, file in TUNED_GRAPHS.items():
        pairs = zip(
            _correct(Graph.read(folder, manifest, file), {}, chains), reference, strict=True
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


def _correct(graph: Graph, weights: Arrays, chains: Sequence[Chain]) -> list[Ratio]:
    def run(sessions: Sessions, tokens: np.ndarray) -> np.ndarray:
        return sessions[0].run(["ss8"], {"tokens": tokens[None], **weights})[0][0]

    network = partial(Lanes([graph], "cpu", available_cores()).each, run)
    outputs = windowed(network, [tokenise(chain.protein.sequence) for chain in chains])
    return [
        correct_residues(chain.truth("ss8"), SS8.decode(scores.argmax(axis=1)))
        for chain, scores in zip(chains, outputs, strict=True)
    ]
