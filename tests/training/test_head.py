from dataclasses import replace

import numpy as np
import pytest

import zoo
from tests.helpers import mutated, random_sequence, tiny_language_model, toy_chains
from zoo.core.chain import Chain
from zoo.data.splits import Split
from zoo.families import ARCHITECTURES
from zoo.families.keras_weights import get_weights
from zoo.tasks import HEADS, SS8
from zoo.training import embeddings
from zoo.training.choice import choose_split
from zoo.training.recipes import RECIPES
from zoo.training.start import Start
from zoo.training.trainer import Trainer


def membrane(number, topology):
    return Chain(zoo.Protein("p", random_sequence(len(topology), number)), {"topology": topology})


def test_rare_kinds_are_all_chosen_and_only_a_signal_peptides_chain_is_cut():
    barrels = [membrane(n, "I" * 200 + "B" * 10 + "O" * 290) for n in range(2)]
    soluble = [membrane(n, "." * 1000) for n in range(10, 40)]
    secreted = Chain(zoo.Protein("p", random_sequence(400, 99)), {"signal_peptide": "S" * 400})
    split = Split([*soluble[1:], *barrels, secreted], soluble[:1])
    training, validation = choose_split(split, HEADS, {"topology": 4000, "signal_peptide": 99}, 0)
    assert [len(chain) for chain in training] == [1000] * 3 + [500] * 2 + [150]
    assert validation == split.validation


def test_near_copies_are_chosen_last():
    original, *others = toy_chains(4, length=200)
    sequence = original.protein.sequence
    copies = [
        Chain(zoo.Protein("0", mutated(sequence, 0.1, n)), original.labels) for n in range(30)
    ]
    chosen = choose_split(Split(copies + others, []), HEADS, {"ss8": 800}, 0).training
    assert [chain.protein.id for chain in chosen] == ["0", "1", "2", "3"]


def test_a_head_trains_on_what_it_will_be_served_and_embeds_once(monkeypatch, esm2_8m):
    chains = [chain.without_profile() for chain in toy_chains(5, length=150)]
    start, split = Start.of("esm2_8m", ARCHITECTURES["esm2_8m"]), Split(chains[:2], chains[2:])
    recipe = replace(RECIPES["frozen"]["esm2_8m"], epoch_residues=1000)
    shape = start.fitted(ARCHITECTURES["esm2_8m"].changed(heads=(SS8,)))
    Trainer(shape, recipe, split, 0, start)
    monkeypatch.setattr(embeddings, "run_backbone", lambda *_: pytest.fail("embedded again"))
    trainer = Trainer(shape, recipe, split, 0, start)
    for layer in trainer.model.layers:
        for weight in layer.weights:
            weight.assign(start.weights[f"{layer.name}.{weight.name}"])
    temperature = esm2_8m.manifests[0].rules["ss8"].temperature
    for chain, scored in zip(chains, trainer.plan.score(chains), strict=True):
        odds = np.exp(scored.heads["ss8"] / temperature)
        served = esm2_8m.predict(chain.protein).probabilities["ss8"]
        # The served head rounds its activations too.
        np.testing.assert_allclose(odds / odds.sum(axis=1, keepdims=True), served, atol=0.04)


def test_a_backbone_of_a_size_that_does_not_ship_can_be_frozen(tmp_path):
    shape = tiny_language_model()
    start = Start(get_weights(shape.build()), has_backbone=True)
    changes = {"epochs": 2, "epoch_residues": 12_000, "batch_residues": 260, "dropout": 0}
    recipe = replace(RECIPES["frozen"]["esm2_8m"], **changes)
    split = Split(toy_chains(20), toy_chains(3, 99))
    assert Trainer(shape, recipe, split, start=start).fit(tmp_path).history[-1]["validation"] > 80


def test_a_backbone_that_trains_is_no_longer_the_published_one():
    recipe = replace(RECIPES["fine_tune"]["esm2_35m"], epoch_residues=1000)
    trainer = Trainer(tiny_language_model(frozen=True), recipe, Split(toy_chains(3), toy_chains(2)))
    assert not trainer.plan.architecture.is_frozen
