"""Scores of the shipped models, loaded as a user would."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

import zoo
from benchmarks.reference import conditioned_network, given_labels
from zoo.data.chain import Chain
from zoo.data.sets import TEST_SETS
from zoo.data.splits import structure_split
from zoo.evaluation.metrics import Ratio, Score, correct_residues, pooled
from zoo.evaluation.report import score_structure
from zoo.features import encode
from zoo.manifest import WEIGHTS
from zoo.registry import find
from zoo.tasks import SS8


def measure() -> dict[str, Any]:
    sets = {name: read() for name, read in TEST_SETS.items()}
    sets["validation"] = structure_split(find("cnn")[1].training["seed"]).validation
    models: dict[str, dict[str, Any]] = {}
    on_validation = {}
    for name in zoo.list_models():
        model, manifest = zoo.load(name, device="cpu"), find(name)[1]
        scores, labels = {}, {}
        for set_name, chains in sets.items():
            print(f"{name} on {set_name}", file=sys.stderr)
            predictions = list(model.predict_many(chain.protein for chain in chains))
            scores[set_name] = score_structure(chains, predictions)
            labels[set_name] = [prediction.labels["ss8"] for prediction in predictions]
        on_validation[name] = _correct(sets["validation"], labels["validation"])
        models[name] = {
            "weights": manifest.checksums[WEIGHTS],
            "sets": scores,
            "classes": by_class(sets["cb513_profiles"], labels["cb513_profiles"]),
        }
        if manifest.decoder == "beam":
            models[name]["true_labels_fed_back"] = fed_back_q8(name, sets["cb513_profiles"])
    pairs = zip(on_validation["conditioned_cnn"], on_validation["cnn"], strict=True)
    gain = pooled([(ahead - behind, residues) for (ahead, residues), (behind, _) in pairs])
    return {"models": models, "conditioning_gain_on_validation": gain}


def _correct(chains: Sequence[Chain], labels: Sequence[str]) -> list[Ratio]:
    return [correct_residues(c.labels["ss8"], p) for c, p in zip(chains, labels, strict=True)]


def by_class(chains: Sequence[Chain], labels: Sequence[str]) -> dict[str, list[float]]:
    """Precision and recall of each label."""
    truth = list("".join(chain.labels["ss8"] for chain in chains))
    precision, recall, *_ = precision_recall_fscore_support(
        truth, list("".join(labels)), labels=list(SS8.letters), zero_division=0
    )
    return dict(zip(SS8.letters, np.stack([precision, recall], 1).round(3).tolist(), strict=True))


def fed_back_q8(model: str, chains: Sequence[Chain]) -> Score:
    """Q8 when each residue is given the true labels before it. No user can have this."""
    network, margin = conditioned_network(model), find(model)[1].margin
    outputs = (
        given_labels(network, encode(c.protein), SS8.encode(c.labels["ss8"])[None], margin)[0]
        for c in chains
    )
    return pooled(_correct(chains, [SS8.decode(rows.argmax(axis=1)) for rows in outputs]))
