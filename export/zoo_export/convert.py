"""Weights to graphs, by way of the Keras network."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from zoo import EXAMPLE_FASTA, read_fasta
from zoo.artifacts.backbone import BITS, Stored, layout, write_backbone
from zoo.artifacts.manifest import (
    BACKBONE,
    NETWORK_GRAPH,
    PINNED,
    STEP_GRAPH,
    TUNED_GRAPHS,
    Manifest,
    checksums,
)
from zoo.artifacts.pinned import Pinned
from zoo.artifacts.weights import backbone_content, load_weights, own_weights, save_weights
from zoo.core.errors import ZooError
from zoo.core.features import Arrays, encode
from zoo.families.base import Architecture
from zoo.families.keras_weights import set_weights
from zoo_export.onnx_graph import write_graph
from zoo_export.parity import Parity
from zoo_export.saved_model import write_saved_model


def convert(source: Path, manifest: Manifest, folder: Path, format: str, int8: bool) -> float:
    """Write the weights and graphs. Returns the largest difference from Keras."""
    if keras.backend.backend() != "tensorflow":
        raise ZooError("exporting needs KERAS_BACKEND=tensorflow")
    shape, backbone = manifest.architecture, _write_weights(source, manifest, folder, int8)
    weights = load_weights(folder, replace(manifest, checksums=checksums(folder)))
    network, step = set_weights(shape.build(), weights), shape.build_step()
    if step is not None:
        set_weights(step, weights)
    examples = shape.example_inputs([encode(protein) for protein in read_fasta(EXAMPLE_FASTA)])
    inputs = {name: x for name, x in examples.items() if name in network.input}
    pinned = Pinned(inputs, {head: np.asarray(x) for head, x in network(inputs).items()})
    (folder / PINNED).write_bytes(pinned.to_bytes())
    parity = Parity(pinned)
    if format != "onnx":
        return _write_saved_model(network, step, folder, parity)
    _write_onnx(shape, step, folder, backbone)
    return parity.check_onnx(folder, shape.padding)


def _write_weights(source: Path, manifest: Manifest, folder: Path, int8: bool) -> dict[str, Stored]:
    """Returns the layout of the backbone file, if there is one."""
    backbone = manifest.architecture.backbone
    if not (backbone and (int8 or manifest.architecture.is_frozen)):
        save_weights(folder, load_weights(source, manifest), 8 if int8 else None)
        return {}
    weights = own_weights(source, manifest)
    if manifest.has_backbone_file:
        (folder / BACKBONE).write_bytes(backbone_content(source, manifest))
    else:
        write_backbone(folder / BACKBONE, backbone, weights.items())
    head = {name: array for name, array in weights.items() if name not in backbone.parts}
    save_weights(folder, head, BITS if int8 else None)
    return layout(backbone)


def _write_onnx(
    shape: Architecture, step: keras.Model | None, folder: Path, backbone: dict[str, Stored]
) -> None:
    with keras.StatelessScope(initialize_variables=False):  # Its weights are inputs.
        network = shape.build(for_onnx=True)
    write_graph(network, folder / NETWORK_GRAPH, backbone)
    if step is not None:
        write_graph(step, folder / STEP_GRAPH, backbone)
    if backbone:
        for device, name in TUNED_GRAPHS.items():
            shape.write_tuned_graph(folder / NETWORK_GRAPH, device, folder / name)


def _write_saved_model(
    network: keras.Model, step: keras.Model | None, folder: Path, parity: Parity
) -> float:
    models = {"serving_default": network} | ({} if step is None else {"step": step})
    write_saved_model(models, folder)
    loaded = tf.saved_model.load(str(folder))

    def run(name: str, inputs: Arrays) -> Mapping[str, np.ndarray]:
        return loaded.signatures[name](**{key: tf.constant(x) for key, x in inputs.items()})

    difference = parity.check_network(partial(run, "serving_default"))
    if step is None:
        return difference
    shapes = {name: tensor.shape for name, tensor in step.input.items()}
    return max(difference, parity.check_step(partial(run, "step"), shapes))
