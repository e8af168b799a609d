"""Segments as GFF3 features in protein coordinates."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from urllib.parse import quote

from zoo.core.precision import thousandths
from zoo.tasks.base import Task
from zoo.tasks.prediction import Prediction


def header(tasks: Sequence[Task]) -> str:
    return "##gff-version 3\n"


def record(prediction: Prediction) -> str:
    seqid = quote(prediction.id, safe=".:^*$!_?|").replace("~", "%7E") or "."
    if seqid.startswith("-"):  # Legal, but a spreadsheet would take it for a formula.
        seqid = "%2D" + seqid[1:]
    rows = (
        f"{seqid}\tzoo\t{term}\t{start}\t{end}\t{score}\t.\t.\t{attributes}\n"
        for term, start, end, score, attributes in _features(prediction)
    )
    return "".join(rows)


def _features(prediction: Prediction) -> Iterator[tuple[str, int, int, str, str]]:
    model, profile = quote(prediction.model), "yes" if prediction.used_profile else "no"
    source = f"model={model};profile={profile};version={quote(prediction.version)}"
    yield "polypeptide", 1, len(prediction.sequence), ".", source
    for start, end in prediction.unknown_runs:
        yield "polypeptide_region", start, end, ".", "Name=unknown residues"
    for task in prediction.labels:
        totals = [0, *thousandths(prediction.confidence[task]).cumsum().tolist()]
        start = 1
        # Letters with one meaning, such as a coiled coil's a to g, make one feature.
        entries = prediction.tasks[task].legend_for(prediction.labels[task])
        for entry, run in groupby(prediction.known_labels(task), entries.get):
            length = len(list(run))
            end = start + length - 1
            if entry and entry.term:
                score = (totals[end] - totals[start - 1]) / length / 1000
                yield entry.term, start, end, f"{score:.3f}", f"Name={entry.name};task={task}"
            start = end + 1
