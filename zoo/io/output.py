"""Writing one stream of predictions to any number of destinations."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from zoo.core.errors import InputError
from zoo.core.files import remove
from zoo.core.protein import Protein
from zoo.core.version import VERSION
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
    kind_of: Callable[[Prediction], str]
    """What the run's proteins are counted by."""


def write_all(
    job: Job, proteins: Iterator[Protein], destinations: Sequence[Destination]
) -> Counter[str]:
    """Predict and write. Returns how many proteins are of each kind, resumed ones included."""
    proteins, stored = _as_many_as_fit(proteins, destinations), _stored(destinations)
    with _streaming(destinations) as streamed:

        def predict(proteins: Iterable[Protein]) -> Iterator[Prediction]:
            return map(streamed, job.predict(proteins))

        if stored:
            return _write_resumably(job, predict, proteins, stored)
        return Counter(map(job.kind_of, predict(proteins)))


def write_saved(
    predictions: Iterator[Prediction], destinations: Sequence[Destination], refuse: RefuseInput
) -> None:
    """Write predictions that are at hand, which is too quick to be worth resuming."""
    predictions, stored = _as_many_as_fit(predictions, destinations), _stored(destinations)
    with _streaming(destinations) as streamed, ExitStack() as stack:
        folders = [TemporaryDirectory("", ".zoo-", d.hidden("staged").parent) for d in stored]
        paths = [Path(stack.enter_context(folder), "results") for folder in folders]
        files = [stack.enter_context(path.open("wb")) for path in paths]
        for destination, file in zip(stored, files, strict=True):
            file.write(destination.header())
        for prediction in map(streamed, predictions):
            for destination, file in zip(stored, files, strict=True):
                file.write(destination.record(prediction))
        for destination, file in zip(stored, files, strict=True):
            file.write(destination.footer())
            file.flush()
        _publish(stored, paths, refuse)


def _stored(destinations: Sequence[Destination]) -> list[Stored]:
    return sorted((d for d in destinations if isinstance(d, Stored)), key=lambda d: d.real_path)


@contextmanager
def _streaming(destinations: Sequence[Destination]) -> Iterator[Callable[[Prediction], Prediction]]:
    """Gives a function that writes a prediction to each stream, and passes it on."""
    with ExitStack() as stack:
        streams = [stack.enter_context(d.writing()) for d in destinations if isinstance(d, Stream)]

        def streamed(prediction: Prediction) -> Prediction:
            for write in streams:
                write(prediction)
            return prediction

        yield streamed


def _write_resumably(
    job: Job, predict: Predict, proteins: Iterator[Protein], stored: list[Stored]
) -> Counter[str]:
    from zoo.io.journal import open_journal

    layouts = [(isinstance(d, Folder), d.format.name, d.tasks) for d in stored]
    settings = VERSION, job.settings, layouts
    with open_journal(stored[0].hidden("partial"), len(stored), settings) as journal:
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
            records = [destination.record(prediction) for destination in stored]
            journal.append(protein, job.kind_of(prediction), records)
        journal.close([destination.footer() for destination in stored])
        _publish(stored, journal.paths, job.refuse_input)
        return journal.kinds


def _publish(stored: Sequence[Stored], results: Sequence[Path], refuse: RefuseInput) -> None:
    staged = [destination.hidden("staged") for destination in stored]
    try:
        for destination, own, path in zip(stored, results, staged, strict=True):
            remove(path)  # A kill may have left it.
            destination.stage(own, path, refuse)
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


def _as_many_as_fit[Item](
    proteins: Iterator[Item], destinations: Sequence[Destination]
) -> Iterator[Item]:
    single = [d.format for d in destinations if d.format.one_protein and not isinstance(d, Folder)]
    first = list(islice(proteins, 2 if single else 0))
    if len(first) > 1:
        raise InputError(f"the {single[0].name} format holds one protein a file; give -o a folder")
    return chain(first, proteins)
