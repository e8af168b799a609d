"""Setting thresholds, Viterbi weights and temperatures on the validation chains."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression

from zoo.data.chain import Chain
from zoo.evaluation.metrics import confusion, matthews, share_correct
from zoo.evaluation.segments import match_segments
from zoo.features import NO_LABEL, Arrays
from zoo.prediction import signal_length
from zoo.runtime.coils import learn_coils
from zoo.runtime.labelling import Batch, Rule, Scored, ruled_tasks
from zoo.runtime.topology import NONE, SIGNAL, STRAND, learn_topology
from zoo.runtime.viterbi import Grammar, learn_grammar
from zoo.tasks import HEADS, SS3, SS3_OF_SS8, UNLABELLED, Task
from zoo.training.draws import LEAST_POOL

_FALSE_CALLS = 0.013
"""The most residues that a rule may call in proteins that have no such feature."""
_TOPOLOGY_WEIGHTS = {
    "helices of membrane proteins": 6,
    "membrane proteins": 2,
    "strands": 1,
    "signal peptides": 3,
    "cleavage sites": 1,
}
_LEAST_GAIN = {"accuracy": 0.001, "mcc": 0.01}
"""What Viterbi decoding must add to be worth its time, where it is optional."""


def true_labels(chains: Sequence[Chain], task: Task) -> np.ndarray:
    return task.encode("".join(chain.truth(task.name) for chain in chains))


def fit_rules(
    training: Sequence[Chain],
    validation: Sequence[Chain],
    scored: Sequence[Scored],
    viterbi: bool,
    tasks: Mapping[str, Task] = HEADS,
) -> dict[str, Rule]:
    """A rule for each head that the validation chains have labels for."""
    rules: dict[str, Rule] = {}
    for task in ruled_tasks(Batch(scored[:1]).scores):
        own = [
            index
            for index, chain in enumerate(validation)
            if chain.has(task) or (task == "topology" and chain.has("signal_peptide"))
        ]
        if not own:
            continue
        chains, batch = [validation[i] for i in own], Batch([scored[i] for i in own], tasks)
        chosen = {"ss3": batch.choose("ss3", rules["ss3"], {})} if task == "ss8" and rules else {}
        texts = [chain.truth(task) for chain in training if chain.has(task)]
        slope = _length_slope(task, chains, batch) if task == "protein_binding" else 0.0
        batch.add_length_prior(task, slope)
        rule = _Search(task, chains, batch, chosen).best_rule(texts, viterbi)
        rule = replace(rule, length_slope=slope)
        labels, truth = batch.choose(task, rule, chosen), true_labels(chains, tasks[task])
        if task == "topology":  # Chains with only a known signal peptide count for that label.
            signal = true_labels(chains, HEADS["signal_peptide"])
            known = (truth == NO_LABEL) & ((signal == 0) | ((signal == 1) & (labels == SIGNAL)))
            truth[known] = np.where(signal[known] == 0, SIGNAL, NONE)
        rules[task] = calibrated(tasks[task], rule, batch.scores[task], labels, truth)
    return rules


def _length_slope(task: str, chains: Sequence[Chain], batch: Batch) -> float:
    """More of a small chain is interface, and no network sees a chain's size."""
    truth = true_labels(chains, batch.tasks[task])
    features = np.stack([np.subtract(*batch.scores[task]), batch.log_length()], axis=1)
    if len(chains) < LEAST_POOL or not {0, 1} <= set(truth):
        return 0.0
    known = truth != NO_LABEL
    trust, slope = LogisticRegression().fit(features[known], truth[known] == 0).coef_[0]
    return round(float(slope / max(trust, 0.25)), 3)


