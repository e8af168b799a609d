"""Streaming predictions to standard output, a file or a folder."""

import hashlib
import json
import os
import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from zoo.errors import InputError
from zoo.files import replacing
from zoo.io.escape import file_stem
from zoo.io.write.formats import Format
from zoo.prediction import Prediction
from zoo.protein import Protein
from zoo.tasks import Task


@dataclass
class Job:
    predict: Callable[[Iterable[Protein]], Iterator[Prediction]]
    format: Format
    tasks: Sequence[Task]
    settings: object
    """All else that decides the results, for telling whether a run can be resumed."""
    refuse_input: Callable[[Path], None]
    """Raises if a path is one of the run's inputs."""
    skipped: Callable[[int], object]
    """Told of the residues that a resumed run need not predict."""

    def records(self, proteins: Iterable[Protein]) -> Iterator[tuple[Protein, str]]:
        waiting: deque[Protein] = deque()
        names = [task.name for task in self.tasks]

        def remembered() -> Iterator[Protein]:
            for protein in proteins:
                waiting.append(protein)
                yield protein

        for prediction in self.predict(remembered()):
            yield waiting.popleft(), self.format.record(prediction.select(names))


def write_stream(job: Job, proteins: Iterator[Protein], stream: BinaryIO) -> None:
    header = job.format.header(job.tasks)
    for _, record in job.records(_at_most_one(proteins, job.format)):
        stream.write((header + record).encode())  # So that bad input leaves no lone header.
        stream.flush()
        header = ""
    stream.write(job.format.footer().encode())
    stream.flush()


def write_path(job: Job, proteins: Iterator[Protein], name: str, resume: bool) -> None:
    """Nothing under the name changes until every protein is done."""
    from zoo.io.journal import open_journal

    path, format = Path(name), job.format
    job.refuse_input(path)
    if path.exists() and not (path.is_file() or path.is_dir()):  # A device or a pipe.
        with path.open("wb") as stream:
            return write_stream(job, proteins, stream)
    as_folder = path.is_dir() or name.endswith(("/", os.sep))
    if as_folder and not format.one_protein:
        raise InputError(f"{name} is a folder, and the {format.name} format needs a file")
    as_folder |= format.one_protein and not path.suffix and not path.exists()
    path = path.resolve()
    if not path.parent.is_dir() or (as_folder and path.is_file()):
        raise InputError(f"{path if path.is_file() else path.parent}: no such folder")
    if not as_folder:
        proteins = _at_most_one(proteins, format)

    key = hashlib.sha256(os.fsencode(path.name)).hexdigest()[:12]
    work = (path if path.is_dir() else path.parent) / f".zoo-{key}.partial"
    with open_journal(work, (job.settings, format.name, job.tasks, as_folder)) as journal:
        if resume and (residues := journal.resume(proteins)) is not None:
            job.skipped(residues)
        else:
            journal.start(format.header(job.tasks).encode())
        for protein, record in job.records(journal.saving_before_reads(proteins)):
            entry = json.dumps([protein.id, record]) + "\n" if as_folder else record
            journal.append(protein, entry.encode())
        journal.close(format.footer().encode())
        if as_folder:
            _write_folder(job, journal.path, path)
        else:
            job.refuse_input(path)
            if path.exists():
                shutil.copymode(path, journal.path)
            journal.path.replace(path)


def _write_folder(job: Job, entries: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    copies: dict[str, int] = {}  # In lower case, as some file systems ignore case.
    with entries.open() as file:
        for protein_id, record in map(json.loads, file):
            stem = file_stem(protein_id)
            copy = copies[stem.lower()] = copies.get(stem.lower(), 0) + 1
            # No stem has a `~`, so a numbered name cannot meet another protein's.
            path = folder / f"{stem}{f'~{copy}' if copy > 1 else ''}{job.format.extensions[0]}"
            job.refuse_input(path)
            with replacing(path) as partial:
                partial.write_bytes(record.encode())


def _at_most_one(proteins: Iterator[Protein], format: Format) -> Iterator[Protein]:
    first = list(islice(proteins, 2 if format.one_protein else 0))
    if len(first) > 1:
        raise InputError(f"the {format.name} format holds one protein a file; give -o a folder")
    return chain(first, proteins)
