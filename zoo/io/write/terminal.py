"""A view for reading: the findings as a list, and the other labels under the sequence."""

from collections.abc import Iterator, Sequence

import numpy as np

from zoo.core.precision import rounded, thousandths
from zoo.io.escape import plain
from zoo.tasks.base import Task
from zoo.tasks.glance import FEW_TASKS
from zoo.tasks.letters import LetterTask, of_letters
from zoo.tasks.numbers import of_numbers
from zoo.tasks.prediction import Prediction, runs

_LINE = 60


def _with_rows(tasks: Sequence[Task]) -> list[Task]:
    if len(tasks) <= FEW_TASKS:
        return list(tasks)
    return [task for task in tasks if task.marks_regions or not task.is_rare]


def header(tasks: Sequence[Task]) -> str:
    tasks = _with_rows(tasks)
    lines = [
        f"# {task.name}: "
        + ", ".join(f"{own.letters} {own.name}" for own in task.labels if own.letters != ".")
        for task in of_letters(tasks)
    ]
    lines += [f"# {t.name}: in tenths, from {t.low:g} to {t.high:g}" for t in of_numbers(tasks)]
    lines.append("# Under the labels: their probability in tenths, 9 for 0.9 or more.")
    return "\n".join(lines) + "\n"


def record(prediction: Prediction, colour: bool = False) -> str:
    sequence, tasks = prediction.sequence, prediction.own_tasks
    source = "with profile" if prediction.used_profile else "no profile"
    made_by = f"{prediction.model}, {source}, zoo {prediction.version}"
    lines = ["", plain(f">{prediction.id} ({len(sequence)} residues, {made_by})")]
    if any(task.is_rare for task in tasks):
        lines += [*(f"  * {phrase}" for phrase in prediction.findings or ["no findings"]), ""]
    shown = _with_rows(tasks)
    width = max([len(str(len(sequence))), *(len(task.name) for task in shown)])
    for start in range(0, len(sequence), _LINE):
        part = slice(start, start + _LINE)
        lines += [""] * (start > 0) + [f"{start + 1:>{width}} {sequence[part]}"]
        rows = _rows(prediction, shown, part, len(tasks) <= FEW_TASKS, colour)
        lines += [f"{name:>{width}} {text}".rstrip() for name, text in rows]
    return "\n".join(lines) + "\n"


def _rows(
    prediction: Prediction, tasks: Sequence[Task], part: slice, are_few: bool, colour: bool
) -> Iterator[tuple[str, str]]:
    for task in of_letters(tasks):
        labels = prediction.labels[task.name][part].replace(".", " ")
        if labels.isspace():
            continue
        yield task.name, _coloured(labels.rstrip(), task) if colour else labels
        if are_few or not task.is_rare:
            digits = _tenths(prediction.confidence[task.name][part])
            yield "", "".join(" " if k == " " else n for k, n in zip(labels, digits, strict=True))
    for number in of_numbers(tasks):
        values = rounded(prediction.values[number.name][part])
        yield number.name, _tenths(number.share_of_range(values))


def _tenths(shares: np.ndarray) -> str:
    return (ord("0") + (thousandths(shares) // 100).clip(0, 9)).astype(np.uint8).tobytes().decode()


def _coloured(labels: str, task: LetterTask) -> str:
    from rich.color import ColorSystem
    from rich.style import Style

    return "".join(
        Style.parse(task.legend[label].colour if label != " " else "none").render(
            labels[start - 1 : end], color_system=ColorSystem.EIGHT_BIT
        )
        for label, start, end in runs(labels)
    )
