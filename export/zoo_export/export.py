"""A model to a folder that holds all that is needed to run it."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

import keras
import numpy as np
import onnxruntime as ort
import tensorflow as tf

from zoo.architecture import ConvArchitecture, EsmArchitecture, read_architecture
from zoo.errors import InputError, ZooError
from zoo.files import replacing
from zoo.manifest import CPU_GRAPH, NETWORK_GRAPH, STEP_GRAPH, WEIGHTS, checksums
from zoo.models.cnn import build_step
from zoo.models.networks import build_network
from zoo.models.weights import set_weights
from zoo.registry import ModelName, find
from zoo.weights import decode_weights, load_weights, save_weights
from zoo_export.cpu_graph import write_cpu_graph
from zoo_export.onnx_graph import write_graph
from zoo_export.parity import Arrays, Graph, Parity
from zoo_export.saved_model import write_saved_model


def export(
    model: ModelName, folder: Path, format: Literal["onnx", "savedmodel"], int8: bool = False
) -> float:
    """Write `folder` only if its graphs agree with Keras. Returns the largest difference."""
    if keras.backend.backend() != "tensorflow":
        raise ZooError("exporting needs KERAS_BACKEND=tensorflow")
    source, manifest = find(model)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder")
    architecture = read_architecture(manifest.architecture)
    folder.parent.mkdir(parents=True, exist_ok=True)

    with replacing(folder) as staging:
        staging.mkdir()
        # Without VNNI, x86 adds pairs of products in 16 bits, which 8-bit weights can overflow.
        bits = (7 if isinstance(architecture, EsmArchitecture) else 8) if int8 else None
        save_weights(staging, load_weights(source, manifest), bits)
        weights = decode_weights((staging / WEIGHTS).read_bytes())
        network, step = set_weights(build_network(architecture), weights), None
        if isinstance(architecture, ConvArchitecture) and architecture.conditioned:
            step = set_weights(build_step(architecture), weights)
        if format == "onnx":
            unfolded = build_network(architecture, unfolded=True)
            graphs = _as_onnx({NETWORK_GRAPH: unfolded, STEP_GRAPH: step}, staging)
        else:
            graphs = _as_saved_model({"serving_default": network, "step": step}, staging)

        parity = Parity(network, architecture.margin)
        difference = parity.check_network(graphs[0])
        if step is not None:
            difference = max(difference, parity.check_step(graphs[1], step))
        if format == "onnx" and int8 and isinstance(architecture, EsmArchitecture):
            write_cpu_graph(staging / NETWORK_GRAPH, architecture, staging / CPU_GRAPH)
            parity.check_int8(_open(staging / CPU_GRAPH))
        names = sorted(p.relative_to(staging).as_posix() for p in staging.rglob("*") if p.is_file())
        replace(manifest, format=format, checksums=checksums(staging, *names)).write(staging)
    return difference


def _as_onnx(models: dict[str, keras.Model | None], folder: Path) -> list[Graph]:
    present = {folder / name: model for name, model in models.items() if model is not None}
    for path, model in present.items():
        write_graph(model, path)
    return [_open(path) for path in present]


def _open(path: Path) -> Graph:
    session = ort.InferenceSession(path, providers=["CPUExecutionProvider"])
    names = [output.name for output in session.get_outputs()]
    return lambda inputs: dict(zip(names, session.run(names, inputs), strict=True))


def _as_saved_model(models: dict[str, keras.Model | None], folder: Path) -> list[Graph]:
    present = {name: model for name, model in models.items() if model is not None}
    write_saved_model(present, folder)
    loaded = tf.saved_model.load(str(folder))

    def run(name: str, inputs: Arrays) -> dict[str, np.ndarray]:
        return loaded.signatures[name](**{key: tf.constant(x) for key, x in inputs.items()})

    return [partial(run, name) for name in present]
