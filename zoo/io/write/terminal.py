"""A view for reading: the labels under the sequence, in blocks."""

from collections.abc import Sequence

import numpy as np

from zoo.io.escape import plain
from zoo.tasks.base import Task
from zoo.tasks.letters import LetterTask, of_letters
from zoo.tasks.numbers import of_numbers
from zoo.tasks.prediction import Prediction, runs

_LINE = 60


def header(tasks: Sequence[Task]) -> str:
    lines = [
        f"# {task.name}: " + ", ".join(f"{label.letters} {label.name}" for label in task.labels)
        for task in of_letters(tasks)
    ]
    lines += [f"# {t.name}: in tenths, from {t.low:g} to {t.high:g}" for t in of_numbers(tasks)]
    return (
        "\n".join(lines) + "\n# Under the labels: their probability in tenths, 9 for 0.9 or more.\n"
    )


def record(prediction: Prediction, colour: bool = False) -> str:
    sequence = prediction.sequence
    source = "with profile" if prediction.used_profile else "no profile"
    title = f">{prediction.id} ({len(sequence)} residues, {prediction.model}, {source})"
    lines = ["", plain(title)]
    width = max(len(str(len(sequence))), *map(len, [*prediction.labels, *prediction.values]))
    tenths = {task: _tenths(confidence) for task, confidence in prediction.confidence.items()}
    numbers = {
        t: _tenths(prediction.tasks[t].share_of_range(x)) for t, x in prediction.values.items()
    }
    for start in range(0, len(sequence), _LINE):
        part = slice(start, start + _LINE)
        lines += [""] * (start > 0) + [f"{start + 1:>{width}} {sequence[part]}"]
        for task, labels in prediction.labels.items():
            shown = _coloured(labels[part], prediction.tasks[task]) if colour else labels[part]
            lines += [f"{task:>{width}} {shown}", " " * (width + 1) + tenths[task][part]]
        lines += [f"{task:>{width}} {digits[part]}" for task, digits in numbers.items()]
    return "\n".join(lines) + "\n"


def _tenths(shares: np.ndarray) -> str:
    return (ord("0") + (shares * 10).clip(0, 9).astype(np.uint8)).tobytes().decode()


def _coloured(labels: str, task: LetterTask) -> str:
    from rich.color import ColorSystem
    from rich.style import Style

    return "".join(
        Style.parse(task.legend[label].colour).render(
            labels[start - 1 : end], color_system=ColorSystem.EIGHT_BIT
        )
        for label, start, end in runs(labels)
    )
