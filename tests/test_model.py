import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import numpy as np
import pytest

import zoo
from tests.helpers import (
    EXAMPLES,
    SMALL_MODELS,
    UBIQUITIN,
    pssm_text,
    random_profile,
    random_sequence,
)
from zoo.artifacts.registry import PRETRAINED
from zoo.core.features import encode
from zoo.tasks.structure import ss3_labels


def test_the_shipped_models_are_listed():
    others = ["cnn_ensemble", "conditioned_cnn_ensemble", "esm2_35m", "esm2_150m", "esm2_650m"]
    assert zoo.list_models() == sorted([*SMALL_MODELS, *others])


def test_ubiquitin_has_its_helix_and_strands(model):
    ss3 = model.predict(UBIQUITIN).labels["ss3"]
    assert (ss3[2:6], ss3[12:16], ss3[23:30], ss3[66:70]) == ("EEEE", "EEEE", "H" * 7, "EEEE")


def test_a_prediction_is_consistent(model):
    prediction = model.predict(EXAMPLES[2])
    ss8, ss3 = prediction.probabilities["ss8"], prediction.probabilities["ss3"]
    assert ss8.shape == (153, 8)
    np.testing.assert_allclose(ss8.sum(axis=1), 1, atol=1e-5)
    groups = [ss8[:, :3].sum(axis=1), ss8[:, 3:5].sum(axis=1), ss8[:, 5:].sum(axis=1)]
    np.testing.assert_allclose(ss3, np.stack(groups, axis=1), atol=1e-6)
    assert prediction.labels["ss3"] == ss3_labels(prediction.labels["ss8"])
    reported = ["HGIEBTSC".index(label) for label in prediction.labels["ss8"]]
    assert (prediction.confidence["ss8"] == ss8[np.arange(153), reported]).all()


def test_a_protein_gets_the_same_bits_alone_and_in_any_batch(model):
    sequences = [random_sequence(length, length) for length in (1, 2, 3, 21, 22, 43, 44, 90, 7)]
    proteins = [
        zoo.Protein(str(n), s, random_profile(s) if n % 2 and model.name != "esm2_8m" else None)
        for n, s in enumerate(sequences)
    ]
    alone = [model.predict(protein) for protein in proteins]
    for order in (range(9), [8, 7, 0, 3], [7, 7, 1]):
        batch = model.predict_many([proteins[index] for index in order])
        for index, together in zip(order, batch, strict=True):
            assert (together.id, together.labels) == (alone[index].id, alone[index].labels)
            for task, probabilities in together.probabilities.items():
                assert (probabilities == alone[index].probabilities[task]).all()


def test_threads_do_not_change_a_bit(model):
    sequences = [random_sequence(30 + number, number) for number in range(45)]
    one, two = (zoo.load(model.name, "cpu", threads, beam=2) for threads in (1, 2))
    for a, b in zip(one.predict_many(sequences), two.predict_many(sequences), strict=True):
        assert (a.probabilities["ss8"] == b.probabilities["ss8"]).all()
    assert (1, 0) in two._predictor._engine._pool._open


def test_a_long_protein_has_no_seams(cnn):
    sequence = random_sequence(5000)
    whole, part = cnn.predict(sequence), cnn.predict(sequence[2000:2100])
    assert (whole.probabilities["ss8"][2021:2079] == part.probabilities["ss8"][21:79]).all()


def test_predict_many_is_lazy(cnn, monkeypatch):
    monkeypatch.setattr("zoo.runtime.batching._CHUNK_RESIDUES", 500)
    results = cnn.predict_many(random_sequence(10 + n % 7, n) for n in count())
    assert [next(results).id for _ in range(30)] == [f"protein_{n}" for n in range(1, 31)]


def test_a_lone_string_is_one_protein(cnn):
    assert [p.sequence for p in cnn.predict_many(UBIQUITIN)] == [UBIQUITIN]


def test_a_profile_is_used_from_an_array_or_a_file(cnn, tmp_path):
    profile, path = random_profile(UBIQUITIN), tmp_path / "u.pssm"
    path.write_text(pssm_text(UBIQUITIN, profile))
    bare, array, file = (cnn.predict(UBIQUITIN, profile=p) for p in (None, profile, path))
    assert (bare.used_profile, array.used_profile, file.used_profile) == (False, True, True)
    assert (array.probabilities["ss8"] == file.probabilities["ss8"]).all()
    assert np.abs(array.probabilities["ss8"] - bare.probabilities["ss8"]).max() > 0.05


def test_profiles_are_clipped_to_five(cnn):
    profile = 3 * random_profile(UBIQUITIN)
    wide, clipped = (cnn.predict(UBIQUITIN, p) for p in (profile, profile.clip(-5, 5)))
    assert (wide.probabilities["ss8"] == clipped.probabilities["ss8"]).all()


def test_no_profile_means_blosum62_rows():
    from Bio.Align import substitution_matrices

    blosum, letters = substitution_matrices.load("BLOSUM62"), "ARNDCQEGHILKMFPSTWYV"
    expected = [[blosum[a][b] for b in letters] for a in letters]
    assert encode(zoo.Protein("p", letters)).profile.tolist() == expected


