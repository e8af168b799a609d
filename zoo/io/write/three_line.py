"""Header, sequence and the labels of one task."""

from zoo.io.escape import plain
from zoo.tasks.prediction import Prediction


def record(prediction: Prediction) -> str:
    (labels,) = prediction.labels.values()
    title = plain(f"{prediction.id} {prediction.description}").rstrip()
    return f">{title}\n{prediction.sequence}\n{labels}\n"
