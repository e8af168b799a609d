"""One self-contained page. Proteins are data in it, drawn only when chosen, so it scales."""

import base64
import html
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import orjson

from zoo.io.write.legend import legend
from zoo.io.write.summary import column_names, summarise
from zoo.prediction import Prediction
from zoo.tasks import Task

_ASSETS = Path(__file__).parent.with_name("report")


def _data_line(data: object) -> str:
    # With no `<` in it, users' text cannot end the script element.
    return orjson.dumps(data).decode().replace("<", "\\u003c") + "\n"


def header(tasks: Sequence[Task]) -> str:
    legends = {t.name: {letter: entry[:2] for letter, entry in legend(t).items()} for t in tasks}
    return (
        (_ASSETS / "page.html").read_text("utf-8")
        + f"<style>\n{(_ASSETS / 'page.css').read_text('utf-8')}</style>\n"
        + '<script id="data" type="application/x-ndjson">\n'
        + _data_line({"legend": legends, "columns": column_names(tasks)})
    )


def record(prediction: Prediction) -> str:
    percent = {
        task: base64.b64encode(np.rint(100 * confidence).astype(np.uint8).tobytes()).decode()
        for task, confidence in prediction.confidence.items()
    }
    return _data_line(
        {
            "row": summarise(prediction),
            "description": prediction.description,
            "model": prediction.model,
            "sequence": prediction.sequence,
            "labels": {task: prediction.known_labels(task) for task in prediction.labels},
            "percent": percent,
        }
    )


def footer() -> str:
    return f"</script>\n<script>\n{(_ASSETS / 'page.js').read_text('utf-8')}</script>\n</html>\n"


def notebook_view(prediction: Prediction) -> str:
    tasks = [prediction.tasks[name] for name in prediction.labels]
    page = header(tasks) + record(prediction) + footer()
    return (
        f'<iframe sandbox="allow-scripts" srcdoc="{html.escape(page)}" '
        'style="width: 100%; height: 420px; border: 0; resize: vertical"></iframe>'
    )
