"""The decoders that only newly fitted rules use, on scores that are made up."""

import re
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax

import zoo
from zoo.core.chain import Chain
from zoo.decoding.batch import Scored
from zoo.decoding.rule import Rule
from zoo.decoding.topology import learn_topology
from zoo.decoding.viterbi import shortest_runs
from zoo.tasks import BINDS_DNA, DISORDER, DNA_BINDING, PROTEIN_BINDING, SS8, TOPOLOGY
from zoo.tasks.labelling import label
from zoo.training.rules import fit_rules


def barrel(strands):
    return "I" * 4 + "".join("B" * 9 + "OI"[number % 2] * 6 for number in range(strands))


GRAMMAR = learn_topology([barrel(8), barrel(12), "." * 50, "S" * 20 + "." * 9, "IM" * 2 + "O"])
TOPOLOGY_RULE = {"topology": Rule(grammars=[GRAMMAR])}


def sure_of(task, labels, margin=9.0):
    return log_softmax(margin * np.eye(task.width, dtype=np.float32)[task.encode(labels)], axis=1)


def decode(heads, rules, **outputs):
    return next(label([Scored(outputs)], heads, rules))


@given(st.integers(1, 7), st.integers(0, 1000))
def test_the_path_is_the_best_one_with_no_short_run(length, seed):
    gains = np.random.default_rng(seed).random((3, length))
    paths = map("".join, product("012", repeat=length))
    possible = [path for path in paths if re.fullmatch("(0{3,}|1{2,}|2)+", path)]
    best = max(possible, key=lambda path: gains[list(map(int, path)), range(length)].sum())
    assert "".join(map(str, shortest_runs([3, 2, 1]).decode(gains, np.array([length])))) == best


@given(st.integers(1, 200), st.integers(0, 1000))
def test_structure_has_only_runs_that_dssp_can_give(length, seed):
    outputs = log_softmax(3 * np.random.default_rng(seed).standard_normal((length, 8)), axis=1)
    rules = {"ss8": Rule(ss3_weight=0.3, keeps_shortest_runs=True)}
    labels = decode([SS8], rules, ss8=outputs)["labels"]["ss8"]
    assert re.fullmatch("(H{4,}+|G{3,}+|I{5,}+|E{2,}+|[BTSC])+", labels)


@pytest.mark.parametrize(("margin", "strands"), [(9.0, 19), (2.5, 18)])
def test_a_barrel_is_odd_only_on_strong_evidence(margin, strands):
    outputs = sure_of(TOPOLOGY, barrel(19))
    outputs[-15:-6] = sure_of(TOPOLOGY, "B" * 9, margin)
    labels = decode([TOPOLOGY], TOPOLOGY_RULE, topology=outputs)["labels"]["topology"]
    assert len(re.findall("B+", labels)) == strands


def test_a_barrel_ends_in_the_periplasm_though_its_domain_looks_exported():
    outputs = sure_of(TOPOLOGY, barrel(8) + "O" * 150)
    labels = decode([TOPOLOGY], TOPOLOGY_RULE, topology=outputs)["labels"]["topology"]
    assert labels == barrel(8) + "I" * 150


def test_disorder_comes_in_stretches_and_stays_within_its_protein():
    speckled = sure_of(DISORDER, "D" * 20 + "." + "D" * 19 + "." * 20 + "D" + "." * 19)
    proteins = [Scored({"disorder": x}) for x in (speckled, sure_of(DISORDER, "D"))]
    first, second = label(proteins, [DISORDER], {"disorder": Rule()})
    assert first["labels"]["disorder"] == "D" * 40 + "." * 40
    assert second["labels"]["disorder"] == "D"


def test_a_soluble_protein_has_no_side_however_sure_its_location_is():
    result = decode([TOPOLOGY], TOPOLOGY_RULE, topology=sure_of(TOPOLOGY, "I" * 50))
    assert result["labels"]["topology"] == "." * 50
    assert result["probabilities"]["topology"][:, -1].min() > 0.99


def test_an_unknown_location_costs_nothing_on_either_side():
    targets = TOPOLOGY.targets(Chain(zoo.Protein("p", "MKT"), {"topology": "..."}))
    assert TOPOLOGY.loss(np, targets, sure_of(TOPOLOGY, "IOM")).round().tolist() == [0, 0, 8]


def test_nothing_binds_inside_a_signal_peptide():
    outputs = {
        "topology": sure_of(TOPOLOGY, "S" * 20 + "O" * 30),
        "protein_binding": sure_of(PROTEIN_BINDING, "B" * 50),
    }
    rules = TOPOLOGY_RULE | {"protein_binding": Rule()}
    result = decode([TOPOLOGY, PROTEIN_BINDING], rules, **outputs)
    assert result["labels"]["protein_binding"] == "." * 20 + "B" * 30
    assert result["probabilities"]["protein_binding"][:20, 0].max() < 1e-6


def test_a_gate_silences_the_same_patch_in_a_protein_that_does_not_bind():
    patch, heads = "." * 20 + "B" * 10 + "." * 20, [DNA_BINDING, BINDS_DNA]
    chains = [Chain(zoo.Protein("p", "A" * 50), {"dna_binding": x}) for x in [patch, "." * 50] * 20]
    scored = [
        Scored(
            {
                "dna_binding": sure_of(DNA_BINDING, patch, 2),
                "binds_dna": sure_of(BINDS_DNA, BINDS_DNA.truth(chain), 2),
            }
        )
        for chain in chains
    ]
    rules = fit_rules(heads, chains, chains, scored, may_smooth=True)
    called = [own["labels"]["dna_binding"] for own in label(scored, heads, rules)]
    assert called == [DNA_BINDING.truth(chain) for chain in chains]
