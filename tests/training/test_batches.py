from dataclasses import replace

import numpy as np
import pytest

import zoo
from benchmarks.reference import conditioned_network, given_labels
from tests.helpers import toy_chains
from zoo.core.chain import Chain
from zoo.core.features import PROFILE_LIMIT
from zoo.families import ARCHITECTURES
from zoo.families.esm2.inputs import END, PAD, START, cropped_batches, to_tokens
from zoo.families.rows import Example, is_known
from zoo.tasks import PROFILE, SS8
from zoo.training.made_up import MadeUpProfiles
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


PROFILED_AND_BARE = toy_chains(10) + [c.without_profile() for c in toy_chains(20, length=30)]


def test_an_epoch_draws_its_share_of_bare_chains_but_for_the_last():
    recipe = replace(RECIPES["default"]["cnn"], bare_chain_share=0.5, epochs=3, real_epochs=1)
    sampler, rng = PassSampler(PROFILED_AND_BARE, recipe, seed=0), np.random.default_rng(0)
    assert sorted(map(len, sampler.draw(2, rng))) == [30] * 5 + [60] * 10
    assert sorted(map(len, sampler.draw(3, rng))) == [60] * 10


def test_each_seed_keeps_to_its_own_pool_of_bare_chains():
    recipe = replace(RECIPES["default"]["cnn"], bare_chain_share=2, bare_chain_pool=0.5)

    def bare_chains(seed, epoch):
        sampler = PassSampler(PROFILED_AND_BARE, recipe, seed)
        drawn = sampler.draw(epoch, np.random.default_rng(epoch))
        return {id(chain) for chain in drawn if chain.protein.profile is None}

    assert 0 < len(bare_chains(0, 1)) < 20
    assert bare_chains(0, 1) == bare_chains(0, 2) != bare_chains(1, 1)


def test_a_made_up_profile_is_the_predicted_one_with_a_run_of_real_errors():
    real = np.arange(6)[:, None] + np.full((6, 20), -3)
    lesson = {PROFILE.name: np.zeros((6, 20))}
    profiled = Chain(zoo.Protein("real", "MKTEYL", real), {"ss8": "HHHHHH"}, lesson)
    ones = {PROFILE.name: np.full((3, 20), 1 / PROFILE_LIMIT)}
    bare = Chain(zoo.Protein("bare", "WEL"), {}, ones)
    untaught = Chain(zoo.Protein("untaught", "WEL"), {})
    examples = [Example.of(chain, [SS8]) for chain in (profiled, bare, untaught)]

    kept, made_up, left = MadeUpProfiles([profiled, bare])(examples, np.random.default_rng(0))
    assert kept is examples[0] and left is examples[2] and made_up.has_profile
    runs = [1 + np.roll(real, -start, axis=0)[:3] for start in range(6)]
    assert any((made_up.features.profile == run).all() for run in runs)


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
