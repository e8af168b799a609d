"""The predictions in a saved `jsonl`."""

from collections.abc import Iterator, Mapping, Sized
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from zoo.core.errors import InputError, located
from zoo.core.sequence import MAX_LENGTH
from zoo.io.read.text import TextFile, source_name
from zoo.tasks.base import Task
from zoo.tasks.letters import LetterTask
from zoo.tasks.numbers import NumberTask
from zoo.tasks.prediction import Prediction

_LONGEST_LINE = 300 * MAX_LENGTH
"""Fifteen tasks take about 160 characters a residue."""
_Probabilities = list[Annotated[float, msgspec.Meta(ge=0, le=1)]]
_NEEDS_MODEL = "if a model of your own made it, name its folder with --model"


class _Record(msgspec.Struct):
    id: str
    sequence: Annotated[str, msgspec.Meta(pattern=r"\A[A-Z]+\Z", max_length=MAX_LENGTH)]
    model: str
    labels: dict[str, str]
    confidence: dict[str, _Probabilities]
    description: str = ""
    used_profile: bool = False
    values: dict[str, list[float]] = {}
    probability: dict[str, _Probabilities] = {}
    letter_probabilities: dict[str, dict[str, _Probabilities]] = {}
    version: str = "0.1.0"
    """The only release that did not record itself."""


def read_results(path: Path, declared: Mapping[str, Task]) -> Iterator[Prediction]:
    """`declared` has the tasks that the file may hold. An unsaved probability is NaN."""
    is_empty = True
    with located(source_name(path)), TextFile(path, _LONGEST_LINE) as file:
        for number, line in enumerate(file.lines(), 1):
            with located(f"record {number}"):
                try:
                    record = msgspec.json.decode(line, type=_Record)
                except msgspec.DecodeError as error:
                    raise InputError(f"this is not the jsonl of zoo predict: {error}") from None
                prediction, is_empty = _prediction(record, declared), False
            yield prediction
        if is_empty:
            raise InputError("no result found")


def _prediction(record: _Record, declared: Mapping[str, Task]) -> Prediction:
    tables: list[Mapping[str, Sized]] = [record.labels, record.confidence, record.values]
    tables += [record.probability, *record.letter_probabilities.values()]
    lengths = {len(column) for table in tables for column in table.values()}
    if lengths != {len(record.sequence)} or record.labels.keys() != record.confidence.keys():
        raise InputError("its results do not cover its sequence")
    for name in record.values:
        if not isinstance(declared.get(name), NumberTask):
            raise InputError(f"{name!r} is no known task of numbers; {_NEEDS_MODEL}")
    return Prediction(
        record.id,
        record.sequence,
        record.model,
        record.labels,
        {name: _probabilities(record, name, declared.get(name)) for name in record.labels},
        declared,
        {name: np.array(numbers) for name, numbers in record.values.items()},
        record.used_profile,
        record.description,
        record.version,
    )


def _probabilities(record: _Record, name: str, task: Task | None) -> np.ndarray:
    labels, confidence = record.labels[name], np.array(record.confidence[name])
    if not isinstance(task, LetterTask) or not set(labels) <= set(task.letters):
        raise InputError(f"{name!r} is no known task with these letters; {_NEEDS_MODEL}")
    table = np.full((len(labels), task.width), np.nan)
    if task.width == 2:
        table[:] = 1 - confidence[:, None]
    table[:, 0] = record.probability.get(name, table[:, 0])
    for column, letter in enumerate(task.letters):
        table[:, column] = record.letter_probabilities.get(name, {}).get(letter, table[:, column])
    table[np.arange(len(labels)), task.encode(labels)] = confidence
    return table
