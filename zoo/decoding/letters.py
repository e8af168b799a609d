"""The plain decoder of letters, which the others of that sort refine."""

import numpy as np

from .batch import Arrays, Batch, Declaration, Decoder, Results
from .calibration import calibrate
from .rule import Rule
from .viterbi import Viterbi

FLOOR = np.float32(-30)
"""No label is ever impossible to the network, so a grammar can always be obeyed."""


def letters_of(task: Declaration) -> str:
    """In the order of the network's columns."""
    return "".join(label["letters"] for label in task["labels"])


class LetterDecoder(Decoder):
    """The network gives each letter's log-probability."""

    is_reported = True

    def __init__(self, task: Declaration) -> None:
        super().__init__(task)
        self.letters = self.alphabets[self.name] = letters_of(task)

    def to_scores(self, outputs: np.ndarray) -> np.ndarray:
        return np.maximum(outputs.T, FLOOR, order="C")

    def decode(self, batch: Batch, rule: Rule, results: Results) -> None:
        labels = results.labels[self.name] = self.choose(batch, rule, results.labels)
        scores = self.scores_behind(labels, batch, rule)
        results.probabilities[self.name] = calibrate(scores, labels, rule.temperature, rule.offsets)

    def scores_in(self, batch: Batch, rule: Rule) -> np.ndarray:
        """The scores that the labels are chosen by."""
        return batch.scores[self.name]

    def scores_behind(self, labels: np.ndarray, batch: Batch, rule: Rule) -> np.ndarray:
        """The scores that become the probabilities, once the labels are chosen."""
        return self.scores_in(batch, rule)

    def choose(self, batch: Batch, rule: Rule, earlier: Arrays) -> np.ndarray:
        """The column of each residue. `earlier` has those of the tasks that are decoded first."""
        if batch.path is not None:
            return batch.path
        scores = self.scores_in(batch, rule)
        if rule.bias:
            scores = scores + np.array(rule.bias, np.float32)[:, None]
        return self._best_path(scores, batch, rule, earlier)

    def _best_path(
        self, scores: np.ndarray, batch: Batch, rule: Rule, earlier: Arrays
    ) -> np.ndarray:
        if rule.grammars:
            rows = {letter: row for row, letter in enumerate(self.letters)}
            return Viterbi(rule.grammars[0], rows).decode(rule.weight * scores, batch.lengths)
        if len(self.letters) == 2:  # Several times as fast as argmax.
            return (scores[1] > scores[0]).astype(np.intp)
        return scores.argmax(axis=0)


class HelpingDecoder(LetterDecoder):
    """For a head whose scores only another head's decoder reads."""

    is_reported = False
