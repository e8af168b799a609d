"""The secondary structure scores of a set of predictions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from zoo.data.chain import Chain
from zoo.evaluation.metrics import calibration_error, correct_residues, pooled, segment_overlap
from zoo.prediction import Prediction
from zoo.tasks import UNLABELLED, ss3_labels


def score_structure(chains: Sequence[Chain], predictions: Sequence[Prediction]) -> dict[str, Any]:
    ss8 = [(c.labels["ss8"], p.labels["ss8"]) for c, p in zip(chains, predictions, strict=True)]
    ss3 = [(ss3_labels(truth), ss3_labels(predicted)) for truth, predicted in ss8]
    truth, predicted = (np.array(list("".join(side))) for side in zip(*ss8, strict=True))
    known = truth != UNLABELLED
    confidence = np.concatenate([prediction.confidence["ss8"] for prediction in predictions])
    correct = truth == predicted
    return {
        "chains": len(chains),
        "residues": int(known.sum()),
        "q8": pooled([correct_residues(*pair) for pair in ss8]),
        "q3": pooled([correct_residues(*pair) for pair in ss3]),
        "sov8": pooled([segment_overlap(*pair) for pair in ss8]),
        "sov3": pooled([segment_overlap(*pair) for pair in ss3]),
        "calibration_error": round(calibration_error(confidence[known], correct[known]), 3),
    }
