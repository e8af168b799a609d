"""Weights to graphs, by way of the Keras network."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from zoo.architecture import Architecture, ConvArchitecture, EsmArchitecture, read_architecture
from zoo.backbone import BITS, Stored, layout, write_backbone
from zoo.errors import ZooError
from zoo.features import Arrays, describe_encoding
from zoo.manifest import (
    BACKBONE,
    NETWORK_GRAPH,
    PINNED,
    STEP_GRAPH,
    TUNED_GRAPHS,
    Manifest,
    checksums,
)
from zoo.models.cnn import build_step
from zoo.models.networks import build_network
from zoo.models.weights import set_weights
from zoo.runtime.beam import DEFAULT_BEAM
from zoo.runtime.session import DEVICES
from zoo.runtime.windows import OVERLAP, WINDOW
from zoo.weights import backbone_content, load_weights, own_weights, save_weights
from zoo_export.onnx_graph import write_graph
from zoo_export.parity import Parity, example_inputs
from zoo_export.saved_model import write_saved_model
from zoo_export.tuned_graphs import write_tuned_graph

_DECODING: dict[str, dict[str, int]] = {
    "one_pass": {},
    "beam": {"beam": DEFAULT_BEAM},
    "windows": {"window": WINDOW, "overlap": OVERLAP},
}


def convert(
    source: Path, manifest: Manifest, folder: Path, format: str, int8: bool
) -> tuple[Manifest, float]:
    """Returns the manifest with what clients need added, and the largest difference from Keras."""
    if keras.backend.backend() != "tensorflow":
        raise ZooError("exporting needs KERAS_BACKEND=tensorflow")
    shape = read_architecture(manifest.architecture)
    backbone = _write_weights(source, manifest, shape, folder, int8)
    stored = replace(manifest, checksums=checksums(folder))
    network, step = _with_weights(shape, load_weights(folder, stored))
    inputs = {name: x for name, x in example_inputs(manifest).items() if name in network.input}
    parity = Parity(inputs, {head: np.asarray(x) for head, x in network(inputs).items()})
    (folder / PINNED).write_bytes(parity.to_bytes())
    if format == "onnx":
        _write_onnx(shape, step, folder, backbone)
        difference = parity.check_onnx(folder)
    else:
        difference = _write_saved_model(network, step, folder, parity)
    encoding = describe_encoding("tokens" in inputs)
    return replace(manifest, encoding=encoding, decoding=_DECODING[manifest.decoder]), difference


def _write_weights(
    source: Path, manifest: Manifest, shape: Architecture, folder: Path, int8: bool
) -> dict[str, Stored]:
    """Returns the layout of the backbone file, if there is one."""
    if not (isinstance(shape, EsmArchitecture) and (int8 or shape.frozen)):
        save_weights(folder, load_weights(source, manifest), 8 if int8 else None)
        return {}
    weights, places = own_weights(source, manifest), layout(shape)
    if "embedding.table" in weights:
        write_backbone(folder / BACKBONE, shape, weights.items())
    else:
        (folder / BACKBONE).write_bytes(backbone_content(source, manifest))
    head = {name: array for name, array in weights.items() if name not in places}
    save_weights(folder, head, BITS if int8 else None)
    return places


def _with_weights(shape: Architecture, weights: Arrays) -> tuple[keras.Model, keras.Model | None]:
    """The network, and its step if it has one."""
    step = None
    if isinstance(shape, ConvArchitecture) and shape.conditioned:
        step = set_weights(build_step(shape), weights)
    return set_weights(build_network(shape), weights), step


def _write_onnx(
    shape: Architecture, step: keras.Model | None, folder: Path, backbone: dict[str, Stored]
) -> None:
    with keras.StatelessScope(initialize_variables=False):  # Its weights are inputs.
        unfolded = build_network(shape, unfolded=True)
    write_graph(unfolded, folder / NETWORK_GRAPH, backbone)
    if step is not None:
        write_graph(step, folder / STEP_GRAPH, backbone)
    if backbone and isinstance(shape, EsmArchitecture):
        for device in DEVICES:
            write_tuned_graph(folder / NETWORK_GRAPH, shape, device, folder / TUNED_GRAPHS[device])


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
