"""What `zoo predict` is given, as one stream of proteins with their profiles."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from zoo.core.errors import InputError, located, notices
from zoo.io.read.kinds import Kind, kind_of
from zoo.io.read.profile_folder import ProfileFolder
from zoo.io.read.protein import Protein
from zoo.io.read.proteins import parse_proteins
from zoo.io.read.text import STDIN, TextFile, read_lines, source_name


class _File:
    """An input file. A pipe stays open once it has been looked at, as it cannot be read again."""

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, source_name(path)
        self.is_pipe = path == STDIN or not path.is_file()

    @cached_property
    def _pipe(self) -> TextFile:
        return TextFile(self.path)

    @cached_property
    def kind(self) -> Kind:
        with located(self.name):
            if self.is_pipe:
                return kind_of(self._pipe)
            with TextFile(self.path) as text:
                return kind_of(text)

    def proteins(self) -> Iterator[Protein]:
        kind = self.kind
        with located(self.name), self._pipe if self.is_pipe else TextFile(self.path) as text:
            yield from parse_proteins(text, kind)


class InputFiles:
    """The files that a run reads, so that no output replaces one."""

    def __init__(self) -> None:
        self._read: set[tuple[int, int]] = set()

    def note(self, path: Path) -> None:
        if path.is_dir() and path != STDIN:
            raise InputError(f"{path} is a folder; name the files in it")
        try:
            self._read.add(
                _identity(os.fstat(sys.stdin.fileno()) if path == STDIN else path.stat())
            )
        except OSError as error:
            raise InputError(f"{source_name(path)[:200]}: {error.strerror}") from None

    def refuse_as_output(self, path: Path) -> None:
        if path.is_file() and _identity(path.stat()) in self._read:
            raise InputError(f"{path} is an input, so it cannot be the output")


class Inputs:
    def __init__(
        self, arguments: Sequence[str], profile: Path | None, database: str | None, threads: int
    ) -> None:
        self._sources = [a if _is_sequence(a) else _File(Path(a)) for a in arguments]
        self.files = InputFiles()
        files = [source for source in self._sources if isinstance(source, _File)]
        if [*(file.path for file in files), profile].count(STDIN) > 1:
            raise InputError("standard input can be read only once")
        # Fail now, not after hours of work on the inputs before.
        for file in files:
            self.files.note(file.path)
            if not file.is_pipe:
                _ = file.kind
        if profile is not None and not profile.is_dir():
            self.files.note(profile)
        self._profile_of = _profile_source(profile, database, threads)
        self._searches = database is not None

    def __iter__(self) -> Iterator[Protein]:
        for number, source in enumerate(self._sources, 1):
            if isinstance(source, str):
                notices.warning("argument %d is no file, so it is read as a sequence", number)
                place, proteins = f"argument {number}", iter([Protein(f"protein_{number}", source)])
            else:
                place, proteins = source.name, source.proteins()
            for protein in proteins:
                with located(place):
                    if path := self._profile_of(protein):
                        protein = Protein(protein.id, protein.sequence, path, protein.description)
                        if not self._searches:
                            self.files.note(path)
                yield protein

    def are_profiles(self) -> bool:
        """Whether all the inputs are profiles, or none is. A mix is an error."""
        names: dict[bool, str] = {}
        for source in self._sources:
            if isinstance(source, str):
                names.setdefault(False, "the sequence given as an argument")
            else:
                names.setdefault(source.kind.is_profile, source.name)
        if len(names) > 1:
            raise InputError(
                f"{names[True]} is a profile and {names[False]} is not, and each kind has its own "
                "best model; predict them apart, or name one model for both with --model"
            )
        return True in names

    def estimate_residues(self) -> int | None:
        """For a progress bar. None unless every input is a FASTA file that can be read twice."""
        total = 0
        for source in self._sources:
            if isinstance(source, str) or source.is_pipe or source.kind is not Kind.FASTA:
                return None
            with located(source.name):
                total += sum(len(line) for line in read_lines(source.path) if line[0] not in ">;#")
        return total


def _identity(status: os.stat_result) -> tuple[int, int]:
    """The same for every name and link of a file."""
    return status.st_dev, status.st_ino


def _is_sequence(argument: str) -> bool:
    """Only capitals, so that a mistyped file name is not predicted."""
    return bool(re.fullmatch(r"[A-Z]+\*?", argument)) and not os.path.lexists(argument)


def _profile_source(
    profile: Path | None, database: str | None, threads: int
) -> Callable[[Protein], Path | None]:
    if database is not None:
        from zoo.io.read.psiblast import Database

        if profile is not None:
            raise InputError("give either --profile or --database")
        return Database(database, threads).profile
    if profile is not None and profile.is_dir():
        folder = ProfileFolder(profile)
        return lambda protein: folder.find(protein.id)
    return lambda protein: profile
