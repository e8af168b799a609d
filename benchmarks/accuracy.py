"""Scores of the shipped models, loaded as a user would."""

import sys
from collections.abc import Sequence
from typing import Any

import zoo
from benchmarks import ensembles, false_alarms, plausibility, precision
from benchmarks.predictions import Predictions, chains_of
from benchmarks.reference import conditioned_network, given_labels
from zoo.artifacts.registry import find
from zoo.core.chain import Chain
from zoo.core.features import encode
from zoo.data.catalogue import public_split
from zoo.data.sets import disorder, tmbed
from zoo.evaluation.fairness import usable_tests
from zoo.evaluation.report import score_tasks
from zoo.tasks import DISORDER, SIGNAL_PEPTIDE, SS8, TOPOLOGY
from zoo.tasks.metrics import Ratio, Score, correct_residues, pooled, ranking_scores

_CAID_ENTRANTS = ("AIUPred", "AlphaFold-rsa", "ESM2_emb2dis")
_PRECISION_STRIDE = 20
"""The graphs in floating point are several times as slow."""


def measure_sets(name: str, sets: Sequence[str]) -> dict[str, Any]:
    """Only the scores on those of `sets` that are tests of the model."""
    predictions = Predictions(zoo.load(name, device="cpu"))
    own_tests = tests_of(name)
    return {test: _score(predictions, test)[2] for test in sets if test in own_tests}


def tests_of(name: str) -> list[str]:
    manifest = find(name)[1]
    return [test for test in usable_tests([manifest]) if test in manifest.kept_from]


def _score(
    predictions: Predictions, test: str
) -> tuple[list[Chain], list[zoo.Prediction], dict[str, Any]]:
    print(f"{predictions.model.name} on {test}", file=sys.stderr)
    tasks = predictions.model.manifests[0].architecture.tasks.values()
    chains = [chain for chain in chains_of(test) if any(task.is_in(chain) for task in tasks)]
    own = predictions.of_chains(chains)
    return chains, own, score_tasks(chains, own)


def measure(name: str) -> dict[str, Any]:
    """On the whole of each set that the model's training was kept from."""
    model, manifest = zoo.load(name, device="cpu"), find(name)[1]
    predictions = Predictions(model)
    results: dict[str, Any] = {"fingerprint": model.fingerprint, "sets": {}}
    for set_name in tests_of(name):
        chains, own, results["sets"][set_name] = _score(predictions, set_name)
        if set_name == "tmbed":
            results["tmbed_itself"] = _tmbed_itself(chains)
        if set_name == "caid3_pdb":
            results["caid3_entrants"] = {key: _caid_entrant(key, chains) for key in _CAID_ENTRANTS}
        if set_name == "cb513_profiles" and manifest.members:
            results["ensemble"] = ensembles.measure(name, chains, own)

    if "topology" in model.tasks:
        results["false_alarms"] = false_alarms.measure(predictions)
        results["e_coli"] = plausibility.measure(predictions)
    if manifest.architecture.backbone:
        results["precision"] = precision.measure(
            name, chains_of("structure_fifth")[::_PRECISION_STRIDE]
        )
    if manifest.architecture.decoder == "beam":
        results["true_labels_fed_back"] = fed_back_q8(name, chains_of("cb513_profiles"))
    # One member's validation chains trained the others.
    if manifest.kept_from["structure_fifth"] == "none" and not manifest.members:
        results |= _on_validation_chains(model, manifest.training["seed"])
    return results


def _on_validation_chains(model: zoo.Model, seed: int) -> dict[str, Any]:
    """For Busia & Jaitly's networks."""
    validation = public_split([SS8], seed, holds_out_every_test=False)[0].validation
    correct = _correct(model, validation)
    results = {"validation_q8": pooled(correct)}
    if model.manifests[0].architecture.decoder == "beam":
        pairs = zip(correct, _correct(zoo.load("cnn", device="cpu"), validation), strict=True)
        results["gain_over_cnn"] = pooled([(own - other, n) for (own, n), (other, _) in pairs])
    return results


def _correct(model: zoo.Model, chains: Sequence[Chain]) -> list[Ratio]:
    pairs = zip(chains, model.predict_many(chain.protein for chain in chains), strict=True)
    return [correct_residues(SS8.truth(chain), p.labels["ss8"]) for chain, p in pairs]


def _caid_entrant(name: str, chains: Sequence[Chain]) -> dict[str, Any]:
    """On the chains that it gave a score for."""
    theirs = disorder.entrant(name)
    covered = [c for c in chains if len(theirs.get(c.protein.id, ())) == len(c)]
    scores = [theirs[chain.protein.id] for chain in covered]
    return {"chains": len(covered), **ranking_scores(DISORDER.true_columns(covered), scores)}


def _tmbed_itself(chains: Sequence[Chain]) -> dict[str, Any]:
    theirs = {chain.protein.id: chain for chain in tmbed.scored_fold("cv_00.pred")}
    pairs = [(chain, theirs[chain.protein.id]) for chain in chains]
    return {
        task.name: task.score_labels([(task.truth(true), task.truth(own)) for true, own in pairs])
        for task in (TOPOLOGY, SIGNAL_PEPTIDE)
    }


def fed_back_q8(model: str, chains: Sequence[Chain]) -> Score | None:
    """Q8 when each residue is given the true labels before it. No user can have this."""
    network, margin = conditioned_network(model), find(model)[1].architecture.margin
    ratios = []
    for chain in chains:
        truth = SS8.truth(chain)
        outputs = given_labels(network, encode(chain.protein), SS8.encode(truth)[None], margin)[0]
        ratios.append(correct_residues(truth, SS8.spell(outputs.argmax(axis=1))))
    return pooled(ratios)
