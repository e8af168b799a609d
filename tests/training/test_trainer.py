from dataclasses import replace

import numpy as np
import pytest

import zoo
from benchmarks.reference import conditioned_network, given_labels
from tests.helpers import EXAMPLES, tiny_architecture, toy_chains
from zoo.artifacts.registry import find
from zoo.artifacts.weights import load_weights
from zoo.core.features import encode
from zoo.data.splits import Split
from zoo.families import ARCHITECTURES
from zoo.families.keras_weights import get_weights, set_weights
from zoo.families.rows import Example
from zoo.tasks import SS8
from zoo.training import trainer as trainer_module
from zoo.training.objectives import Objective
from zoo.training.recipes import RECIPES
from zoo.training.scheduled_sampling import KerasDecoder, mix_labels
from zoo.training.trainer import Trainer

SPLIT = Split(toy_chains(12), toy_chains(3, seed=100))
RECIPE = replace(RECIPES["default"]["cnn"], epochs=2, batch_residues=200, side_task_weight=0)


def test_the_loss_ignores_unlabelled_positions():
    outputs = np.log(np.array([[[0.5, 0.5], [0.001, 0.999], [0.75, 0.25]]], np.float32))
    loss = Objective(SS8, 1.0, is_mean=True).loss(
        np.array([[[1, 0], [np.nan] * 2, [0, 1]]], np.float32), outputs
    )
    assert float(loss) == pytest.approx(-(np.log(0.5) + np.log(0.25)) / 2)


def test_a_killed_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    def trainer(recipe=RECIPE):
        return Trainer(tiny_architecture(conditioned=True), recipe, SPLIT, seed=1)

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


def test_passes_multiply_the_steps_of_an_epoch(tmp_path):
    steps = []
    for passes in (1, 3):
        recipe = replace(RECIPE, epochs=1, passes=passes)
        trainer = Trainer(tiny_architecture(conditioned=False), recipe, SPLIT)
        trainer.fit(tmp_path / str(passes))
        steps.append(int(trainer.model.optimizer.iterations.numpy()))
    assert steps[1] == 3 * steps[0] > 0


def test_early_stopping_keeps_the_best_epoch(tmp_path, monkeypatch):
    recipe = replace(RECIPES["paper"]["cnn"], batch_residues=400, patience=2)
    trainer = Trainer(tiny_architecture(conditioned=False), recipe, SPLIT, seed=0)
    correct, seen = iter([2, 5, 4, 5, 9]), []

    def validate():
        seen.append(get_weights(trainer.model))
        return next(correct)

    trainer.plan = replace(trainer.plan, validate=validate)
    run = trainer.fit(tmp_path)
    assert (len(run.history), run.best_epoch) == (4, 2)
    kernel = get_weights(trainer.model)["dense1.kernel11"]
    assert (kernel == seen[1]["dense1.kernel11"]).all()
    assert (kernel != seen[3]["dense1.kernel11"]).any()
    assert np.linalg.norm(kernel, axis=(0, 1)).max() <= 0.1501


def test_samples_come_from_the_model_running_on_its_own_samples():
    shape = ARCHITECTURES["conditioned_cnn"]
    decoder = KerasDecoder(shape, shape.build_step(), zoo.build("conditioned_cnn"))
    protein = encode(zoo.Protein("p", EXAMPLES[0].sequence[18:38]))
    samples = np.stack(decoder.sample([protein] * 256, np.random.default_rng(0)))
    outputs = given_labels(conditioned_network("conditioned_cnn"), protein, samples, 21)
    # Draws from these distributions have, on average, minus their entropy as log-probability.
    drawn = np.take_along_axis(outputs, samples[..., None], axis=2).mean()
    assert drawn == pytest.approx((np.exp(outputs) * outputs).sum(axis=2).mean(), abs=0.04)
    np.testing.assert_allclose(np.eye(8)[samples].mean(0), np.exp(outputs).mean(0), atol=0.12)


def test_mixing_takes_samples_at_the_rate_and_where_nothing_is_known():
    truth = np.array([[1, 0]] * 2000 + [[np.nan] * 2] * 10)
    mixed = mix_labels(truth, np.ones(2010, int), 0.3, np.random.default_rng(0))
    assert mixed[:2000].mean() == pytest.approx(0.3, abs=0.04)
    assert mixed[2000:].all()


def test_starting_from_a_cnn_opens_a_path_for_the_newest_label():
    architecture = ARCHITECTURES["conditioned_cnn"]
    network, start = architecture.build(), load_weights(*find("cnn"))
    weights = get_weights(network)
    architecture.initialise(weights, start, [chain.protein for chain in SPLIT.training])
    assert (weights["dense2.kernel1"] == start["dense2.kernel1"]).all()
    example = Example.of(SPLIT.training[0], [SS8])
    inputs, _ = architecture.rows([example], 60)
    probe = type(network)(network.input, network.get_layer("block2_single_relu").output)
    set_weights(network, weights)
    # The last tap of output i's window is column i + 10.
    carried = np.array(probe(inputs))[0, 11:, -8:]
    np.testing.assert_allclose(carried, example.targets["ss8"][:-1], atol=0.01)
