import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime as ort
import pytest
import tensorflow as tf
from safetensors.numpy import load

import zoo
from tests.helpers import EXAMPLES, UBIQUITIN, tiny_architecture, toy_chains
from zoo.artifacts.manifest import PINNED, WEIGHTS, Manifest, checksums
from zoo.artifacts.registry import PRETRAINED, find
from zoo.artifacts.rounding import as_floats
from zoo.artifacts.weights import load_weights, save_weights
from zoo.core.features import Packing, encode
from zoo.data.splits import Split
from zoo.tasks import SS8
from zoo.training.finish import write_trained
from zoo.training.recipes import RECIPES
from zoo.training.trainer import Trainer
from zoo_export import convert as convert_module
from zoo_export.convert import convert
from zoo_export.export import export
from zoo_export.parity import ParityError


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    changes = {"epochs": 4, "batch_residues": 100, "learning_rate": 0.01, "dropout": 0.05}
    recipe = replace(RECIPES["default"]["conditioned_cnn"], **changes)
    split = Split(toy_chains(100), toy_chains(3, seed=1000))
    trainer = Trainer(tiny_architecture(conditioned=True), recipe, split, seed=0)
    write_trained(folder, "toy", trainer, trainer.fit(folder))
    return folder


def test_a_trained_model_predicts_once_exported(trained, tmp_path):
    with pytest.raises(zoo.InputError, match="zoo-export --format onnx"):
        zoo.load(trained)
    export(trained, tmp_path / "onnx", "onnx")
    chain = toy_chains(1, seed=2000)[0]
    predicted = zoo.load(tmp_path / "onnx").predict(chain.protein).labels["ss8"]
    assert np.mean(SS8.encode(predicted) == SS8.encode(chain.labels["ss8"])) > 0.8
    assert zoo.build(tmp_path / "onnx").count_params() == find(trained)[1].parameters


def test_a_saved_model_has_the_network_and_its_step(trained, tmp_path):
    export(trained, tmp_path / "saved", "savedmodel")
    signatures = tf.saved_model.load(str(tmp_path / "saved")).signatures
    assert set(signatures) == {"serving_default", "step"}
    tokens = tf.zeros((3, 50), tf.int32)
    outputs = signatures["serving_default"](
        residues=tokens, profile=tf.zeros((3, 50, 20)), labels=tokens
    )
    assert outputs["ss8"].shape == (3, 8, 8)


@pytest.mark.parametrize("graph", ["serving_default", "step"])
def test_an_export_that_differs_fails_and_leaves_nothing(trained, tmp_path, monkeypatch, graph):
    write = convert_module.write_saved_model

    def write_wrongly(models, folder):
        bias = models[graph].get_layer("ss8_logits").bias
        right = bias.numpy()
        bias.assign(right + np.arange(8) / 100)
        write(models, folder)
        bias.assign(right)

    monkeypatch.setattr(convert_module, "write_saved_model", write_wrongly)
    with pytest.raises(ParityError, match="step" if graph == "step" else "network"):
        export(trained, tmp_path / "out", "savedmodel")
    assert not list(tmp_path.iterdir())


def test_an_export_never_replaces_files(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(zoo.InputError, match="not an empty folder"):
        export("cnn", tmp_path, "onnx")


def test_shipped_graphs_are_standard_and_run_without_zoo(cnn):
    for path in [*PRETRAINED.glob("*/network.onnx"), *PRETRAINED.glob("*/step.onnx")]:
        graph = onnx.load(path, load_external_data=False).graph
        assert {node.domain for node in graph.node} == {""}
        assert all(x.type.tensor_type.shape.dim[0].dim_param for x in graph.input)
    session = ort.InferenceSession(
        PRETRAINED / "cnn/network.onnx", providers=["CPUExecutionProvider"]
    )
    residues, profile = Packing([len(UBIQUITIN)], 21, 0).join_features([encode(EXAMPLES[0])])
    (outputs,) = session.run(None, {"residues": residues[None], "profile": profile[None]})
    assert SS8.spell(outputs[0].argmax(axis=1)) == cnn.predict(UBIQUITIN).labels["ss8"]


def test_int8_storage_rounds_each_channel_on_its_own_scale(tmp_path):
    kernel = np.random.default_rng(0).standard_normal((9, 400, 3), np.float32)
    kernel *= np.array([1, 1e-3, 0], np.float32)
    save_weights(tmp_path, {"kernel": kernel}, bits=8)
    content = (tmp_path / "weights.safetensors").read_bytes()
    error = np.abs(as_floats(load(content))["kernel"] - kernel).max(axis=(0, 1))
    assert len(content) < kernel.nbytes / 3.5
    assert (error <= np.abs(kernel).max(axis=(0, 1)) / 253).all()


@pytest.mark.parametrize("name", ["cnn", "multitask", "esm2_8m"])
def test_the_shipped_graph_is_what_an_export_makes_today(name, tmp_path):
    (folder := tmp_path / "again").mkdir()
    convert(*find(name), folder, "onnx", int8=True)
    replace(find(name)[1], checksums=checksums(folder)).write(folder)
    written, stored = (
        json.loads((f / "manifest.json").read_text()) for f in (folder, find(name)[0])
    )
    assert written | {"checksums": {}} == stored | {"checksums": {}}
    again, shipped = (zoo.load(m).predict(UBIQUITIN) for m in (tmp_path / "again", name))
    for task, probabilities in shipped.probabilities.items():
        np.testing.assert_allclose(again.probabilities[task], probabilities, atol=1e-5)
    assert load_weights(*find(tmp_path / "again")).keys() == load_weights(*find(name)).keys()


def test_the_int8_graph_is_fused_and_cannot_overflow_without_vnni():
    graph = onnx.load(PRETRAINED / "esm2_8m" / "network.cpu.onnx").graph
    operators = [node.op_type for node in graph.node]
    assert operators.count("MultiHeadAttention") == 6 and "Softmax" not in operators
    kernels = [t for t in graph.initializer if t.data_type == onnx.TensorProto.INT8]
    assert len(kernels) == operators.count("DynamicQuantizeMatMul") > 24
    assert (
        2 * 255 * max(np.abs(onnx.numpy_helper.to_array(k)).max().item() for k in kernels) < 2**15
    )


def test_a_shipped_model_is_exported_without_keras(tmp_path):
    code = "import sys, zoo_export.cli as c; c.app(standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", code, "esm2_8m", tmp_path / "out"]
    assert not {"keras", "tensorflow", "onnx"} & set(
        subprocess.check_output(command, text=True).split()
    )
    assert Manifest.read(tmp_path / "out") == find("esm2_8m")[1]
    onnx.checker.check_model(tmp_path / "out" / "network.onnx", full_check=True)


