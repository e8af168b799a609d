"""One self-contained page. Proteins are data in it, drawn only when chosen, so it scales."""

import base64
import html
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from zoo.core.precision import hundredths, rounded
from zoo.io.escape import plain
from zoo.io.write.summary import column_names, summarise
from zoo.tasks.base import Task
from zoo.tasks.glance import HEADINGS, at_a_glance
from zoo.tasks.letters import Label, LetterTask, of_letters
from zoo.tasks.numbers import AngleTask, NumberTask, of_numbers
from zoo.tasks.prediction import Prediction
from zoo.tasks.structure import CARTOON_TASKS

_ASSETS = Path(__file__).parent.with_name("report")
_SCRIPTS = ("data.js", "figure.js", "save.js", "protein.js", "table.js")
_NO_VALUE = 0xFFFF
"""A number is stored as so many steps of its range, and this one stands for none."""


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text("utf-8")


def _data_line(data: object) -> str:
    # With no `<` in it, users' text cannot end the script element.
    return orjson.dumps(data).decode().replace("<", "\\u003c") + "\n"


def header(tasks: Sequence[Task]) -> str:
    main = [task.name for task in at_a_glance(tasks)]
    described = [*map(_letters, of_letters(tasks)), *map(_numbers, of_numbers(tasks))]
    setup = {
        "tasks": [task | {"isMain": task["name"] in main} for task in described],
        "cartoon": next((name for name in CARTOON_TASKS if name in main), None),
        "columns": _columns(tasks),
    }
    return (
        _asset("page.html")
        + f"<style>\n{_asset('page.css')}</style>\n"
        + '<script id="data" type="application/x-ndjson">\n'
        + _data_line(setup)
    )


def _letters(task: LetterTask) -> dict[str, Any]:
    return {
        "name": task.name,
        "legend": {letter: _entry(task, label) for letter, label in task.legend.items()},
        "isFinding": task.is_rare,
        "finding": task.rare if task.is_two_class_finding else None,
    }


def _entry(task: LetterTask, label: Label) -> dict[str, object]:
    return {"name": label.name, "colour": label.colour, "isBlank": task.is_rare and not label.term}


def _numbers(task: NumberTask) -> dict[str, Any]:
    scale = {"low": task.low, "high": task.high, "isCircular": isinstance(task, AngleTask)}
    return {"name": task.name, "colour": task.colour, **scale}


def _columns(tasks: Sequence[Task]) -> list[dict[str, object]]:
    """Those of the summary. `rank` places the few that are shown at first."""
    # Of a lone task, or a user's own, every column is wanted.
    wanted = [task for task in tasks if len(tasks) == 1 or not task.subject]
    main = [*HEADINGS, *(column.name for task in wanted for column in task.summary)]
    return [
        {
            "name": name,
            "heading": HEADINGS.get(name, name.replace("_", " ")),
            "isMain": name in main,
            "rank": main.index(name) if name in main else len(main),
        }
        for name in column_names(tasks)
    ]


def record(prediction: Prediction) -> str:
    tasks, legends = prediction.own_tasks, {}
    for task in of_letters(tasks):
        own = task.legend_for(prediction.labels[task.name])
        if own is not task.legend:
            legends[task.name] = {letter: _entry(task, label) for letter, label in own.items()}
    return _data_line(
        {
            "row": [plain(x) if isinstance(x, str) else x for x in summarise(prediction)],
            "findings": prediction.findings,
            "sequence": prediction.sequence,
            "labels": {task: prediction.known_labels(task) for task in prediction.labels},
            "legends": legends,
            "percent": {
                task: _packed(hundredths(confidence), "u1")
                for task, confidence in prediction.confidence.items()
            },
            "values": {task.name: _steps(task, prediction) for task in of_numbers(tasks)},
        }
    )


def _steps(task: NumberTask, prediction: Prediction) -> str:
    shares = task.share_of_range(rounded(prediction.known_values(task.name))).clip(0, 1)
    return _packed(np.nan_to_num(np.rint((_NO_VALUE - 1) * shares), nan=_NO_VALUE), "<u2")


def _packed(numbers: np.ndarray, dtype: str) -> str:
    return base64.b64encode(numbers.astype(dtype).tobytes()).decode()


def footer() -> str:
    script = "\n".join(map(_asset, _SCRIPTS))
    return f'</script>\n<script>\n"use strict";\n{script}</script>\n</html>\n'


def notebook_view(prediction: Prediction) -> str:
    page = header(prediction.own_tasks) + record(prediction) + footer()
    return (
        f'<iframe sandbox="allow-scripts allow-downloads" srcdoc="{html.escape(page)}" '
        'style="width: 100%; height: 520px; border: 0; resize: vertical"></iframe>'
    )
