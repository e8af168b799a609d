import os
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import zoo
from benchmarks import cards, cnn_ablation, cnn_speed, ensembles
from benchmarks.accuracy import fed_back_q8
from benchmarks.embedding import agreement
from benchmarks.multitask_ablation import row_ratio, z_test
from benchmarks.plausibility import proteome_shares
from benchmarks.store import stored
from tests.helpers import EXAMPLES, TINY, needs_data, tiny_architecture, toy_chains
from zoo.artifacts.registry import find, select
from zoo.core.blosum import BLOSUM62
from zoo.core.chain import Chain
from zoo.data.catalogue import STRUCTURE_TESTS
from zoo.data.sets.proteomes import proteome
from zoo.data.splits import Split
from zoo.evaluation.report import score_tasks
from zoo.training.start import FROM_SCRATCH


@pytest.mark.parametrize("name", zoo.list_models())
def test_the_published_scores_are_those_of_the_shipped_weights(name):
    manifest, results = find(name)[1], stored(f"accuracy_{name}")
    assert results["fingerprint"] == select(name).fingerprint
    assert manifest.scores == cards.headline_scores(name)
    (row,) = (
        line
        for line in (cards.ROOT / "README.md").read_text("utf-8").splitlines()
        if line.startswith(f"| [`{name}`]")
    )
    assert all(f"| {score:.1f} |" in row for score in manifest.scores.values())


def test_the_cards_are_up_to_date():
    for path, text in cards.pages().items():
        assert path.read_text("utf-8") == text, "run `python -m benchmarks cards`"


@needs_data
def test_the_published_cb513_score_is_reproduced(model):
    name = "cb513" if model.name == "esm2_8m" else "cb513_profiles"
    chains = STRUCTURE_TESTS[name].read()
    predictions = [p.select(["ss8"]) for p in model.predict_many(c.protein for c in chains)]
    q8 = score_tasks(chains, predictions)["ss8"]["accuracy"]
    published = stored(f"accuracy_{model.name}")["sets"][name]["ss8"]["accuracy"]
    # Int8 activations round differently from one kind of CPU to another.
    assert q8 == pytest.approx(published, abs=0.15 if model.name == "esm2_8m" else 0.03)
    if model.name == "conditioned_cnn":
        assert fed_back_q8(model.name, chains).value >= q8.value + 1.5


@needs_data
def test_a_proteome_gets_believable_shares(multitask):
    shares = proteome_shares(list(multitask.predict_many(proteome("e_coli"))))
    assert 18 <= shares["membrane_helix"] <= 30 and 7 <= shares["signal_peptide"] <= 16
    assert shares["coiled_coil"] <= 12


def test_subsets_are_distinct_and_use_members_evenly():
    for size, count in ensembles.SUBSETS.items():
        drawn = ensembles.subsets(10, size, count)
        uses = np.bincount(np.concatenate(drawn), minlength=10)
        assert len(set(drawn)) == count and {len(set(subset)) for subset in drawn} == {size}
        assert uses.min() >= 1 and uses.max() - uses.min() <= 1


def test_q8_by_ensemble_size():
    whole = list(zoo.load("cnn_ensemble").predict_many(EXAMPLES))
    # The first member's labels stand for the truth, so only it can be right throughout.
    first = zoo.load("cnn").predict_many(EXAMPLES)
    chains = [Chain(protein, p.labels) for protein, p in zip(EXAMPLES, first, strict=True)]
    truth = "".join(chain.labels["ss8"] for chain in chains)
    together = 100 * np.mean(np.equal(list(truth), list("".join(p.labels["ss8"] for p in whole))))
    results = ensembles.measure("cnn_ensemble", chains, whole)
    q8, members = {size: own["q8"] for size, own in results["sizes"].items()}, results["member_q8"]
    assert members[0] == 100 and all(70 < own < 100 for own in members[1:])
    assert (q8[1], q8[10]) == pytest.approx((np.mean(members), together), abs=0.02)
    assert results["gain"]["mean"].value == pytest.approx(together - q8[1], abs=0.02)
    assert results["gain"]["first"].value == pytest.approx(together - 100, abs=0.02)


@needs_data
def test_one_set_is_scored_with_no_search_and_stores_nothing(tmp_path):
    command = [sys.executable, "-m", "benchmarks", "accuracy", "multitask", "cb513", "-o", tmp_path]
    options = {"cwd": cards.ROOT, "env": os.environ | {"PATH": ""}, "text": True}
    published = stored("accuracy_multitask")["sets"]["cb513"]["ss8"]["accuracy"][0]
    row = re.search(r"ss8 \| accuracy \| ([\d.]+)", subprocess.check_output(command, **options))
    assert float(row[1]) == pytest.approx(published, abs=0.05) and not any(tmp_path.iterdir())


def test_the_cnn_ablation_trains_and_then_reuses_its_run(capsys):
    split = Split(toy_chains(40), toy_chains(3, seed=100))
    recipe = replace(cnn_ablation.row_recipe(3), batch_residues=100, learning_rate=0.01)
    shape, sets = cnn_ablation.ROWS[5].changed(**TINY), {"validation": split.validation}
    first, again = (cnn_ablation.row(shape, recipe, split, sets) for _ in range(2))
    assert first == again and first["q8"]["validation"] > 50
    assert capsys.readouterr().err.count("epoch 3/3") == 1


def test_true_labels_help_a_network_whose_labels_repeat(monkeypatch):
    monkeypatch.setattr(cnn_ablation, "BEAMS", (2,))
    runs = np.random.default_rng(0).choice(list("HEC"), (43, 6)).repeat(10, axis=1)
    pairs = zip(toy_chains(43), runs, strict=True)
    chains = [Chain(chain.protein, {"ss8": "".join(labels)}) for chain, labels in pairs]
    recipe = cnn_ablation.conditioning_recipes()["without"]
    recipe = replace(recipe, batch_residues=100, learning_rate=0.01, epochs=3)
    split, shape = Split(chains[:40], chains[40:]), tiny_architecture(conditioned=True)
    results = cnn_ablation.conditioning(recipe, FROM_SCRATCH, split, {"own": chains[40:]}, shape)
    assert results["fed_back"]["own"] > max(70, results["beams"][2]["own"] + 10)


def test_the_z_test():
    assert z_test((50, 100), (50, 100)) == 1
    assert z_test((40, 100), (60, 100)) == pytest.approx(0.0047)


def test_the_rows_of_table_2_that_are_not_by_residue():
    assert row_ratio("sp (prot)", "SS...", "....S") == (1, 1)
    assert row_ratio("tm (seg)", "MMMMM.MMMMM", "MMMMM......") == (2, 3)
    assert row_ratio("cc (seg)", "abc..", "cd..a") == (3, 5)


def test_agreement_with_blosum62_is_chance_for_random_vectors():
    vectors = np.random.default_rng(0).normal(size=(200, 20, 15))
    assert np.mean([agreement(v, 3)[0] for v in vectors]) == pytest.approx(300 / 19, abs=1.2)
    assert agreement(BLOSUM62, 3)[0] > 70


def test_the_keras_baseline_computes_the_same_labels(cnn):
    outputs = cnn_speed._keras_job(EXAMPLES, 21)()["ss8"]
    assert outputs.shape == (3, 700, 8)
    labels = zoo.TASKS["ss8"].spell(outputs[0, :76].argmax(axis=1))
    assert labels == cnn.predict(EXAMPLES[0]).labels["ss8"]
