import numpy as np
import pytest

from zoo.tasks.metrics import calibration_error, correct_residues, pooled, segment_overlap


def test_unlabelled_residues_do_not_count():
    assert correct_residues("?HHE?", "HHEEC") == (2, 3)
    assert segment_overlap("?HH?", "HHHH") == (2, 2)


@pytest.mark.parametrize(
    ("predicted", "sov"),
    [  # The worked examples of Zemla et al. 1999, Table I.
        ("CHCHCHCHCHCC", 12.5),
        ("CCCHHHHHCCCC", 63.2),
        ("CHHHCHHHCHHC", 40.6),
        ("CHHCCHHHHHCC", 52.3),
        ("CCCHHHHHHCCC", 80.6),
    ],
)
def test_sov(predicted, sov):
    assert pooled([segment_overlap("CHHHHHHHHHHC", predicted)]).value == pytest.approx(
        sov, abs=0.06
    )


def test_the_interval_is_over_chains_not_residues():
    score = pooled([(1000, 1000)] * 50 + [(0, 1000)] * 50)
    assert score == pytest.approx((50, 40.2, 59.8), abs=1)


def test_calibration_error():
    confidence = np.array([0.95] * 10 + [0.5] * 10)
    correct = np.array([True] * 7 + [False] * 3 + [True, False] * 5)
    assert calibration_error(confidence, correct) == pytest.approx(0.125)
