"""What `zoo predict` is given, as one stream of proteins with their profiles."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from zoo.errors import InputError, located, notices
from zoo.io.read.fasta import parse_fasta
from zoo.io.read.profile_folder import ProfileFolder
from zoo.io.read.profiles import is_profile, parse_profiles
from zoo.io.read.text import STDIN, read_lines, source_name
from zoo.protein import Protein


class Inputs:
    def __init__(
        self, arguments: Sequence[str], profile: Path | None, database: str | None, threads: int
    ) -> None:
        self._sources = [a if _is_sequence(a) else Path(a) for a in arguments]
        self._read: set[tuple[int, int]] = set()
        if [*self._sources, profile].count(STDIN) > 1:
            raise InputError("standard input can be read only once")
        # Fail now, not after hours of work on the inputs before.
        for path in self._sources:
            if isinstance(path, Path):
                self._note(path)
        if profile is not None and not profile.is_dir():
            self._note(profile)
        self._profile_of = _profile_source(profile, database, threads)
        self._searches = database is not None

    def __iter__(self) -> Iterator[Protein]:
        for number, source in enumerate(self._sources, 1):
            if isinstance(source, str):
                notices.warning("argument %d is no file, so it is read as a sequence", number)
                place, proteins = f"argument {number}", iter([Protein(f"protein_{number}", source)])
            else:
                place, proteins = source_name(source), _read_file(source)
            for protein in proteins:
                with located(place):
                    if path := self._profile_of(protein):
                        protein = protein.with_profile(path)
                        if not self._searches:
                            self._note(path)
                yield protein

    def refuse_as_output(self, path: Path) -> None:
        if path.is_file() and _identity(path.stat()) in self._read:
            raise InputError(f"{path} is an input, so it cannot be the output")

    def estimate_residues(self) -> int | None:
        """For a progress bar. None if an input is a profile or can only be read once."""
        total = 0
        for path in self._sources:
            if isinstance(path, str) or path == STDIN or not path.is_file():
                return None
            with located(path):
                if is_profile(path, list(islice(read_lines(path), 3))):
                    return None
                total += sum(len(line) for line in read_lines(path) if line[0] not in ">;#")
        return total

    def _note(self, path: Path) -> None:
        if path.is_dir() and path != STDIN:
            raise InputError(f"{path} is a folder; name the files in it")
        try:
            self._read.add(
                _identity(os.fstat(sys.stdin.fileno()) if path == STDIN else path.stat())
            )
        except OSError as error:
            raise InputError(f"{source_name(path)[:200]}: {error.strerror}") from None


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


def _read_file(path: Path) -> Iterator[Protein]:
    lines = read_lines(path)
    with located(source_name(path)):
        start = list(islice(lines, 3))
        if is_profile(path, start):
            return iter([Protein(*profile) for profile in parse_profiles([*start, *lines], path)])
    return parse_fasta(chain(start, lines), path)
