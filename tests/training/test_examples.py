from dataclasses import replace

import numpy as np
import pytest

import zoo
from benchmarks.reference import conditioned_network, given_labels
from tests.helpers import tiny_architecture, toy_chains
from zoo.data.splits import Split
from zoo.features import ESM_END, ESM_PAD, ESM_START, NO_LABEL, esm_tokens
from zoo.tasks import SS8
from zoo.training.cnn_trainer import CnnTrainer
from zoo.training.examples import to_example, to_rows, token_batches
from zoo.training.recipes import RECIPES, with_changes


def test_packed_rows_give_each_chain_what_it_gets_alone():
    examples = [to_example(chain, [SS8]) for chain in toy_chains(3, length=50)]
    labels = [example.targets["ss8"] for example in examples]
    inputs, targets = to_rows(examples, 21, 70, labels)
    network = conditioned_network("conditioned_cnn")
    alone = [given_labels(network, e.features, e.targets["ss8"][None], 21)[0] for e in examples]
    known = targets["ss8"] != NO_LABEL
    assert (targets["ss8"][known] == np.concatenate(labels)).all()
    assert (network(**inputs)[known] == np.concatenate(alone)).all()


def trainer(chains, **changes):
    recipe = replace(RECIPES["default"]["cnn"], **changes)
    return CnnTrainer(tiny_architecture(conditioned=False), recipe, Split(chains, []), 0)


def test_training_never_sees_a_row_of_mostly_padding():
    chains = toy_chains(1, length=103)
    batches = trainer(chains, batch_residues=50).pack([to_example(chains[0], [SS8])], None)
    assert [(targets["ss8"] != NO_LABEL).sum() for _, targets in batches] == [50, 50]


def test_an_epoch_draws_its_share_of_bare_chains():
    chains = toy_chains(10) + [chain.without_profile() for chain in toy_chains(20, length=30)]
    epoch = trainer(chains, bare_chain_share=0.5).draw_epoch(np.random.default_rng(0))
    assert sorted(len(example.features.residues) for example in epoch) == [30] * 5 + [60] * 10


@pytest.mark.parametrize("length", [1, 50, 62, 80, 700])
def test_cropped_tokens_keep_their_labels_and_mark_only_real_ends(length):
    example = to_example(toy_chains(1, length=length)[0], [SS8])
    tokens = esm_tokens(example.features.residues)
    label_of = dict(zip(tokens[1:-1], example.targets["ss8"], strict=True))
    label_of |= dict.fromkeys([ESM_START, ESM_END, ESM_PAD], NO_LABEL)
    batches = token_batches([example] * 20, 1, np.random.default_rng(0))
    assert len(batches) == 20
    for inputs, targets in batches:
        (row,), (labels,) = inputs["tokens"], targets["ss8"]
        assert len(row) in (64, 320) and row[row != ESM_PAD].tobytes() in tokens.tobytes()
        assert [label_of[token] for token in row] == labels.tolist()


def test_the_papers_sampling_schedule():
    rates = map(RECIPES["paper"]["conditioned_cnn"].sampling_rate, [0, 749_999, 750_000, 10**8])
    assert list(rates) == pytest.approx([0.4, 0.4, 0.5, 1.0])


def test_changing_a_recipe():
    recipe = with_changes(RECIPES["paper"]["cnn"], ["epochs=3", "rate_drop=[0.5,10]"])
    assert (recipe.epochs, recipe.rate_drop, recipe.dropout) == (3, (0.5, 10), 0.4)
    for change in ("epochs=0", "dropout=much", "speed=1"):
        with pytest.raises(zoo.InputError, match=change.partition("=")[0]):
            with_changes(recipe, [change])
