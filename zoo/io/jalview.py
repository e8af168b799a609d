"""A Jalview annotations file: helix and strand icons, and a bar chart for each task."""

from collections.abc import Sequence

from zoo.io.escape import plain
from zoo.io.legend import LEGEND
from zoo.prediction import Prediction


def header(tasks: Sequence[str]) -> str:
    return "JALVIEW_ANNOTATION\n"


def record(prediction: Prediction) -> str:
    source = f"Predicted by zoo {'with' if prediction.used_profile else 'without'} a profile"
    lines = [f"SEQUENCE_REF\t{plain(prediction.id)}"]
    if "ss3" in prediction.labels:
        # In a NO_GRAPH row Jalview takes any other letter for an RNA helix.
        icons = "|".join(label if label in "HE" else "" for label in prediction.known_labels("ss3"))
        lines.append(f"NO_GRAPH\tstructure\t{source}\t{icons}|")
    for task, confidence in prediction.confidence.items():
        legend = LEGEND[task]
        bars = "|".join(
            f"{value:.2f},{label},[{legend[label].colour[1:]}]" if label in legend else ""
            for label, value in zip(prediction.known_labels(task), confidence.tolist(), strict=True)
        )
        lines.append(f"BAR_GRAPH\t{task}\t{source}; height is confidence\t{bars}|")
    return "\n".join(lines) + "\n"
