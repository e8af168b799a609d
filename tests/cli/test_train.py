from typer.testing import CliRunner

import zoo
from tests.helpers import tiny_architecture, toy_chains
from zoo.artifacts.manifest import Manifest
from zoo.cli.app import app
from zoo.data import splits
from zoo.families import ARCHITECTURES
from zoo_export.cli import app as export_app


def test_train_export_and_predict(tmp_path, monkeypatch):
    split = splits.Split(toy_chains(10), toy_chains(2, seed=100))
    kept_from = {"cb513": "full", "ts115": "none"}
    monkeypatch.setattr("zoo.training.public_data.public_split", lambda *_: (split, kept_from))
    monkeypatch.setitem(ARCHITECTURES, "cnn", tiny_architecture(conditioned=False))
    monkeypatch.chdir(tmp_path)
    runner = CliRunner()
    train = ["train", "cnn", "-o", "mine", "--seed", "3", "--set", "epochs=2"]
    assert "epoch 2/2" in runner.invoke(app, train).stderr
    assert "Resuming after epoch 2" in runner.invoke(app, train).stderr
    training = Manifest.read(tmp_path / "mine").training
    assert (training["seed"], training["epochs"]) == (3, 2)

    assert Manifest.read(tmp_path / "mine").kept_from == kept_from
    assert runner.invoke(export_app, ["mine", "served"]).exit_code == 0
    assert zoo.load("served").predict("MKTAY").model == "mine"
    assert "already holds a model" in str(
        runner.invoke(app, ["train", "cnn", "-o", "served"]).exception
    )