def test_threads_can_share_a_model(model):
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(model.predict, EXAMPLES))
    assert [p.labels for p in results] == [p.labels for p in model.predict_many(EXAMPLES)]


def test_an_ensemble_of_twins_equals_one(model):
    one, two = model.predict(UBIQUITIN), zoo.load([model.name] * 2).predict(UBIQUITIN)
    assert one.labels == two.labels
    np.testing.assert_allclose(one.probabilities["ss8"], two.probabilities["ss8"], atol=1e-6)


@pytest.mark.parametrize("single", ["cnn", "conditioned_cnn"])
def test_a_shipped_ensemble_is_its_single_model_and_nine_others(single):
    name = f"{single}_ensemble"
    whole = zoo.load(name, threads=2)
    assert [manifest.training["seed"] for manifest in whole.manifests] == list(range(10))
    together, serial, first, alone = (
        model.predict(UBIQUITIN)
        for model in (whole, zoo.load(name, threads=1), zoo.load(name, members=1), zoo.load(single))
    )
    assert together.labels["ss3"][23:30] == "H" * 7
    assert (together.probabilities["ss8"] == serial.probabilities["ss8"]).all()
    assert (first.probabilities["ss8"] == alone.probabilities["ss8"]).all()
    assert np.abs(together.probabilities["ss8"] - alone.probabilities["ss8"]).max() > 0.05


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "nope"}, "neither a folder nor a model .cnn, cnn_ensemble, "),
        ({"model": ["cnn", "conditioned_cnn"]}, "same tasks, decoder and window"),
        ({"device": "tpu"}, "auto, cpu, cuda, webgpu"),
        ({"threads": 0}, "at least 1"),
        ({"model": ["cnn", "cnn"], "members": 3}, "from 1 to 2 for cnn.cnn"),
        ({"beam": 0}, "from 1 to 256"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(zoo.InputError, match=message):
        zoo.load(**options)


@pytest.mark.parametrize("file", ["manifest.json", "network.onnx", "weights.safetensors"])
def test_a_damaged_folder_is_refused(tmp_path, file):
    folder = shutil.copytree(PRETRAINED / "cnn", tmp_path / "model")
    (folder / file).write_bytes((folder / file).read_bytes()[:-20])
    with pytest.raises(zoo.InputError, match=f"{file} is .*damaged"):
        zoo.load(folder)


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "manifest.json").write_text('{"format_version": 3, "new": true}')
    with pytest.raises(zoo.InputError, match="newer release"):
        zoo.load(tmp_path)


def test_predicting_imports_no_training_framework():
    code = "import sys, zoo, zoo.cli; zoo.load().predict('MKT'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "onnxruntime" in modules
    assert not {"keras", "tensorflow", "scipy", "Bio", "pooch", "huggingface_hub"} & set(modules)


def test_a_missing_profile_is_mentioned_once_with_its_cost(caplog, esm2_8m):
    model = zoo.load("cnn")
    model.predict(UBIQUITIN, random_profile(UBIQUITIN))
    esm2_8m.predict(UBIQUITIN)
    assert not caplog.text
    list(model.predict_many(EXAMPLES))
    model.predict("MKT")
    (message,) = caplog.messages
    assert f"to {model.manifests[0].scores['cb513_q8']:.1f} " in message and "esm2_35m" in message


def test_a_model_pickles_with_its_options():
    model = zoo.load("conditioned_cnn_ensemble", beam=1, members=2)
    copy = pickle.loads(pickle.dumps(model))
    ours, theirs = (own.predict(UBIQUITIN).probabilities["ss8"] for own in (model, copy))
    assert copy.name == model.name and (ours == theirs).all()


def test_a_forked_child_predicts_and_exits():
    code = """if True:
        import os, sys, zoo
        model = zoo.load(threads=2)
        before = model.predict("MKTAYIAKQR").labels
        if not os.fork():
            import signal
            signal.alarm(60)
            same = model.predict("MKTAYIAKQR").labels == before
            del model
            sys.exit(7 * same)
        print(os.waitstatus_to_exitcode(os.wait()[1]))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "7\n"


def test_embeddings_are_what_the_head_reads(esm2_8m, cnn):
    sequence = EXAMPLES[0].sequence
    embeddings, network = esm2_8m.embed(sequence), zoo.build("esm2_8m")
    tokens = esm2_8m.manifests[0].architecture.example_inputs([encode(EXAMPLES[0])])
    below = type(network)(network.input, network.get_layer("standardise").input)
    expected = np.asarray(below(tokens))[0, 1:-1]
    assert embeddings.shape == (len(sequence), 640) and embeddings.dtype == np.float32
    assert np.corrcoef(embeddings.ravel(), expected.ravel())[0, 1] > 0.99
    assert esm2_8m.embed(sequence * 15).shape == (15 * len(sequence), 640)
    with pytest.raises(zoo.InputError, match="one language model"):
        cnn.embed(sequence)
