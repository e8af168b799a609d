"""The unfinished output of a run, kept beside its destination so that the run can be resumed."""

import hashlib
import json
import os
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from filelock import FileLock, Timeout

from zoo.core.errors import InputError, ZooError, notices
from zoo.core.files import replacing
from zoo.core.protein import Protein

_PROGRESS = "progress.json"


class _Progress(NamedTuple):
    proteins: int
    sizes: list[int]
    """Of each file, after those proteins."""
    digest: str
    """Of the settings and those proteins."""
    kinds: dict[str, int]
    """How many of them are of each kind."""


class Journal:
    """Appends the proteins' results to `paths`, and notes how far it got and on what input."""

    def __init__(self, folder: Path, files: Sequence[BinaryIO], settings: object) -> None:
        self.paths = [Path(file.name) for file in files]
        self._files, self._progress_file = files, folder / _PROGRESS
        self._digest = hashlib.sha256(repr(settings).encode())
        self.kinds = Counter[str]()
        self._unsaved: _Progress | None = None

    @property
    def has_progress(self) -> bool:
        return self._progress_file.exists()

    def start(self, headers: Sequence[bytes]) -> None:
        self._progress_file.unlink(missing_ok=True)
        self._cut_to([0] * len(headers))
        self._write(headers)

    def resume(self, proteins: Iterator[Protein]) -> int:
        """Take the finished proteins off `proteins`, and return how many residues they have."""
        try:
            saved = _Progress(**json.loads(self._progress_file.read_bytes()))
            finished = islice(proteins, saved.proteins)
            sizes = zip(self.paths, saved.sizes, strict=False)
            is_whole = all(path.stat().st_size >= size for path, size in sizes)
        except (ValueError, TypeError):
            raise _cannot_resume("its saved progress is damaged") from None
        residues = 0
        for protein in finished:
            self._note(protein)
            residues += len(protein.sequence)
        if self._digest.hexdigest() != saved.digest:
            raise _cannot_resume("the interrupted run had other input or options")
        if not is_whole:
            raise _cannot_resume("its saved results are cut short")
        self._cut_to(saved.sizes)
        self.kinds.update(saved.kinds)
        notices.warning("resuming after %d proteins", saved.proteins)
        return residues

    def append(self, protein: Protein, kind: str, results: Sequence[bytes]) -> None:
        self._write(results)
        self._note(protein)
        self.kinds[kind] += 1
        sizes = [file.tell() for file in self._files]
        self._unsaved = _Progress(
            self.kinds.total(), sizes, self._digest.hexdigest(), dict(self.kinds)
        )

    def save(self) -> None:
        if self._unsaved:
            for file in self._files:
                file.flush()
                os.fsync(file.fileno())
            with replacing(self._progress_file) as partial, partial.open("w") as state:
                json.dump(self._unsaved._asdict(), state)
                state.flush()
                os.fsync(state.fileno())
            self._unsaved = None

    def close(self, footers: Sequence[bytes]) -> None:
        self.save()
        self._write(footers)
        for file in self._files:
            file.close()

    def saving_before_reads(self, proteins: Iterable[Protein]) -> Iterator[Protein]:
        """Results come in bursts, each followed by reading. Save then, before the long wait."""
        for protein in proteins:
            yield protein
            self.save()

    def _write(self, parts: Sequence[bytes]) -> None:
        for file, part in zip(self._files, parts, strict=True):
            file.write(part)

    def _cut_to(self, sizes: Sequence[int]) -> None:
        for file, size in zip(self._files, sizes, strict=True):
            file.truncate(size)
            file.seek(size)

    def _note(self, protein: Protein) -> None:
        self._digest.update(repr((protein.id, protein.description, protein.sequence)).encode())
        self._digest.update(b"" if protein.profile is None else protein.profile.tobytes())


def _cannot_resume(reason: str) -> InputError:
    return InputError(f"cannot resume: {reason}; use --restart to start again")


@contextmanager
def open_journal(folder: Path, outputs: int, settings: object) -> Iterator[Journal]:
    """The folder is removed afterwards, unless a failed run left something to resume."""
    folder.mkdir(exist_ok=True, mode=0o700)
    lock = FileLock(folder / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError("another run is writing to the same output") from None
    try:
        with ExitStack() as stack:
            paths = (folder / f"results{number}" for number in range(outputs))
            journal = Journal(folder, [stack.enter_context(p.open("ab")) for p in paths], settings)
            try:
                yield journal
            except (KeyboardInterrupt, ZooError):
                journal.save()
                raise
        (folder / _PROGRESS).unlink(missing_ok=True)
    finally:
        lock.release()
        if not (folder / _PROGRESS).exists():
            shutil.rmtree(folder, ignore_errors=True)