class _Search:
    def __init__(self, task: str, chains: Sequence[Chain], batch: Batch, chosen: Arrays) -> None:
        self.task, self.chains, self.batch, self.chosen = task, chains, batch, chosen
        self.letters, self.rare = batch.tasks[task].letters, batch.tasks[task].rare
        self.truth = true_labels(chains, batch.tasks[task])
        is_negative = [set(chain.truth(task)) == {self.letters[-1]} for chain in chains]
        enough = sum(is_negative) >= LEAST_POOL
        self.in_negatives = np.repeat(is_negative, batch.lengths) & enough

    def best_rule(self, texts: Sequence[str], viterbi: bool) -> Rule:
        if self.batch.path is not None:
            return Rule()
        if self.task == "topology":
            return self._best_topology(learn_topology(texts))
        if self.task == "coiled_coil":
            return self._climb(Rule(grammars=learn_coils(texts)), [self.rare])
        plain = Rule()
        if self.rare:
            plain = max((Rule([bias, 0.0]) for bias in np.arange(-16, 33) / 8), key=self._quality)
        if not viterbi:
            return plain
        if self.task == "ss8" and not self.chosen:
            return max((Rule(ss3_weight=w) for w in (0.0, 0.15, 0.3, 0.6)), key=self._q8_and_q3)
        # Every pair of letters once, so that any labelling stays possible.
        pieces = [a + b for a in self.letters for b in self.letters]
        pieces += [piece for text in texts for piece in text.split(UNLABELLED) if piece]
        # The moves already hold the class frequencies, which the network's scores would repeat.
        counts = np.array([sum(piece.count(k) for piece in pieces) for k in self.letters])
        start = Rule(plain.bias, [learn_grammar(pieces)], weight=4.0)
        smooth = self._climb(
            start, [self.rare] if self.rare else [], -np.log(counts / counts.max())
        )
        gain = self._quality(smooth) - self._quality(plain)
        return smooth if gain > _LEAST_GAIN["mcc" if self.rare else "accuracy"] else plain

    def _q8_and_q3(self, rule: Rule) -> float:
        labels = self.batch.choose("ss8", rule, {})
        q3 = share_correct(true_labels(self.chains, SS3), SS3_OF_SS8[labels])
        return 3 * share_correct(self.truth, labels) + q3

    def _best_topology(self, grammar: Grammar) -> Rule:
        rule = self._climb(Rule(grammars=[grammar]), ["S", "M"])
        # Until strands are favoured enough to make a barrel, a climb has no slope to follow.
        with_strands = [
            np.add(rule.bias, shift * np.eye(len(rule.bias))[STRAND]) for shift in np.arange(11) / 2
        ]
        rule = max((replace(rule, bias=bias.tolist()) for bias in with_strands), key=self._quality)
        if "cleavage" not in self.batch.scores:
            return rule
        rule = max((replace(rule, cut_weight=w) for w in (1.0, 2.0, 4.0, 8.0)), key=self._quality)
        return self._climb(rule, ["S"])

    def _climb(self, start: Rule, groups: Sequence[str], prior: np.ndarray | int = 0) -> Rule:
        """Change the weight, and the bias of each group of letters, for as long as that helps."""

        def rule(point: tuple[float, ...]) -> Rule:
            weight = start.weight * 2 ** point[0]
            bias = np.array(start.bias or [0.0] * len(self.letters)) + prior / weight
            for group, shift in zip(groups, point[1:], strict=True):
                bias[[self.letters.index(letter) for letter in group]] += shift
            return replace(start, bias=bias.round(3).tolist(), weight=round(weight, 3))

        return rule(climb(lambda point: self._quality(rule(point)), 1 + len(groups)))

    def _quality(self, rule: Rule) -> float:
        labels, known = self.batch.choose(self.task, rule, self.chosen), self.truth != NO_LABEL
        if self.task == "topology":
            texts = HEADS["topology"].decode_each(labels, self.batch.lengths)
            return _topology_quality(self.chains, texts)
        if self.rare:  # The rare labels come first.
            truth, called = self.truth < len(self.rare), labels < len(self.rare)
            if self.in_negatives.any():
                excess = called[self.in_negatives].mean() - _FALSE_CALLS
            else:  # A weak head's MCC is flat, and its top may call most of a protein.
                excess = called[known].mean() - 2 * truth[known].mean()
            return matthews(confusion(truth[known], called[known])) - 100 * max(0.0, excess)
        return share_correct(self.truth, labels)


def _topology_quality(chains: Sequence[Chain], predicted: Sequence[str]) -> float:
    """A weighted mean of F1 scores, over proteins of every kind."""
    counts = {name: np.zeros(3) for name in _TOPOLOGY_WEIGHTS}
    for chain, labels in zip(chains, predicted, strict=True):
        helices = match_segments(chain.truth("topology"), labels, "M+")
        counts["helices of membrane proteins"] += helices if helices.true else 0
        counts["membrane proteins"] += np.sign(helices)
        counts["strands"] += match_segments(chain.truth("topology"), labels, "B+")
        if re.match("[S.]", signal := chain.truth("signal_peptide")):
            true, called = signal_length(signal), signal_length(labels)
            counts["signal peptides"] += np.sign([min(true, called), true, called])
            counts["cleavage sites"] += np.sign([true * (true == called), true, called])
    f1 = [2 * found / max(true + called, 1) for found, true, called in counts.values()]
    return float(np.average(f1, weights=list(_TOPOLOGY_WEIGHTS.values())))


def climb(quality: Callable[[tuple[float, ...]], float], dimensions: int) -> tuple[float, ...]:
    """A coordinate search from zero, in ever smaller steps."""
    quality, point = cache(quality), (0.0,) * dimensions
    for step in (1.0, 0.5, 0.25):
        for axis in range(dimensions):
            for move in (step, -step):
                while True:
                    moved = (*point[:axis], point[axis] + move, *point[axis + 1 :])
                    if abs(moved[axis]) > 4 or quality(moved) <= quality(point):
                        break
                    point = moved
    return point


def calibrated(
    task: Task, rule: Rule, scores: np.ndarray, labels: np.ndarray, truth: np.ndarray
) -> Rule:
    """The temperature and offsets under which the true labels are likeliest.

    Rare classes are drawn too often in training, so they get an offset. A grammar knows what
    the network does not, so there the offsets depend on its choice.
    """
    known, classes = truth != NO_LABEL, len(scores)
    scores, labels = scores[:, known].astype(float), labels[known]
    is_true = np.arange(classes)[:, None] == truth[known]
    rows = 0 if not task.rare else classes if classes > 2 else 1
    row_of = np.eye(classes)[labels] if rows > 1 else np.ones((len(labels), rows))

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        offsets = values[1:].reshape(rows, classes)
        fitted = log_softmax(values[0] * scores + offsets.T @ row_of.T, axis=0)
        errors = np.exp(fitted) - is_true
        gradient = np.append((errors * scores).sum(), (errors @ row_of).T + offsets)
        return (-fitted[is_true].sum() + (offsets**2).sum() / 2) / len(labels), gradient / len(
            labels
        )

    bounds = [(0.1, 4)] + [(None, None)] * (rows * classes)
    options = {"maxiter": 60, "gtol": 1e-6}
    best = minimize(loss, np.eye(len(bounds))[0], jac=True, bounds=bounds, options=options).x
    offsets = np.resize(best[1:].round(3), (classes, classes)).tolist() if rows else []
    return replace(rule, temperature=round(float(1 / best[0]), 3), offsets=offsets)
