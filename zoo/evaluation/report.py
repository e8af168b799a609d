"""The scores of a set of predictions, for each task that the chains have labels for."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from zoo.data.chain import Chain
from zoo.evaluation.metrics import (
    Ratio,
    bootstrap,
    calibration_error,
    confusion,
    correct_in_any_register,
    correct_residues,
    matthews,
    pooled,
    segment_overlap,
)
from zoo.evaluation.segments import match_segments
from zoo.features import NO_LABEL
from zoo.prediction import Prediction, signal_length
from zoo.tasks import TASKS, UNLABELLED, Task

Scores = dict[str, Any]
Pairs = Sequence[tuple[str, str]]
"""The true and the predicted labels of each chain."""


def score_tasks(chains: Sequence[Chain], predictions: Sequence[Prediction]) -> dict[str, Scores]:
    report = {}
    for name in predictions[0].labels:
        own = [(c, p) for c, p in zip(chains, predictions, strict=True) if c.has(name)]
        if own:
            task = predictions[0].tasks[name]
            pairs = [(chain.truth(name), prediction.labels[name]) for chain, prediction in own]
            confidence = np.concatenate([prediction.confidence[name] for _, prediction in own])
            report[name] = score_labels(task, pairs) | _calibration(task, pairs, confidence)
            if "mcc" in report[name]:
                first = [prediction.probabilities[name][:, 0] for _, prediction in own]
                report[name]["auprc"] = _auprc(task, pairs, first)
    return report


def score_labels(task: Task, pairs: Pairs) -> Scores:
    """The scores that need no probabilities."""
    truth, predicted = _joined(task, pairs)
    truth, predicted, letters = (
        truth[truth != NO_LABEL],
        predicted[truth != NO_LABEL],
        task.letters,
    )
    true, called, hits = (
        np.bincount(x, minlength=len(letters))
        for x in (truth, predicted, truth[truth == predicted])
    )
    rates = hits / np.maximum([called, true, (called + true) / 2], 1)
    return {
        "chains": len(pairs),
        "residues": len(truth),
        "accuracy": pooled([correct_residues(*pair) for pair in pairs]),
        "majority": round(100 * float(true.max() / true.sum()), 2),
        # Precision, recall and F1.
        "classes": dict(zip(letters, rates.T.round(3).tolist(), strict=True)),
    } | _special(task, pairs)


def _special(task: Task, pairs: Pairs) -> Scores:
    if task.name in _SPECIAL:
        return _SPECIAL[task.name](pairs)
    is_a_finding = task.rare or task.name not in TASKS
    return _two_classes(task, pairs) if len(task.letters) == 2 and is_a_finding else {}


def _joined(task: Task, pairs: Pairs) -> list[np.ndarray]:
    return [task.encode("".join(side)) for side in zip(*pairs, strict=True)]


def _calibration(task: Task, pairs: Pairs, confidence: np.ndarray) -> Scores:
    truth, predicted = _joined(task, pairs)
    known = truth != NO_LABEL
    parts = {"calibration_error": known}
    parts["positive_calibration_error"] = known & (predicted < len(task.rare))
    return {
        name: round(calibration_error(confidence[part], (truth == predicted)[part]), 3)
        for name, part in parts.items()
        if part.any()
    }


def _structure(pairs: Pairs) -> Scores:
    return {"sov": pooled([segment_overlap(*pair) for pair in pairs])}


def _segments(name: str, pairs: Pairs, pattern: str) -> Scores:
    matches = [match_segments(*pair, pattern) for pair in pairs]
    return {
        f"{name}_recall": pooled([(m.found, m.true) for m in matches]),
        f"{name}_precision": pooled([(m.found, m.predicted) for m in matches]),
    }


def _topology(pairs: Pairs) -> Scores:
    """As in Qi et al., segments are scored within membrane proteins; false alarms come apart."""
    helical, barrels = ([pair for pair in pairs if letter in pair[0]] for letter in "MB")
    others = [labels for truth, labels in pairs if not re.search("[MB]", truth)]
    return {
        **_segments("segment", helical + barrels, "M+|B+"),
        **_segments("helix", helical, "M+"),
        **_segments("strand", barrels, "B+"),
        "barrels": len(barrels),
        "barrels_found": sum("B" in labels for _, labels in barrels),
        "false_barrels": sum("B" in labels and "B" not in truth for truth, labels in pairs),
        "false_membrane_proteins": pooled([(bool(re.search("[MB]", x)), 1) for x in others]),
        "right_side": pooled([_right_side(*pair) for pair in helical + barrels]),
    }


def _right_side(truth: str, labels: str) -> Ratio:
    loops = [a == b for a, b in zip(truth, labels, strict=True) if a in "IO" and b in "IO"]
    return sum(loops), len(loops)


def _signal_peptide(pairs: Pairs) -> Scores:
    lengths = [tuple(map(signal_length, pair)) for pair in pairs if pair[0][0] != UNLABELLED]
    with_signal = [(true, called) for true, called in lengths if true]
    share = len(with_signal) / len(lengths)
    return {
        "proteins": len(lengths),
        "protein_accuracy": pooled([(bool(true) == bool(called), 1) for true, called in lengths]),
        "protein_majority": round(100 * max(share, 1 - share), 2),
        "protein_recall": pooled([(called > 0, 1) for _, called in with_signal]),
        "protein_precision": pooled([(true > 0, 1) for true, called in lengths if called]),
        "cleavage_exact": pooled([(true == called, 1) for true, called in with_signal]),
        "cleavage_within_3": pooled([(c > 0 and abs(t - c) <= 3, 1) for t, c in with_signal]),
    }


def _coiled_coil(pairs: Pairs) -> Scores:
    return _segments("segment", pairs, "[a-g]+") | {
        "any_register_accuracy": pooled([correct_in_any_register(*pair) for pair in pairs])
    }


def _two_classes(task: Task, pairs: Pairs) -> Scores:
    by_chain = (_joined(task, [pair]) for pair in pairs)
    counts = np.array(
        [confusion(t[t != NO_LABEL] == 0, p[t != NO_LABEL] == 0) for t, p in by_chain]
    )
    return {"mcc": bootstrap(lambda draws: matthews(draws @ counts), len(pairs), digits=3)}


def _auprc(task: Task, pairs: Pairs, probabilities: Sequence[np.ndarray]) -> Any:
    from sklearn.metrics import average_precision_score

    truth, scores = _joined(task, pairs)[0], np.concatenate(probabilities)
    lengths = [len(row) for row in probabilities]

    def area(draws: np.ndarray) -> float:
        weights = draws.repeat(lengths) * (truth != NO_LABEL)
        return average_precision_score(truth == 0, scores, sample_weight=weights)

    return bootstrap(area, len(pairs), digits=3, resamples=200)


_SPECIAL: dict[str, Callable[[Pairs], Scores]] = {
    "ss8": _structure,
    "ss3": _structure,
    "topology": _topology,
    "signal_peptide": _signal_peptide,
    "coiled_coil": _coiled_coil,
}
