import numpy as np
import pytest

import zoo
from benchmarks import cards, cnn_speed
from benchmarks.ablation import row_ratio, z_test
from benchmarks.accuracy import fed_back_q8, proteome_shares
from benchmarks.embedding import agreement
from benchmarks.store import stored
from tests.helpers import EXAMPLES, needs_data
from zoo.blosum import BLOSUM62
from zoo.data.feature_sets import proteome
from zoo.data.sets import TEST_SETS
from zoo.evaluation.report import score_tasks
from zoo.registry import find, select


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
    chains = TEST_SETS[name]()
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
    labels = zoo.TASKS["ss8"].decode(outputs[0, :76].argmax(axis=1))
    assert labels == cnn.predict(EXAMPLES[0]).labels["ss8"]