def test_a_stored_graph_is_checked_against_its_pinned_outputs(tmp_path):
    folder = shutil.copytree(PRETRAINED / "cnn", tmp_path / "model")
    manifest, weights = Manifest.read(folder), load_weights(*find("cnn"))
    weights["ss8_logits.bias"][0] += 0.01
    save_weights(folder, weights, bits=8)
    with pytest.raises(zoo.InputError, match="damaged"):
        export(folder, tmp_path / "out", "onnx")
    replace(manifest, checksums=manifest.checksums | checksums(folder, WEIGHTS)).write(folder)
    with pytest.raises(ParityError, match="differs"):
        export(folder, tmp_path / "out", "onnx")
    (folder / PINNED).unlink()
    with pytest.raises(zoo.InputError, match=r"pinned\.safetensors is missing"):
        export(folder, tmp_path / "out", "onnx")
    assert not (tmp_path / "out").exists()


def test_a_manifest_cannot_name_files_outside_its_folder(tmp_path):
    folder = shutil.copytree(PRETRAINED / "cnn", tmp_path / "a" / "model")
    (tmp_path / "a" / "other").write_text("text")
    fields = json.loads((folder / "manifest.json").read_text())
    fields["checksums"] |= checksums(folder, "../other")
    (folder / "manifest.json").write_text(json.dumps(fields))
    with pytest.raises(zoo.InputError, match="damaged"):
        export(folder, tmp_path / "out", "onnx")
    assert not (tmp_path / "other").exists()


def test_a_shipped_ensemble_names_its_shipped_members(tmp_path, monkeypatch):
    other = shutil.copytree(PRETRAINED / "cnn", tmp_path / "other")
    package = shutil.copytree(other, tmp_path / "pretrained" / "cnn").parent
    for module in ("zoo.artifacts.registry", "zoo_export.export"):
        monkeypatch.setattr(f"{module}.PRETRAINED", package)
    export(["cnn", other], package / "pair", "onnx")
    assert sorted(path.name for path in (package / "pair").iterdir()) == [
        "manifest.json",
        "member1",
    ]
    export("pair", tmp_path / "out", "onnx")
    assert Manifest.read(tmp_path / "out").members == ["member0", "member1"]
    assert zoo.load(tmp_path / "out").name == "pair"


def test_several_models_make_an_ensemble_folder(tmp_path, cnn):
    (other := tmp_path / "other").mkdir()
    weights = load_weights(*find("cnn"))
    weights["ss8_logits.bias"][3] += 3
    save_weights(other, weights)
    replace(find("cnn")[1], name="other", format="trained", checksums=checksums(other)).write(other)
    export(["cnn", other], tmp_path / "both", "onnx")
    first, both, second = (
        zoo.load(path, members=count).predict(UBIQUITIN)
        for path, count in [
            (tmp_path / "both", 1),
            (tmp_path / "both", 2),
            (tmp_path / "both/member1", 1),
        ]
    )
    assert (first.model, both.model) == ("both:1", "both")
    assert first.labels == cnn.predict(UBIQUITIN).labels
    geometric_mean = np.sqrt(first.probabilities["ss8"] * second.probabilities["ss8"])
    expected = geometric_mean / geometric_mean.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(both.probabilities["ss8"], expected, atol=1e-5)
    residues, profile = Packing([76], 21, 0).join_features([encode(EXAMPLES[0])])
    built = zoo.build(tmp_path / "both")({"residues": residues[None], "profile": profile[None]})
    assert SS8.spell(np.argmax(built["ss8"][0], axis=1)) == both.labels["ss8"]
