import pytest

import zoo
from benchmarks import cards, throughput
from benchmarks.accuracy import by_class, fed_back_q8
from benchmarks.store import stored
from tests.helpers import EXAMPLES, needs_data
from zoo.data.chain import Chain
from zoo.data.sets import TEST_SETS
from zoo.evaluation.report import score_structure
from zoo.manifest import WEIGHTS
from zoo.registry import find


@pytest.mark.parametrize("name", zoo.list_models())
def test_the_published_scores_are_those_of_the_shipped_weights(name):
    manifest, results = find(name)[1], stored("accuracy")["models"][name]
    assert results["weights"] == manifest.checksums[WEIGHTS]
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
    chains = TEST_SETS["cb513_profiles"]()
    scores = score_structure(chains, list(model.predict_many(c.protein for c in chains)))
    published = stored("accuracy")["models"][model.name]["sets"]["cb513_profiles"]
    assert scores["q8"] == pytest.approx(published["q8"], abs=0.03)
    if model.name == "conditioned_cnn":
        assert fed_back_q8(model.name, chains).value >= scores["q8"].value + 1.5


def test_precision_and_recall():
    chain = Chain(zoo.Protein("p", "MKTA"), {"ss8": "HHEE"})
    scores = by_class([chain], ["HHHE"])
    assert (scores["H"], scores["E"], scores["I"]) == ([0.667, 1.0], [1.0, 0.5], [0.0, 0.0])


def test_the_keras_baseline_computes_the_same_labels(cnn):
    outputs = throughput._keras_job(EXAMPLES, 21)()["ss8"]
    assert outputs.shape == (3, 700, 8)
    labels = zoo.TASKS["ss8"].decode(outputs[0, :76].argmax(axis=1))
    assert labels == cnn.predict(EXAMPLES[0]).labels["ss8"]
