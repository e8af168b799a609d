from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax

import zoo
from benchmarks.reference import conditioned_network, given_labels, window_search
from tests.helpers import EXAMPLES, UBIQUITIN
from zoo.core.features import NO_LABEL, NO_SEQUENCE, encode
from zoo.decoding.beam import beam_search
from zoo.runtime.ensemble import mean_of
from zoo.tasks import SS8

MARGIN = 21


@pytest.fixture(scope="module")
def network():
    return conditioned_network("conditioned_cnn")


def test_equals_a_search_that_reruns_the_whole_network(conditioned_cnn, network):
    protein, hypotheses = encode(EXAMPLES[0]), [(0.0, [])]
    for position in range(len(UBIQUITIN)):
        rows = np.array([labels + [0] * (len(UBIQUITIN) - position) for _, labels in hypotheses])
        outputs = given_labels(network, protein, rows, MARGIN)[:, position]
        grown = [
            (score + float(output[label]), [*labels, label])
            for (score, labels), output in zip(hypotheses, outputs, strict=True)
            for label in range(8)
        ]
        hypotheses = sorted(grown, key=lambda hypothesis: -hypothesis[0])[:8]
    assert conditioned_cnn.predict(UBIQUITIN).labels["ss8"] == SS8.spell(np.array(hypotheses[0][1]))


def test_equals_the_window_decoder(conditioned_cnn, network):
    expected = window_search(network, [encode(protein) for protein in EXAMPLES], MARGIN, 8)
    actual = [prediction.labels["ss8"] for prediction in conditioned_cnn.predict_many(EXAMPLES)]
    assert actual == [SS8.spell(labels) for labels in expected]


@pytest.mark.parametrize("sequence", ["W", "VI", "AEL", "GPN"])
def test_a_wide_beam_equals_exhaustive_search(network, sequence):
    every = np.array(list(product(range(8), repeat=len(sequence))))
    outputs = given_labels(network, encode(zoo.Protein("p", sequence)), every, MARGIN)
    best = every[np.take_along_axis(outputs, every[..., None], axis=2).sum(axis=(1, 2)).argmax()]
    assert zoo.load("conditioned_cnn", beam=64).predict(sequence).labels["ss8"] == SS8.spell(best)


class Toy:
    """Three classes and a margin of 1, chaotic in every input that it may see."""

    def __init__(self, seed):
        self.table = np.random.default_rng(seed).normal(size=(1009, 3))
        self.windows = np.zeros((1, 3, 2), int)
        self.rows = 0

    def network(self, residues, profile, labels):
        key = (residues @ [3, 67, 131] + (labels - NO_LABEL) @ [17, 211, 401]) % 1009
        return log_softmax(self.table[key], axis=1).astype(np.float32)[:, None]

    def step(self, parents, residues, profile, labels):
        column = np.stack([residues, labels], axis=1)[:, None]
        self.windows = np.concatenate([self.windows[parents, 1:], column], axis=1)
        self.rows += len(parents)
        return self.network(self.windows[..., 0], None, self.windows[..., 1])[:, 0]


@given(
    st.lists(st.text("MKVLW", min_size=1, max_size=25), min_size=1, max_size=5),
    st.integers(1, 9),
    st.integers(1, 3),
)
def test_any_batch_beam_and_ensemble_equals_the_plain_search(sequences, width, members):
    proteins = [encode(zoo.Protein("p", sequence)) for sequence in sequences]
    toys = [Toy(seed) for seed in range(members)]

    def network(*inputs):
        return sum(toy.network(*inputs) for toy in toys) / np.float32(members)

    decoded = beam_search(mean_of([toy.step for toy in toys]), proteins, 1, width, NO_SEQUENCE)
    expected = window_search(network, proteins, 1, width)
    assert [d.labels.tolist() for d in decoded] == [labels.tolist() for labels in expected]


def test_hypotheses_with_one_context_are_run_once():
    toy = Toy(0)
    beam_search(toy.step, [encode(EXAMPLES[2])], 1, 64, NO_SEQUENCE)
    assert toy.rows <= 3**3 * 153


def test_probabilities_are_those_along_the_reported_path(conditioned_cnn, network):
    prediction = conditioned_cnn.predict(UBIQUITIN)
    path = SS8.encode(prediction.labels["ss8"])[None]
    outputs = given_labels(network, encode(EXAMPLES[0]), path, MARGIN)[0]
    temperature = conditioned_cnn.manifests[0].rules["ss8"].temperature
    expected = np.exp(log_softmax(outputs / temperature, axis=1))
    np.testing.assert_allclose(prediction.probabilities["ss8"], expected, atol=1e-5)
