"""Writing one stream of predictions to any number of destinations."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, islice
from typing import Literal

from zoo.core.errors import InputError
from zoo.core.files import remove
from zoo.core.protein import Protein
from zoo.io.destinations import Destination, Folder, RefuseInput, Stored, Stream
from zoo.tasks.prediction import Prediction

Predict = Callable[[Iterable[Protein]], Iterator[Prediction]]


@dataclass
class Job:
    predict: Predict
    settings: object
    """All else that decides the results, for telling whether a run can be resumed."""
    refuse_input: RefuseInput
    skipped: Callable[[int], object]
    """Told of the residues that a resumed run need not predict."""
    saved_progress: Literal["refuse", "resume", "discard"]
    """What to do if an interrupted run has left some."""


def write_all(job: Job, proteins: Iterator[Protein], destinations: Sequence[Destination]) -> None:
    for destination in destinations:
        if destination.format.one_protein and not isinstance(destination, Folder):
            proteins = _at_most_one(proteins, destination.format.name)
    stored = sorted((d for d in destinations if isinstance(d, Stored)), key=lambda d: d.real_path)
    with ExitStack() as stack:
        streams = [stack.enter_context(d.writing()) for d in destinations if isinstance(d, Stream)]

        def predict(proteins: Iterable[Protein]) -> Iterator[Prediction]:
            for prediction in job.predict(proteins):
                for write in streams:
                    write(prediction)
                yield prediction

        if stored:
            _write_stored(job, predict, proteins, stored)
        else:
            deque(predict(proteins), maxlen=0)


def _write_stored(
    job: Job, predict: Predict, proteins: Iterator[Protein], stored: list[Stored]
) -> None:
    from zoo.io.journal import open_journal

    layouts = [(isinstance(d, Folder), d.format.name, d.tasks) for d in stored]
    with open_journal(stored[0].hidden("partial"), len(stored), (job.settings, layouts)) as journal:
        if not journal.has_progress or job.saved_progress == "discard":
            journal.start([destination.header() for destination in stored])
        elif job.saved_progress == "resume":
            job.skipped(journal.resume(proteins))
        else:
            raise InputError(
                f"an interrupted run has saved progress for {stored[0].path}; "
                "add --resume to continue it, or --restart to discard it"
            )
        for protein, prediction in _paired(predict, journal.saving_before_reads(proteins)):
            journal.append(protein, [destination.record(prediction) for destination in stored])
        journal.close([destination.footer() for destination in stored])

        staged = [destination.hidden("staged") for destination in stored]
        try:
            for destination, results, path in zip(stored, journal.paths, staged, strict=True):
                remove(path)  # A kill may have left it.
                destination.stage(results, path, job.refuse_input)
            for destination, path in zip(stored, staged, strict=True):
                destination.publish(path)
        finally:
            for path in staged:
                remove(path)


def _paired(predict: Predict, proteins: Iterable[Protein]) -> Iterator[tuple[Protein, Prediction]]:
    waiting: deque[Protein] = deque()

    def remembered() -> Iterator[Protein]:
        for protein in proteins:
            waiting.append(protein)
            yield protein

    for prediction in predict(remembered()):
        yield waiting.popleft(), prediction


def _at_most_one(proteins: Iterator[Protein], format: str) -> Iterator[Protein]:
    first = list(islice(proteins, 2))
    if len(first) > 1:
        raise InputError(f"the {format} format holds one protein a file; give -o a folder")
    return chain(first, proteins)
