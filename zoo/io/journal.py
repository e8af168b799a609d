"""The unfinished output of a run, kept beside its destination so that the run can be resumed."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from zoo.errors import InputError, notices
from zoo.files import replacing
from zoo.protein import Protein

_VERSION = 1


class Journal:
    """Appends the proteins' results to `path`, and notes how far it got and on what input."""

    def __init__(self, folder: Path, file: BinaryIO, settings: object) -> None:
        self.path, self._file, self._state = Path(file.name), file, folder / "progress.json"
        self._digest = hashlib.sha256(repr((_VERSION, settings)).encode())
        self._done: dict[str, int | str] = {}
        self.count = 0

    def start(self, header: bytes) -> None:
        self._state.unlink(missing_ok=True)
        self._file.truncate(0)
        self._file.seek(0)
        self._file.write(header)

    def resume(self, proteins: Iterator[Protein]) -> int | None:
        """Take the finished proteins off `proteins`. Returns their residues, or None if none."""
        if not self._state.exists():
            return None
        done, residues = json.loads(self._state.read_bytes()), 0
        while self.count < done["count"] and (protein := next(proteins, None)):
            self._note(protein)
            residues += len(protein.sequence)
        if self._digest.hexdigest() != done["digest"] or self.path.stat().st_size < done["size"]:
            raise InputError(
                "cannot resume: the interrupted run had other input or options; "
                "leave out --resume to start again"
            )
        self._file.truncate(done["size"])
        self._file.seek(done["size"])
        notices.warning("resuming after %d proteins", self.count)
        return residues

    def append(self, protein: Protein, result: bytes) -> None:
        self._file.write(result)
        self._note(protein)
        size, digest = self._file.tell(), self._digest.hexdigest()
        self._done = {"count": self.count, "size": size, "digest": digest}

    def save(self) -> None:
        if self._done:
            self._flush()
            with replacing(self._state) as partial:
                partial.write_text(json.dumps(self._done))
            self._done = {}

    def close(self, footer: bytes) -> None:
        self.save()
        self._file.write(footer)
        self._flush()
        self._file.close()

    def _flush(self) -> None:
        self._file.flush()
        os.fsync(self._file.fileno())

    def saving_before_reads(self, proteins: Iterable[Protein]) -> Iterator[Protein]:
        """Results come in bursts, each followed by reading. Save then, before the long wait."""
        for protein in proteins:
            yield protein
            self.save()

    def _note(self, protein: Protein) -> None:
        self.count += 1
        self._digest.update(repr((protein.id, protein.description, protein.sequence)).encode())
        self._digest.update(b"" if protein.profile is None else protein.profile.tobytes())


@contextmanager
def open_journal(folder: Path, settings: object) -> Iterator[Journal]:
    """The folder is removed afterwards, unless a failed run left something to resume."""
    folder.mkdir(exist_ok=True, mode=0o700)
    lock = FileLock(folder / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError("another run is writing to the same output") from None
    finished = False
    try:
        with (folder / "results").open("ab") as file:
            journal = Journal(folder, file, settings)
            try:
                yield journal
                finished = True
            except (KeyboardInterrupt, InputError):
                journal.save()
                raise
    finally:
        lock.release()
        if finished or not (folder / "progress.json").exists():
            shutil.rmtree(folder, ignore_errors=True)
