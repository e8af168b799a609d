"""Scores of the shipped models, loaded as a user would."""

import re
import sys
from collections.abc import Sequence
from functools import cache
from typing import Any

import zoo
from benchmarks import ensembles, precision
from benchmarks.reference import conditioned_network, given_labels
from zoo.artifacts.registry import find
from zoo.core.chain import Chain
from zoo.core.features import encode
from zoo.data.catalogue import held_out_sets, public_split
from zoo.data.sets import tmbed
from zoo.data.sets.binding import is_exported
from zoo.data.sets.proteomes import proteome
from zoo.evaluation.fairness import usable_tests
from zoo.evaluation.report import score_tasks
from zoo.tasks import SIGNAL_PEPTIDE, SS8, TOPOLOGY
from zoo.tasks.metrics import Ratio, Score, correct_residues, pooled

_FINDINGS = {
    "membrane_helix": ("topology", "M"),
    "barrel": ("topology", "B"),
    "signal_peptide": ("signal_peptide", "S"),
    "coiled_coil": ("coiled_coil", "[a-g]"),
}
_STRIDES = {
    "structure_fifth": 5,
    "tmbed": 8,
    "membrane_fifth": 4,
    "coil_fifth": 2,
    "e_coli": 15,
    "validation": 2,
}


@cache
def _chains(name: str) -> list[Chain]:
    return held_out_sets()[name].read()


def _sample(name: str, chains: Sequence[Chain], stride: int) -> list[Chain]:
    """Every so many chains. Of TMbed's, all with a membrane segment or signal peptide too."""
    return [
        c for n, c in enumerate(chains) if n % stride == 0 or (name == "tmbed" and is_exported(c))
    ]


def _predict(model: zoo.Model, chains: Sequence[Chain]) -> list[zoo.Prediction]:
    """Some sets repeat chains, which a slow model should not."""
    keys = [c.protein.sequence if c.protein.profile is None else id(c) for c in chains]
    distinct = dict(zip(keys, (chain.protein for chain in chains), strict=True))
    predicted = dict(zip(distinct, model.predict_many(distinct.values()), strict=True))
    return [predicted[key] for key in keys]


def measure(name: str, whole: bool) -> dict[str, Any]:
    """Unless `whole`, a model with a large backbone gets samples of the large sets."""
    model, manifest = zoo.load(name, device="cpu"), find(name)[1]
    strides = {} if whole or not manifest.architecture.is_frozen else _STRIDES
    results: dict[str, Any] = {"fingerprint": model.fingerprint, "strides": strides, "sets": {}}
    for set_name in usable_tests([manifest]):
        print(f"{name} on {set_name}", file=sys.stderr)
        chains = _sample(set_name, _chains(set_name), strides.get(set_name, 1))
        predictions = _predict(model, chains)
        results["sets"][set_name] = score_tasks(chains, predictions)
        if set_name == "tmbed":
            results["tmbed_itself"] = _tmbed_itself(chains)
            results["dna_in_exported_proteins"] = _dna_in_exported(chains, predictions)
        if set_name == "cb513_profiles" and manifest.members:
            results["ensemble"] = ensembles.measure(name, chains, predictions)

    if manifest.architecture.decoder == "beam":
        results["true_labels_fed_back"] = fed_back_q8(name, _chains("cb513_profiles"))
    if manifest.members:  # One member's validation chains trained the others.
        return results
    holds_out_the_fifth = manifest.kept_from["structure_fifth"] != "none"
    validation = public_split([SS8], manifest.training["seed"], holds_out_the_fifth)[0].validation
    if manifest.architecture.backbone:
        results["precision"] = precision.measure(name, validation[:: strides.get("validation", 1)])
    if not manifest.architecture.is_frozen:
        bare = [chain.without_profile() for chain in validation]
        correct = _correct(model, validation if manifest.profile_rules else bare)
        results["validation_q8"] = pooled(correct)
    if manifest.architecture.decoder == "beam":
        pairs = zip(correct, _correct(zoo.load("cnn", device="cpu"), validation), strict=True)
        results["gain_over_cnn"] = pooled([(own - other, n) for (own, n), (other, _) in pairs])
    if "topology" in model.tasks:
        proteins = proteome("e_coli")[:: strides.get("e_coli", 1)]
        shares = proteome_shares(list(model.predict_many(proteins)))
        results["e_coli"] = {"proteins": len(proteins), **shares}
    return results


def _correct(model: zoo.Model, chains: Sequence[Chain]) -> list[Ratio]:
    pairs = zip(chains, model.predict_many(chain.protein for chain in chains), strict=True)
    return [correct_residues(SS8.truth(chain), p.labels["ss8"]) for chain, p in pairs]


def proteome_shares(predictions: Sequence[zoo.Prediction]) -> dict[str, float]:
    """The percentage of proteins with each finding."""
    return {
        name: round(
            100
            * sum(bool(re.search(pattern, p.labels[task])) for p in predictions)
            / len(predictions),
            1,
        )
        for name, (task, pattern) in _FINDINGS.items()
    }


def _dna_in_exported(
    chains: Sequence[Chain], predictions: Sequence[zoo.Prediction]
) -> Score | None:
    pairs = zip(chains, predictions, strict=True)
    return pooled(
        [(p.labels["dna_binding"].count("B"), len(c)) for c, p in pairs if is_exported(c)]
    )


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
