"""Where results go: a stream, a file, or a folder with a file for each protein."""

import hashlib
import json
import os
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from zoo.core.errors import InputError
from zoo.core.files import compression, remove
from zoo.io.escape import file_stem
from zoo.io.write.formats import Format
from zoo.tasks.base import Task
from zoo.tasks.prediction import Prediction

STDOUT = "-"
RefuseInput = Callable[[Path], None]
"""Raises if a path is one of the run's inputs."""


@dataclass(frozen=True)
class Destination:
    path: Path
    format: Format
    tasks: list[Task]

    def header(self) -> bytes:
        return self.format.header(self.tasks).encode()

    def record(self, prediction: Prediction) -> bytes:
        return self.format.record(prediction.select([task.name for task in self.tasks])).encode()

    def footer(self) -> bytes:
        return self.format.footer().encode()

    def _compressing(self, stream: IO[bytes], stack: ExitStack) -> IO[bytes]:
        from xopen import xopen

        method = compression(self.path)
        return (
            stack.enter_context(xopen(stream, "wb", threads=0, format=method)) if method else stream
        )


class Stream(Destination):
    """Standard output, a pipe or a device. It gets each result at once, and cannot be resumed."""

    @contextmanager
    def writing(self) -> Iterator[Callable[[Prediction], None]]:
        descriptor, header = descriptor_of(self.path), self.header()
        with ExitStack() as stack:
            # The open descriptor itself, so that a shell's `>` or `>>` keeps its meaning.
            file = open(self.path if descriptor is None else os.dup(descriptor), "ab")  # noqa: PTH123, SIM115
            target = stream = self._compressing(stack.enter_context(file), stack)
            if self.format.copy_whole:
                stream = stack.enter_context(tempfile.TemporaryFile())

            def write(prediction: Prediction) -> None:
                nonlocal header
                stream.write(header + self.record(prediction))  # Bad input leaves no lone header.
                stream.flush()
                header = b""

            yield write
            stream.write(self.footer())
            if self.format.copy_whole:
                stream.seek(0)
                self.format.copy_whole(stream, target)


class Stored(Destination):
    """Nothing under its name changes until `stage` has made all of it and `publish` is called."""

    @property
    def real_path(self) -> Path:
        return self.path.resolve()

    def hidden(self, ending: str) -> Path:
        """A path of this destination's own, on its file system and the same in every run."""
        path = self.real_path
        key = hashlib.sha256(os.fsencode(path.name)).hexdigest()[:12]
        beside = path.parent / f".zoo-{key}.{ending}"
        # The folder may be all that can be written. But a killed run may just have made it.
        return path / beside.name if path.is_dir() and not beside.exists() else beside

    def stage(self, results: Path, staged: Path, refuse_input: RefuseInput) -> None:
        raise NotImplementedError

    def publish(self, staged: Path) -> None:
        staged.replace(self.real_path)


class File(Stored):
    def stage(self, results: Path, staged: Path, refuse_input: RefuseInput) -> None:
        with ExitStack() as stack:
            file = stack.enter_context(_replacement(staged, self.path, refuse_input))
            source, target = stack.enter_context(results.open("rb")), self._compressing(file, stack)
            (self.format.copy_whole or shutil.copyfileobj)(source, target)
        with staged.open("rb") as written:
            os.fsync(written.fileno())


class Folder(Stored):
    def record(self, prediction: Prediction) -> bytes:
        return json.dumps([prediction.id, super().record(prediction).decode()]).encode() + b"\n"

    def stage(self, results: Path, staged: Path, refuse_input: RefuseInput) -> None:
        staged.mkdir()
        copies: Counter[str] = Counter()  # In lower case, as some file systems ignore case.
        with results.open() as entries:
            for protein_id, record in map(json.loads, entries):
                stem = file_stem(protein_id)
                copies[stem.lower()] += 1
                if copies[stem.lower()] > 1:  # No stem has a `~`, so this name is no protein's.
                    stem += f"~{copies[stem.lower()]}"
                name = stem + self.format.extensions[0]
                with _replacement(staged / name, self.path / name, refuse_input) as file:
                    file.write(record.encode())

    def publish(self, staged: Path) -> None:
        if not self.path.is_dir():
            return super().publish(staged)
        # Many files cannot be swapped at once. In this order a kill never leaves old and new
        # results side by side, and --resume brings in the rest.
        names = [path.name for path in staged.iterdir()]
        for name in names:
            remove(self.path / name)
        for name in names:
            (staged / name).replace(self.path / name)


def destination(name: str, format: Format, tasks: list[Task]) -> Destination:
    """What `-o name` means. Raises now if the results could not be put there afterwards."""
    path = Path(name)
    is_special = path.exists() and not (path.is_file() or path.is_dir())
    if is_special or descriptor_of(path) is not None:
        return Stream(path, format, tasks)
    is_folder = path.is_dir() or name.endswith(("/", os.sep))
    if is_folder and not format.one_protein:
        raise InputError(f"{name} is a folder, and the {format.name} format needs a file")
    is_folder |= format.one_protein and not path.suffix and not path.exists()
    parent = path.resolve().parent
    if not parent.is_dir() or (is_folder and path.is_file()):
        raise InputError(f"{path if path.is_file() else parent}: no such folder")
    _refuse_read_only(path)
    return (Folder if is_folder else File)(path, format, tasks)


def descriptor_of(path: Path) -> int | None:
    """The number behind `-`, `/dev/stdout`, `/dev/fd/3` or a link to one of these."""
    if str(path) == STDOUT:
        return sys.stdout.fileno()
    while not (path.name.isdigit() and path.parent.resolve() == Path("/dev/fd").resolve()):
        if not (path.is_symlink() and path.exists()):
            return None
        path = path.parent / path.readlink()
    return int(path.name)


def _refuse_read_only(path: Path) -> None:
    # The mode counts too, as root may write to anything.
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise InputError(f"{path} is read-only; make it writable or choose another output")


def _replacement(staged: Path, path: Path, refuse_input: RefuseInput) -> IO[bytes]:
    """Open `staged`, which is to take the place of `path` and so gets its permissions."""
    refuse_input(path)
    _refuse_read_only(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder, so a result cannot take its name")
    staged.touch()
    if path.exists():
        shutil.copymode(path, staged)
    return staged.open("wb")
