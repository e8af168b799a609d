import numpy as np
import pytest
from sklearn.metrics import matthews_corrcoef, precision_recall_fscore_support

import zoo
from tests.helpers import make_prediction
from zoo.core.chain import Chain
from zoo.evaluation.report import score_tasks
from zoo.tasks.metrics import match_segments


@pytest.mark.parametrize(
    ("truth", "predicted", "expected"),
    [
        ("MMMMMMM.....", "..MMMMMMM...", (1, 1, 1)),
        ("MMMMMMM.....", "...MMMMMMM..", (0, 1, 1)),
        ("MMMMM..MMMMM", "MMMMMMMMMMMM", (1, 2, 1)),
        ("MMMMMMMMMMMM", "MMMMM..MMMMM", (1, 1, 2)),
        ("???????.....", "..MMMMMM....", (0, 0, 0)),
    ],
)
def test_segments_pair_one_to_one_on_five_residues(truth, predicted, expected):
    assert match_segments(truth, predicted, "M+") == expected


def test_signal_peptides_are_scored_by_protein():
    def labels(length):
        return ("S" * length).ljust(30, ".")

    pairs = [(labels(a), labels(b)) for a, b in [(20, 20), (20, 23), (20, 24), (3, 0), (0, 0)]]
    scores = zoo.TASKS["signal_peptide"].score_labels([*pairs, ("???" + "." * 27, labels(9))])
    names = ("protein_accuracy", "cleavage_exact", "cleavage_within_3")
    assert [scores[name].value for name in names] == [80, 25, 50]
    assert (scores["proteins"], scores["protein_majority"]) == (5, 80)


def test_binding_scores_equal_scikit_learns():
    rng = np.random.default_rng(0)
    truth = rng.random(600) < 0.2
    called = truth ^ (rng.random(600) < 0.15)
    texts = [
        ["".join(row) for row in np.where(x, "B", ".").reshape(6, -1)] for x in (truth, called)
    ]
    scores = zoo.TASKS["dna_binding"].score_labels(list(zip(*texts, strict=True)))
    assert scores["mcc"].value == pytest.approx(matthews_corrcoef(truth, called), abs=1e-3)
    expected = precision_recall_fscore_support(truth, called, average="binary")[:3]
    assert scores["classes"]["B"] == pytest.approx(expected, abs=1e-3)
    assert scores["majority"] == pytest.approx(100 * (1 - truth.mean()), abs=0.01)


def test_only_labelled_tasks_are_scored_and_positive_calls_apart():
    prediction = make_prediction({"ss3": "HHHHHH", "dna_binding": "BB...."})
    chain = Chain(zoo.Protein("p", prediction.sequence), {"dna_binding": "B.B..."})
    ((task, scores),) = score_tasks([chain], [prediction]).items()
    assert (task, scores["positive_calibration_error"]) == ("dna_binding", 0.25)
    assert scores["calibration_error"] == pytest.approx(0.75 - 4 / 6, abs=1e-3)
    assert scores["auprc"].value == pytest.approx((1 / 2 + 1 / 3) / 2, abs=1e-3)
