"""`version1/` holds what commit 3925939 wrote for three tiny models, and what it predicted.

Each checkpoint is that of the first of two epochs, on the chains in `expected.json`.
"""

import json
import shutil
from pathlib import Path

import msgspec
import numpy as np
import pytest

import zoo
from tests.helpers import GLYCOPHORIN
from tests.io.write.test_writers import features
from zoo.artifacts.manifest import Manifest
from zoo.core.chain import Chain
from zoo.data.splits import Split
from zoo.families import ARCHITECTURES
from zoo.training.checkpoint import first_release_settings
from zoo.training.finish import write_trained
from zoo.training.recipes import RECIPES, CnnRecipe, MultitaskRecipe
from zoo.training.start import Start
from zoo.training.trainer import Trainer
from zoo_export.export import export

VERSION_1 = Path(__file__).with_name("version1")
EXPECTED = json.loads((VERSION_1 / "expected.json").read_text())
MODELS = ["own_task", "nine_tasks", "language_model"]
SPLIT = Split(*([Chain(zoo.Protein("p", s), x) for s, x in part] for part in EXPECTED["chains"]))


def assert_predicts_as_before(folder, name):
    prediction = zoo.load(folder).predict(GLYCOPHORIN[:40])
    assert prediction.labels == EXPECTED[name]["labels"]
    for task, confidence in EXPECTED[name]["confidence"].items():
        np.testing.assert_allclose(prediction.confidence[task], confidence, atol=2e-3)
    return prediction


@pytest.mark.parametrize("name", MODELS)
def test_an_exported_folder_predicts_and_is_copied(name, tmp_path):
    assert_predicts_as_before(VERSION_1 / name / "exported", name)
    export(VERSION_1 / name / "exported", tmp_path / "copy", "onnx")
    assert_predicts_as_before(tmp_path / "copy", name)
    folders = (VERSION_1 / name / "exported", tmp_path / "copy")
    old, new = (json.loads((folder / "manifest.json").read_text()) for folder in folders)
    assert new["format_version"] == 2
    for kind in ("rules", "profile_rules"):  # They may gain fields.
        assert all(rule.items() <= new[kind][task].items() for task, rule in old.pop(kind).items())
    assert {key for key in old if old[key] != new[key]} == {"architecture", "format_version"}


@pytest.mark.parametrize("name", MODELS)
def test_a_trained_folder_is_exported(name, tmp_path):
    export(VERSION_1 / name / "trained", tmp_path / "onnx", "onnx", int8=True)
    assert_predicts_as_before(tmp_path / "onnx", name)


def test_a_users_task_keeps_its_meaning_beside_ours_of_that_name():
    prediction = assert_predicts_as_before(VERSION_1 / "own_task" / "exported", "own_task")
    assert (prediction.tasks["disorder"].letters, prediction.values) == ("10", {})
    assert len(features(prediction)) == prediction.labels["disorder"].count("01")


def resumed(name, folder, split):
    shutil.copy(VERSION_1 / name / "checkpoint.safetensors", folder)
    kind = CnnRecipe if name == "own_task" else MultitaskRecipe
    shape = Manifest.read(VERSION_1 / name / "trained").architecture
    trainer = Trainer(shape, msgspec.convert(EXPECTED[name]["recipe"], kind), split)
    return trainer, trainer.fit(folder)


@pytest.mark.parametrize(("name", "tolerance"), [("own_task", 1e-3), ("nine_tasks", 0.05)])
def test_a_checkpoint_resumes(name, tolerance, tmp_path):
    first, second = resumed(name, tmp_path, SPLIT)[1].history
    assert first == EXPECTED[name]["history"][0]
    assert second == pytest.approx(EXPECTED[name]["history"][1], rel=tolerance)


def test_only_a_run_on_the_public_sets_resumes_on_a_stricter_split(tmp_path, caplog):
    stricter = Split(SPLIT.training[2:], SPLIT.validation)
    with pytest.raises(zoo.InputError, match="another data"):
        resumed("own_task", tmp_path, stricter)
    trainer, run = resumed("nine_tasks", tmp_path, stricter)
    assert "earlier split" in caplog.text
    manifest = write_trained(tmp_path, "old", trainer, run, {"cb513": "full", "tmbed": "full"})
    assert manifest.kept_from == {"cb513": "partial", "tmbed": "full"}


def test_a_language_models_run_keeps_its_settings_although_the_defaults_changed(tmp_path):
    """This checkpoint began from the trained folder beside it."""
    folder, path = VERSION_1 / "language_model", tmp_path / "checkpoint.safetensors"
    shutil.copy(folder / path.name, path)
    today = ARCHITECTURES["esm2_8m"], RECIPES["default"]["esm2_8m"]
    shape, recipe = first_release_settings(path, *today)
    assert shape == Manifest.read(folder / "trained").architecture and recipe.epochs == 2
    run = Trainer(shape, recipe, SPLIT, start=Start.of(folder / "trained", shape)).fit(tmp_path)
    assert len(run.history) == 2 and run.first_release
    assert first_release_settings(path, *today) == (shape, recipe)
