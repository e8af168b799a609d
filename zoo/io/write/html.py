"""One self-contained page. Proteins are data in it, drawn only when chosen, so it scales."""

import base64
import html
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import orjson

from zoo.io.write.summary import column_names, summarise
from zoo.tasks.base import Task
from zoo.tasks.letters import of_letters
from zoo.tasks.numbers import of_numbers
from zoo.tasks.prediction import Prediction
from zoo.tasks.structure import CARTOON_TASKS

_ASSETS = Path(__file__).parent.with_name("report")


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text("utf-8")


def _data_line(data: object) -> str:
    # With no `<` in it, users' text cannot end the script element.
    return orjson.dumps(data).decode().replace("<", "\\u003c") + "\n"


def header(tasks: Sequence[Task]) -> str:
    legends = {
        task.name: {letter: (label.name, label.colour) for letter, label in task.legend.items()}
        for task in of_letters(tasks)
    }
    setup, curves = {"legend": legends, "columns": column_names(tasks)}, ""
    if numbers := of_numbers(tasks):
        setup["scales"] = {task.name: (task.low, task.high, task.colour) for task in numbers}
        curves = f'<script type="module">\n{_asset("curves.js")}</script>\n'
    return (
        _asset("page.html")
        + f"<style>\n{_asset('page.css')}</style>\n{curves}"
        + '<script id="data" type="application/x-ndjson">\n'
        + _data_line(setup)
    )


def record(prediction: Prediction) -> str:
    percent = {
        task: base64.b64encode(np.rint(100 * confidence).astype(np.uint8).tobytes()).decode()
        for task, confidence in prediction.confidence.items()
    }
    values = {
        t: prediction.known_values(t).astype(float).round(3).tolist() for t in prediction.values
    }
    return _data_line(
        {
            "row": summarise(prediction),
            "description": prediction.description,
            "model": prediction.model,
            "sequence": prediction.sequence,
            "labels": {task: prediction.known_labels(task) for task in prediction.labels},
            "percent": percent,
            **({"values": values} if values else {}),
        }
    )


def footer() -> str:
    script = _asset("page.js").replace("CARTOON_TASKS", json.dumps(CARTOON_TASKS))
    return f"</script>\n<script>\n{script}</script>\n</html>\n"


def notebook_view(prediction: Prediction) -> str:
    tasks = [prediction.tasks[name] for name in [*prediction.labels, *prediction.values]]
    page = header(tasks) + record(prediction) + footer()
    return (
        f'<iframe sandbox="allow-scripts" srcdoc="{html.escape(page)}" '
        'style="width: 100%; height: 420px; border: 0; resize: vertical"></iframe>'
    )
