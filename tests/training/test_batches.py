import numpy as np
import pytest

import zoo
from benchmarks.reference import conditioned_network, given_labels
from tests.helpers import toy_chains
from zoo.families import ARCHITECTURES
from zoo.families.esm2.inputs import END, PAD, START, cropped_batches, to_tokens
from zoo.families.rows import Example, is_known
from zoo.tasks import SS8
from zoo.training.recipes import RECIPES, with_changes
from zoo.training.samplers import PassSampler


def test_packed_rows_give_each_chain_what_it_gets_alone():
    chains = toy_chains(3, length=50)
    examples = [Example.of(chain, [SS8]) for chain in chains]
    inputs, targets = ARCHITECTURES["conditioned_cnn"].rows(examples, 70)
    network, known = conditioned_network("conditioned_cnn"), is_known(targets["ss8"])
    alone = [
        given_labels(network, example.features, SS8.true_columns([chain])[None], 21)[0]
        for example, chain in zip(examples, chains, strict=True)
    ]
    assert (targets["ss8"][known].argmax(axis=1) == SS8.true_columns(chains)).all()
    assert (network(**inputs)[known] == np.concatenate(alone)).all()


def test_training_never_sees_a_row_of_mostly_padding():
    example = Example.of(toy_chains(1, length=103)[0], [SS8])
    batches = ARCHITECTURES["cnn"].batches([example], 50, np.random.default_rng(0))
    assert [is_known(targets["ss8"]).sum() for _, targets in batches] == [50, 50]


def test_an_epoch_draws_its_share_of_bare_chains():
    chains = toy_chains(10) + [chain.without_profile() for chain in toy_chains(20, length=30)]
    assert (
        sorted(map(len, PassSampler(chains, 0.5).draw(1, np.random.default_rng(0))))
        == [30] * 5 + [60] * 10
    )


@pytest.mark.parametrize("length", [1, 50, 62, 80, 700])
def test_cropped_tokens_keep_their_labels_and_mark_only_real_ends(length):
    example = Example.of(toy_chains(1, length=length)[0], [SS8])
    tokens = to_tokens(example.features.residues)
    target_of = dict(zip(tokens[1:-1], example.targets["ss8"], strict=True))
    target_of |= dict.fromkeys([START, END, PAD], np.full(8, np.nan))
    batches = cropped_batches([example] * 20, 1, np.random.default_rng(0))
    assert len(batches) == 20
    for inputs, targets in batches:
        (row,) = inputs["tokens"]
        assert len(row) in (64, 320) and row[row != PAD].tobytes() in tokens.tobytes()
        np.testing.assert_array_equal([target_of[token] for token in row], targets["ss8"][0])


def test_the_papers_sampling_schedule():
    rates = map(RECIPES["paper"]["conditioned_cnn"].sampling_rate, [0, 749_999, 750_000, 10**8])
    assert list(rates) == pytest.approx([0.4, 0.4, 0.5, 1.0])


def test_changing_a_recipe():
    recipe = with_changes(RECIPES["paper"]["cnn"], ["epochs=3", "rate_drop=[0.5,10]"])
    assert (recipe.epochs, recipe.rate_drop, recipe.dropout) == (3, (0.5, 10), 0.4)
    for change in ("epochs=0", "dropout=much", "speed=1"):
        with pytest.raises(zoo.InputError, match=change.partition("=")[0]):
            with_changes(recipe, [change])
