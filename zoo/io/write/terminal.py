"""A view for reading: the labels under the sequence, in blocks."""

from collections.abc import Sequence

import numpy as np

from zoo.io.escape import plain
from zoo.io.write.legend import legend
from zoo.prediction import Prediction, runs
from zoo.tasks import Task

_LINE = 60


def header(tasks: Sequence[Task]) -> str:
    lines = []
    for task in tasks:
        letters: dict[str, str] = {}
        for letter, entry in legend(task).items():
            letters[entry.name] = letters.get(entry.name, "") + letter
        lines.append(
            f"# {task.name}: " + ", ".join(f"{key} {name}" for name, key in letters.items())
        )
    return (
        "\n".join(lines) + "\n# Under the labels: their probability in tenths, 9 for 0.9 or more.\n"
    )


def record(prediction: Prediction, colour: bool = False) -> str:
    sequence = prediction.sequence
    source = "with profile" if prediction.used_profile else "no profile"
    title = f">{prediction.id} ({len(sequence)} residues, {prediction.model}, {source})"
    lines = ["", plain(title)]
    width = max(len(str(len(sequence))), *map(len, prediction.labels))
    tenths = {
        task: (ord("0") + (confidence * 10).clip(0, 9).astype(np.uint8)).tobytes().decode()
        for task, confidence in prediction.confidence.items()
    }
    for start in range(0, len(sequence), _LINE):
        part = slice(start, start + _LINE)
        lines += [""] * (start > 0) + [f"{start + 1:>{width}} {sequence[part]}"]
        for task, labels in prediction.labels.items():
            shown = _coloured(labels[part], prediction.tasks[task]) if colour else labels[part]
            lines += [f"{task:>{width}} {shown}", " " * (width + 1) + tenths[task][part]]
    return "\n".join(lines) + "\n"


def _coloured(labels: str, task: Task) -> str:
    from rich.color import ColorSystem
    from rich.style import Style

    return "".join(
        Style.parse(legend(task)[label].colour).render(
            labels[start - 1 : end], color_system=ColorSystem.EIGHT_BIT
        )
        for label, start, end in runs(labels)
    )
