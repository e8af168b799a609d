from dataclasses import replace

import numpy as np
import pytest

import zoo
from benchmarks.reference import conditioned_network, given_labels
from tests.helpers import EXAMPLES, tiny_architecture, toy_chains
from zoo.architecture import ARCHITECTURES
from zoo.data.splits import Split
from zoo.features import NO_LABEL, encode
from zoo.models.cnn import build_cnn
from zoo.models.weights import get_weights, set_weights
from zoo.registry import find
from zoo.tasks import SS8
from zoo.training import trainer as trainer_module
from zoo.training.cnn_trainer import CnnTrainer
from zoo.training.decoding import KerasDecoder, mix_labels
from zoo.training.examples import to_example, to_rows
from zoo.training.initialise import initialise
from zoo.training.recipes import RECIPES
from zoo.training.trainer import masked_loss
from zoo.weights import load_weights

SPLIT = Split(toy_chains(12), toy_chains(3, seed=100))
RECIPE = replace(RECIPES["default"]["cnn"], epochs=2, batch_residues=200, side_task_weight=0)


def test_the_loss_ignores_unlabelled_positions():
    outputs = np.log(np.array([[[0.5, 0.5], [0.001, 0.999], [0.75, 0.25]]], np.float32))
    loss = masked_loss(np.array([[0, NO_LABEL, 1]]), outputs)
    assert float(loss) == pytest.approx(-(np.log(0.5) + np.log(0.25)) / 2)


def test_a_killed_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    def trainer(recipe=RECIPE):
        return CnnTrainer(tiny_architecture(conditioned=True), recipe, SPLIT, seed=1)

    whole = trainer().fit(tmp_path / "whole")
    save = trainer_module.save_checkpoint

    def die_in_second_epoch(path, run, model):
        if len(run.history) == 2:
            raise KeyboardInterrupt
        save(path, run, model)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trainer_module, "save_checkpoint", die_in_second_epoch)
        trainer().fit(tmp_path / "killed")
    resumed = trainer().fit(tmp_path / "killed")
    assert resumed.history == [pytest.approx(epoch, rel=1e-5) for epoch in whole.history]
    for name, weights in whole.best.items():
        np.testing.assert_allclose(resumed.best[name], weights, atol=1e-5)
    with pytest.raises(zoo.InputError, match="another recipe"):
        trainer(replace(RECIPE, dropout=0.1)).fit(tmp_path / "killed")


def test_early_stopping_keeps_the_best_epoch(tmp_path, monkeypatch):
    recipe = replace(RECIPES["paper"]["cnn"], batch_residues=400, patience=2)
    trainer = CnnTrainer(tiny_architecture(conditioned=False), recipe, SPLIT, seed=0)
    correct, seen = iter([2, 5, 4, 5, 9]), []

    def validate():
        seen.append(get_weights(trainer.model))
        return next(correct)

    monkeypatch.setattr(trainer, "validate", validate)
    run = trainer.fit(tmp_path)
    assert (len(run.history), run.best_epoch) == (4, 2)
    kernel = get_weights(trainer.model)["dense1.kernel11"]
    assert (kernel == seen[1]["dense1.kernel11"]).all()
    assert (kernel != seen[3]["dense1.kernel11"]).any()
    assert np.linalg.norm(kernel, axis=(0, 1)).max() <= 0.1501


def test_samples_come_from_the_model_running_on_its_own_samples():
    decoder = KerasDecoder(ARCHITECTURES["conditioned_cnn"])
    decoder.set_weights(load_weights(*find("conditioned_cnn")))
    protein = encode(zoo.Protein("p", EXAMPLES[0].sequence[18:38]))
    samples = np.stack(decoder.sample([protein] * 256, np.random.default_rng(0)))
    outputs = given_labels(conditioned_network("conditioned_cnn"), protein, samples, 21)
    # Draws from these distributions have, on average, minus their entropy as log-probability.
    drawn = np.take_along_axis(outputs, samples[..., None], axis=2).mean()
    assert drawn == pytest.approx((np.exp(outputs) * outputs).sum(axis=2).mean(), abs=0.04)
    np.testing.assert_allclose(np.eye(8)[samples].mean(0), np.exp(outputs).mean(0), atol=0.12)


def test_mixing_takes_samples_at_the_rate_and_where_nothing_is_known():
    truth = np.r_[np.zeros(2000, int), np.full(10, NO_LABEL)]
    mixed = mix_labels(truth, np.ones(2010, int), 0.3, np.random.default_rng(0))
    assert mixed[:2000].mean() == pytest.approx(0.3, abs=0.04)
    assert mixed[2000:].all()


def test_starting_from_a_cnn_opens_a_path_for_the_newest_label():
    architecture = ARCHITECTURES["conditioned_cnn"]
    network, start = build_cnn(architecture), load_weights(*find("cnn"))
    weights = get_weights(network)
    initialise(weights, architecture, RECIPE, SPLIT.training, start, np.random.default_rng(0))
    assert (weights["dense2.kernel1"] == start["dense2.kernel1"]).all()
    example = to_example(SPLIT.training[0], [SS8])
    inputs, _ = to_rows([example], 21, 60, [example.targets["ss8"]])
    probe = type(network)(network.input, network.get_layer("block2_single_relu").output)
    set_weights(network, weights)
    # The last tap of output i's window is column i + 10.
    carried = np.array(probe(inputs))[0, 11:, -8:]
    np.testing.assert_allclose(carried, np.eye(8)[example.targets["ss8"][:-1]], atol=0.01)
