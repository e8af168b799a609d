"""The kind of task that gives each residue one of a few letters."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from zoo.core.chain import UNLABELLED, Chain
from zoo.core.features import NO_LABEL
from zoo.decoding.batch import spell
from zoo.decoding.rule import Rule
from zoo.tasks import metrics
from zoo.tasks.base import Scores, Task
from zoo.tasks.findings import Span, list_spans, spans_of
from zoo.tasks.metrics import Pairs

if TYPE_CHECKING:
    from zoo.tasks.prediction import Prediction
    from zoo.tasks.rule_search import RuleSearch

GREY = "#a9b0b8"


class Label(Struct, frozen=True):
    """What some letters are called and how they are drawn, in every output."""

    letters: str
    name: str
    colour: str = GREY
    term: str | None = None
    """The Sequence Ontology feature type. Labels without one are background."""


class LetterTask(Task, frozen=True, kw_only=True, tag="letters"):
    """The network gives each letter's log-probability."""

    labels: tuple[Label, ...]
    """In the column order of probabilities."""
    rare: str = ""
    """The letters that mark a finding, where most residues have none. They come first."""
    features: str = ""
    """A regular expression for the segments that are counted and reported as a whole."""
    synonyms: tuple[str, str] = ("", "")
    """Symbols in users' files of labels, and the letter that each stands for."""
    has_last_columns: bool = False
    """Whether its columns follow the others of a table, which so keep their places."""

    activation: ClassVar[str] = "log_softmax"

    @cached_property
    def letters(self) -> str:
        return "".join(label.letters for label in self.labels)

    @cached_property
    def legend(self) -> dict[str, Label]:
        return {letter: label for label in self.labels for letter in label.letters}

    def legend_for(self, labels: str) -> dict[str, Label]:
        """The legend for the protein with these labels."""
        return self.legend

    @property
    def width(self) -> int:
        return len(self.letters)

    @property
    def is_rare(self) -> bool:
        return bool(self.rare)

    @property
    def is_two_class_finding(self) -> bool:
        return self.is_rare and self.width == 2

    def describe(self, prediction: "Prediction") -> list[str]:
        if not self.rare:
            return []
        spans = spans_of(self.rare, prediction.known_labels(self.name))
        return [self._phrase(spans)] if spans else []

    def _phrase(self, spans: Sequence[Span]) -> str:
        # A user's own labels have no names.
        return f"{self.labels[0].name if self.subject else self.name} {list_spans(spans)}"

    @cached_property
    def _columns(self) -> np.ndarray:
        table = np.full(256, NO_LABEL, np.int32)
        table[list(self.letters.encode())] = np.arange(self.width)
        return table

    def encode(self, labels: str) -> np.ndarray:
        """The column of each letter, or -1 for an unlabelled residue."""
        return self._columns[np.frombuffer(labels.encode(), np.uint8)]

    def spell(self, columns: np.ndarray) -> str:
        """The letter of each column."""
        return spell(columns, self.letters)

    def spell_each(self, columns: np.ndarray, lengths: ArrayLike) -> list[str]:
        """The letters of proteins that lie end to end."""
        return [self.spell(part) for part in np.split(columns, np.cumsum(lengths)[:-1])]

    def truth(self, chain: Chain) -> str:
        return str(chain.labels.get(self.name, UNLABELLED * len(chain)))

    def true_columns(self, chains: Sequence[Chain]) -> np.ndarray:
        return self.encode("".join(map(self.truth, chains)))

    def is_in(self, chain: Chain) -> bool:
        return bool(self.truth(chain).strip(UNLABELLED))

    def findings_in(self, chain: Chain) -> str:
        truth = self.truth(chain)
        return self.rare if any(letter in truth for letter in self.rare) else ""

    def targets(self, chain: Chain) -> np.ndarray:
        return self._one_hot(self.truth(chain))

    def _one_hot(self, labels: str) -> np.ndarray:
        rows = np.eye(self.width + 1, self.width, dtype=np.float32)
        rows[NO_LABEL] = np.nan
        return rows[self.encode(labels)]

    def lesson(self, outputs: np.ndarray, prediction: "Prediction") -> np.ndarray:
        return np.exp(outputs)

    def loss(self, ops: Any, targets: Any, outputs: Any) -> Any:
        return -ops.sum(targets * outputs, axis=-1)

    def best_constant(self, targets: np.ndarray) -> np.ndarray:
        counts = targets.sum(axis=0, dtype=float) + 0.5  # So that no letter is impossible.
        return np.log(counts / counts.sum())

    def validation_score(self, targets: np.ndarray, outputs: np.ndarray) -> float:
        if self.rare:  # Never calling a rare label is hard to beat for accuracy.
            return 100 * float(np.exp(-self.loss(np, targets, outputs).mean()))
        return 100 * float(np.mean(targets.argmax(axis=1) == outputs.argmax(axis=1)))

    def fit_rule(self, search: "RuleSearch") -> Rule:
        # A beam search has already chosen the labels.
        rule = self._best_rule(search) if search.batch.path is None else Rule()
        labels = search.choose(rule)
        scores = search.decoder.scores_behind(labels, search.batch, rule)
        truth = self._truth_to_calibrate(search, labels)
        temperature, offsets = search.calibration(scores, labels, truth)
        return replace(rule, temperature=temperature, offsets=offsets)

    def _best_rule(self, search: "RuleSearch") -> Rule:
        return search.threshold_or_viterbi()

    def _truth_to_calibrate(self, search: "RuleSearch", labels: np.ndarray) -> np.ndarray:
        return search.truth

    def evaluate(self, chains: Sequence[Chain], predictions: Sequence["Prediction"]) -> Scores:
        pairs = [
            (self.truth(c), p.labels[self.name]) for c, p in zip(chains, predictions, strict=True)
        ]
        truth, called = self._joined(pairs)
        confidence = np.concatenate([p.confidence[self.name] for p in predictions])
        scores, known = self.score_labels(pairs), truth != NO_LABEL
        for prefix, part in [("", known), ("positive_", known & (called < len(self.rare)))]:
            if part.any():
                error = metrics.calibration_error(confidence[part], (truth == called)[part])
                scores[f"{prefix}calibration_error"] = round(error, 3)
        if "mcc" in scores:
            first_column = [p.probabilities[self.name][:, 0] for p in predictions]
            scores |= metrics.ranking_scores(truth, first_column)
        return scores

    def score_labels(self, pairs: Pairs) -> Scores:
        """The metrics that need no probabilities."""
        truth, called = self._joined(pairs)
        truth, called = truth[truth != NO_LABEL], called[truth != NO_LABEL]
        true_counts, calls, hits = (
            np.bincount(x, minlength=self.width) for x in (truth, called, truth[truth == called])
        )
        precision_recall_f1 = hits / np.maximum([calls, true_counts, (calls + true_counts) / 2], 1)
        return {
            "chains": len(pairs),
            "residues": len(truth),
            "accuracy": metrics.pooled([metrics.correct_residues(*pair) for pair in pairs]),
            "majority": round(100 * float(true_counts.max() / true_counts.sum()), 2),
            "classes": dict(
                zip(self.letters, precision_recall_f1.T.round(3).tolist(), strict=True)
            ),
        } | self._own_metrics(pairs)

    def _own_metrics(self, pairs: Pairs) -> Scores:
        is_a_finding = self.rare or not self.subject
        if self.width != 2 or not is_a_finding:
            return {}
        finding = self.letters[0]
        scores: Scores = {}
        with_it = [called for truth, called in pairs if finding in truth]
        without = [called for truth, called in pairs if not truth.strip(self.letters[1])]
        if with_it:
            scores["mcc"] = metrics.pooled_matthews([self._joined([pair]) for pair in pairs])
        for name, labels in [("chains_found", with_it), ("false_alarms", without)]:
            if labels:
                scores[name] = metrics.pooled([(finding in own, 1) for own in labels])
        return scores

    def _joined(self, pairs: Pairs) -> list[np.ndarray]:
        """The true and the predicted columns of all chains, end to end."""
        return [self.encode("".join(side)) for side in zip(*pairs, strict=True)]


def of_letters(tasks: Iterable[Task]) -> list[LetterTask]:
    return [task for task in tasks if isinstance(task, LetterTask)]


def two_class_findings(tasks: Iterable[Task]) -> list[LetterTask]:
    return [task for task in of_letters(tasks) if task.is_two_class_finding]
