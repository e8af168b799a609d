"""A folder of profile files, named after their proteins."""

from collections import defaultdict
from pathlib import Path

from zoo.errors import InputError, located
from zoo.io.escape import file_stem
from zoo.io.read.profiles import ALIGNMENT_SUFFIXES
from zoo.io.read.text import read_lines, stem, suffix

_PREFERENCE = (".pssm", ".mtx", ".sto", *ALIGNMENT_SUFFIXES)
_FASTA_SUFFIXES = (".fasta", ".fa", ".faa", ".fas")


class ProfileFolder:
    """Ids are looked up among the files, never joined to the folder's path."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[str, list[Path]] = defaultdict(list)
        for path in sorted(folder.iterdir(), key=_preference):
            if path.is_file():
                self._files[stem(path)].append(path)

    def find(self, protein_id: str) -> Path:
        for path in self._files.get(protein_id) or self._files.get(file_stem(protein_id), []):
            if not _is_bare_query(path):
                return path
        raise InputError(f"record {protein_id!r}: no profile of that name in {self._folder}")


def _preference(path: Path) -> tuple[int, Path]:
    known = (*_PREFERENCE, *_FASTA_SUFFIXES)
    return known.index(suffix(path)) if suffix(path) in known else len(known), path


def _is_bare_query(path: Path) -> bool:
    """People keep each search's query beside its result."""
    if suffix(path) not in _FASTA_SUFFIXES:
        return False
    with located(path):
        return sum(line.startswith(">") for line in read_lines(path)) < 2
