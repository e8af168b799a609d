"""How well membrane segments, sides and signal peptides are found."""

import re
from collections.abc import Sequence

import numpy as np

from zoo.core.chain import UNLABELLED
from zoo.tasks.base import Scores
from zoo.tasks.metrics import Pairs, Ratio, match_segments, pooled, segment_scores

_TAIL = 30
"""A tail anchor ends within so many residues of the C-terminus."""
_F1_WEIGHTS = {
    "helices of membrane proteins": 6,
    "membrane proteins": 2,
    "strands": 1,
    "signal peptides": 3,
    "cleavage sites": 1,
}


def signal_length(labels: str) -> int:
    return len(labels) - len(labels.lstrip("S"))


def membrane_kind(topology: str) -> str:
    """How a protein sits in a membrane by its helices, or nothing if it has none."""
    helices = re.findall("M+", topology)
    if len(helices) != 1:
        return "several helices" if helices else ""
    if signal_length(topology):
        return "one helix after a signal peptide"
    return "tail anchor" if "M" in topology[-_TAIL:] else "one helix"


def topology_scores(pairs: Pairs) -> Scores:
    """As in Qi et al., segments are scored within membrane proteins; false alarms come apart."""
    helical, barrels = ([pair for pair in pairs if letter in pair[0]] for letter in "MB")
    others = [labels for truth, labels in pairs if not re.search("[MB]", truth)]
    return {
        **segment_scores("segment", helical + barrels, "M+|B+"),
        **segment_scores("helix", helical, "M+"),
        **segment_scores("strand", barrels, "B+"),
        "barrels": len(barrels),
        "barrels_found": sum("B" in labels for _, labels in barrels),
        "false_barrels": sum("B" in labels and "B" not in truth for truth, labels in pairs),
        "false_membrane_proteins": pooled([(bool(re.search("[MB]", x)), 1) for x in others]),
        "right_side": pooled([_right_side(*pair) for pair in helical + barrels]),
    }


def _right_side(truth: str, labels: str) -> Ratio:
    loops = [a == b for a, b in zip(truth, labels, strict=True) if a in "IO" and b in "IO"]
    return sum(loops), len(loops)


def signal_scores(pairs: Pairs) -> Scores:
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


def mean_f1(truths: Sequence[tuple[str, str]], predicted: Sequence[str]) -> float:
    """One score over proteins of every kind, from their true topologies and signal peptides."""
    counts = {name: np.zeros(3) for name in _F1_WEIGHTS}  # Found, true and predicted.
    for (topology, signal), labels in zip(truths, predicted, strict=True):
        helices = match_segments(topology, labels, "M+")
        counts["helices of membrane proteins"] += helices if helices.true else 0
        counts["membrane proteins"] += np.sign(helices)
        counts["strands"] += match_segments(topology, labels, "B+")
        if signal[0] != UNLABELLED:
            true, called = signal_length(signal), signal_length(labels)
            counts["signal peptides"] += np.sign([min(true, called), true, called])
            counts["cleavage sites"] += np.sign([true * (true == called), true, called])
    f1 = [2 * found / max(true + called, 1) for found, true, called in counts.values()]
    return float(np.average(f1, weights=list(_F1_WEIGHTS.values())))
