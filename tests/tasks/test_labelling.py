import re
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax

from zoo.artifacts.registry import find
from zoo.decoding.batch import Scored
from zoo.decoding.rule import Rule
from zoo.tasks import QI_HEADS, TASKS, labelling
from zoo.tasks.structure import ss3_labels

RULES = find("multitask")[1].rules
BY_NAME = {task.name: task for task in QI_HEADS}


def batch_of(proteins):
    return labelling.batch_of(proteins, [BY_NAME[name] for name in proteins[0].heads])


def wild_scores(length, rng):
    """Confident runs of random labels, with no regard for what is possible."""
    heads = {}
    for name, task in BY_NAME.items():
        classes = len(task.letters)
        labels = rng.integers(classes, size=length).repeat(rng.integers(1, 40, length))[:length]
        logits = 12 * np.eye(classes)[labels] + rng.standard_normal((length, classes))
        heads[name] = log_softmax(logits, axis=1).astype(np.float32)
    return Scored(heads)


def sure_of(**texts):
    heads = {}
    for task, text in texts.items():
        one_hot = np.eye(len(BY_NAME[task].letters), dtype=np.float32)[BY_NAME[task].encode(text)]
        heads[task] = log_softmax(9 * one_hot, axis=1)
    return Scored(heads)


def label(proteins):
    batch = batch_of(proteins)
    labels = batch.decode(RULES).labels
    edges = list(pairwise(np.cumsum([0, *batch.lengths])))
    return [{t: TASKS[t].spell(x[a:b]) for t, x in labels.items()} for a, b in edges]


@given(st.lists(st.integers(1, 300), min_size=1, max_size=4), st.integers(0, 1000))
def test_whatever_the_network_says_the_labels_are_possible(lengths, seed):
    proteins = [wild_scores(length, np.random.default_rng([seed, length])) for length in lengths]
    together = label(proteins)
    assert together == [label([protein])[0] for protein in proteins]
    for labels in together:
        topology = labels["topology"]
        assert labels["ss3"] == ss3_labels(labels["ss8"])
        assert labels["signal_peptide"] == re.sub("[^S]", ".", topology)
        assert re.fullmatch(r"(S{10,55})?(\.+|([IO]|M{12,35}|B{5,14}|R{9,22})+)", topology)
        assert not re.search("IO|OI|SI+M|M{36}|B{15}|I[MB]+I|O[MB]+O|IR+O|OR+I", topology)
        assert ("." in topology) != bool(re.search("[MB]", topology))
        assert len(re.findall("B+", topology)) != 1
        assert all(len(coil) >= 21 for coil in re.findall("[a-g]+", labels["coiled_coil"]))


@pytest.mark.parametrize(
    "topology",
    [
        "I" * 9 + "M" * 21 + "O" * 30 + "M" * 19 + "I" * 4,
        "O" * 9 + "M" * 21 + "I" * 9,
        "S" * 22 + "." * 50,
        "S" * 22 + "I" * 4 + ("B" * 9 + "O" * 12 + "B" * 9 + "I" * 4) * 4,
        "S" * 22 + "O" * 30 + "M" * 21 + "I" * 9,
        "I" * 4 + ("B" * 9 + "O" * 12 + "B" * 9 + "I" * 4) * 4,
    ],
)
def test_a_possible_topology_is_kept(topology):
    assert label([sure_of(topology=topology)])[0]["topology"] == topology


def test_a_long_soluble_looking_domain_does_not_outvote_a_helix():
    (labels,) = label([sure_of(topology="." * 800 + "M" * 21 + "I" * 10)])
    assert labels["topology"] == "O" * 800 + "M" * 21 + "I" * 10


def test_a_cleavage_head_places_the_cut():
    vague = sure_of(topology="S" * 20 + "." * 30, cleavage="." * 22 + "C" + "." * 27)
    vague.heads["topology"][17:26] = np.log([0.47, 0.01, 0.01, 0.01, 0.01, 0.01, 0.48])
    assert label([vague])[0]["signal_peptide"] == "S" * 23 + "." * 27


def test_heptads_run_in_order_but_for_a_real_break():
    coil = "abcdefg" * 4 + "defg" + "abcdefg" * 4
    noisy = coil[:10] + "f" + coil[11:]
    results = label([sure_of(coiled_coil=text) for text in (f"...{noisy}...", coil, coil)])
    assert [labels["coiled_coil"] for labels in results] == [f"...{coil}...", coil, coil]


def test_an_ss3_head_confines_ss8_and_the_probabilities_agree():
    batch = batch_of([sure_of(ss3="HEC", ss8="GHT")])
    labels, probabilities, _ = vars(batch.decode({"ss8": Rule(), "ss3": Rule()})).values()
    assert TASKS["ss3"].spell(labels["ss3"]) == "HEC"
    assert re.fullmatch("G[EB]T", TASKS["ss8"].spell(labels["ss8"]))
    np.testing.assert_allclose(probabilities["ss3"], np.eye(3), atol=1e-3)


def test_a_bias_is_a_threshold_and_leaves_the_probabilities_alone():
    batch = batch_of([Scored({"dna_binding": np.log([[0.1, 0.9], [0.3, 0.7]], dtype=np.float32)})])
    results = batch.decode({"dna_binding": Rule(bias=[np.log(4), 0])})
    labels, probabilities = results.labels, results.probabilities
    assert labels["dna_binding"].tolist() == [1, 0]
    np.testing.assert_allclose(probabilities["dna_binding"][0], [0.1, 0.3], atol=1e-6)
