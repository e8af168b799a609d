"""A Jalview annotations file: helix and strand icons, and a bar chart for each task."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from zoo.io.escape import plain
from zoo.io.write.legend import legend
from zoo.prediction import Prediction
from zoo.tasks import Task


def header(tasks: Sequence[Task]) -> str:
    return "JALVIEW_ANNOTATION\n"


def record(prediction: Prediction) -> str:
    source = f"Predicted by zoo {'with' if prediction.used_profile else 'without'} a profile"
    lines = [f"SEQUENCE_REF\t{plain(prediction.id)}"]
    if "ss3" in prediction.labels:
        # In a NO_GRAPH row Jalview takes any other letter for an RNA helix.
        icons = "|".join(label if label in "HE" else "" for label in prediction.known_labels("ss3"))
        lines.append(f"NO_GRAPH\tstructure\t{source}\t{icons}|")
    for name, confidence in prediction.confidence.items():
        task = prediction.tasks[name]
        hundredths = np.rint(confidence.astype(np.float64) * 100).astype(int)
        bars = _bars(task)[task.encode(prediction.known_labels(name)), hundredths].tolist()
        lines.append(f"BAR_GRAPH\t{name}\t{source}; height is confidence\t{'|'.join(bars)}|")
    return "\n".join(lines) + "\n"


@cache
def _bars(task: Task) -> np.ndarray:
    """The text of each label and height. The last row is for residues without a label."""
    colours = {letter: legend(task)[letter].colour[1:] for letter in task.letters}
    rows = [[f"{n / 100:.2f},{k},[{hue}]" for n in range(101)] for k, hue in colours.items()]
    return np.array([*rows, [""] * 101], object)
