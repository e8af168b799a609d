"""Header, sequence and the labels of one task."""

from zoo.io.escape import plain
from zoo.tasks.prediction import Prediction


def title(prediction: Prediction) -> str:
    return plain(f">{prediction.id} {prediction.description}").rstrip()


def record(prediction: Prediction) -> str:
    (labels,) = prediction.labels.values()
    return f"{title(prediction)}\n{prediction.sequence}\n{labels}\n"
