from dataclasses import replace

import numpy as np
import pytest

import zoo
from benchmarks.reference import conditioned_network, given_labels
from tests.helpers import toy_chains
from zoo.architecture import ARCHITECTURES
from zoo.features import NO_LABEL
from zoo.training.examples import draw_epoch, to_example, to_rows, training_rows
from zoo.training.recipes import RECIPES, with_changes


def test_packed_rows_give_each_chain_what_it_gets_alone():
    examples = [to_example(chain, ["ss8"]) for chain in toy_chains(3, length=50)]
    labels = [example.targets["ss8"] for example in examples]
    inputs, targets = to_rows(examples, ARCHITECTURES["conditioned_cnn"], 70, labels)
    network = conditioned_network("conditioned_cnn")
    alone = [given_labels(network, e.features, e.targets["ss8"][None], 21)[0] for e in examples]
    known = targets["ss8"] != NO_LABEL
    assert (targets["ss8"][known] == np.concatenate(labels)).all()
    assert (network(**inputs)[known] == np.concatenate(alone)).all()


def test_training_never_sees_a_row_of_mostly_padding():
    examples = [to_example(chain, ["ss8"]) for chain in toy_chains(1, length=103)]
    _, targets = training_rows(examples, ARCHITECTURES["cnn"], 50)
    assert (targets["ss8"] != NO_LABEL).sum(axis=1).tolist() == [50, 50]


def test_an_epoch_draws_its_share_of_bare_chains():
    chains = toy_chains(10) + [chain.without_profile() for chain in toy_chains(20, length=30)]
    recipe = replace(RECIPES["default"]["cnn"], bare_chain_share=0.5)
    epoch = draw_epoch(chains, ["ss8"], recipe, np.random.default_rng(0))
    assert sorted(len(example.features.residues) for example in epoch) == [30] * 5 + [60] * 10


def test_the_papers_sampling_schedule():
    rates = map(RECIPES["paper"]["conditioned_cnn"].sampling_rate, [0, 749_999, 750_000, 10**8])
    assert list(rates) == pytest.approx([0.4, 0.4, 0.5, 1.0])


def test_changing_a_recipe():
    recipe = with_changes(RECIPES["paper"]["cnn"], ["epochs=3", "rate_drop=[0.5,10]"])
    assert (recipe.epochs, recipe.rate_drop, recipe.dropout) == (3, (0.5, 10), 0.4)
    for change in ("epochs=0", "dropout=much", "speed=1"):
        with pytest.raises(zoo.InputError, match=change.partition("=")[0]):
            with_changes(recipe, [change])
