import re

import numpy as np
import pytest

import zoo
from tests.helpers import EXAMPLES, GLYCOPHORIN, INSULIN, UBIQUITIN, ZIPPER, random_profile


def test_known_proteins_get_their_features(many_task_model):
    proteins = [GLYCOPHORIN, INSULIN, ZIPPER, UBIQUITIN]
    glycophorin, insulin, zipper, ubiquitin = (
        p.labels for p in many_task_model.predict_many(proteins)
    )
    assert re.fullmatch("S{17,25}O+M+I+", glycophorin["topology"])
    assert glycophorin["topology"][95:110] == "M" * 15
    assert re.fullmatch(r"S{22,26}\.+", insulin["topology"])
    assert zipper["coiled_coil"][8:22] == "abcdefg" * 2
    assert ubiquitin["topology"] == ubiquitin["coiled_coil"] == "." * 76


def test_every_task_has_labels_and_probabilities(many_task_model):
    prediction = many_task_model.predict(GLYCOPHORIN)
    assert [*prediction.labels, *prediction.values] == many_task_model.tasks
    assert many_task_model.tasks[:9] == list(zoo.TASKS)[:9]
    for name, task in list(zoo.TASKS.items())[: len(prediction.labels)]:
        assert prediction.probabilities[name].shape == (len(GLYCOPHORIN), len(task.letters))
        np.testing.assert_allclose(prediction.probabilities[name].sum(axis=1), 1, atol=1e-5)
    signal, topology = (prediction.probabilities[t][:, 0] for t in ("signal_peptide", "topology"))
    assert (signal == topology).all()


def test_only_heads_that_trained_on_profiles_see_one(multitask):
    bare, profiled = (multitask.predict(INSULIN, p) for p in (None, random_profile(INSULIN)))
    same = [t for t in bare.labels if (bare.probabilities[t] == profiled.probabilities[t]).all()]
    assert same == ["topology", "signal_peptide", "coiled_coil", "dna_binding"]


def test_a_language_model_refuses_a_profile(esm2_8m):
    names = "cnn, cnn_ensemble, conditioned_cnn, conditioned_cnn_ensemble, multitask, window_mlp"
    with pytest.raises(zoo.InputError, match=f"do are {names}"):
        esm2_8m.predict(UBIQUITIN, random_profile(UBIQUITIN))


def test_a_long_protein_is_labelled_alike_in_every_window(esm2_8m):
    myoglobin = EXAMPLES[2].sequence
    labels = esm2_8m.predict(myoglobin * 20).labels
    helix = [labels["ss3"].count("H", n * 153, (n + 1) * 153) for n in range(20)]
    assert min(helix) > 90 and "S" not in labels["topology"]


def test_labelling_that_overlaps_the_network_changes_nothing(esm2_8m, monkeypatch):
    proteins = [ZIPPER, GLYCOPHORIN, "M", INSULIN, UBIQUITIN] * 2
    expected = [p.labels for p in esm2_8m.predict_many(proteins)]
    monkeypatch.setattr("zoo.runtime.predictor._OVERLAP_RESIDUES", 10)
    done = []
    assert [p.labels for p in esm2_8m.predict_many(proteins, done.append)] == expected
    assert sum(done) == sum(map(len, proteins))
