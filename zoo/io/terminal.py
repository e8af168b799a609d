"""A view for reading: the labels under the sequence, in blocks."""

from collections.abc import Sequence

from zoo.io.escape import plain
from zoo.io.legend import LEGEND
from zoo.prediction import Prediction, runs

_LINE = 60


def header(tasks: Sequence[str]) -> str:
    lines = []
    for task in tasks:
        letters: dict[str, str] = {}
        for letter, entry in LEGEND[task].items():
            letters[entry.name] = letters.get(entry.name, "") + letter
        lines.append(f"# {task}: " + ", ".join(f"{key} {name}" for name, key in letters.items()))
    return (
        "\n".join(lines) + "\n# Under the labels: their probability in tenths, 9 for 0.9 or more.\n"
    )


def record(prediction: Prediction, colour: bool = False) -> str:
    sequence = prediction.sequence
    source = "with profile" if prediction.used_profile else "no profile"
    title = f">{prediction.id} ({len(sequence)} residues, {prediction.model}, {source})"
    lines = ["", plain(title)]
    width = max(len(str(len(sequence))), *map(len, prediction.labels))
    for start in range(0, len(sequence), _LINE):
        part = slice(start, start + _LINE)
        lines += [""] * (start > 0) + [f"{start + 1:>{width}} {sequence[part]}"]
        for task, labels in prediction.labels.items():
            tenths = (prediction.confidence[task][part] * 10).clip(0, 9).astype(int)
            shown = _coloured(labels[part], task) if colour else labels[part]
            lines += [
                f"{task:>{width}} {shown}",
                " " * (width + 1) + "".join(map(str, tenths.tolist())),
            ]
    return "\n".join(lines) + "\n"


def _coloured(labels: str, task: str) -> str:
    from rich.color import ColorSystem
    from rich.style import Style

    return "".join(
        Style.parse(LEGEND[task][label].colour).render(
            labels[start - 1 : end], color_system=ColorSystem.EIGHT_BIT
        )
        for label, start, end in runs(labels)
    )
