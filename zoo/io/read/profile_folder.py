"""A folder of profile files, named after their proteins."""

from collections import defaultdict
from itertools import islice
from pathlib import Path

from zoo.core.errors import InputError, located
from zoo.io.escape import file_stem
from zoo.io.read.kinds import FASTA_EXTENSIONS, PROFILE_EXTENSIONS
from zoo.io.read.text import read_lines, stem, suffix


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
    known = (*PROFILE_EXTENSIONS, *FASTA_EXTENSIONS)
    return known.index(suffix(path)) if suffix(path) in known else len(known), path


def _is_bare_query(path: Path) -> bool:
    """People keep each search's query beside its result."""
    if suffix(path) not in FASTA_EXTENSIONS:
        return False
    with located(path):
        headers = (line for line in read_lines(path) if line.startswith(">"))
        return len(list(islice(headers, 2))) < 2
