"""From what a Python caller passes to proteins. Much else is iterable, and would be predicted."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from zoo.core import protein as core
from zoo.core.errors import InputError
from zoo.io.read.kinds import looks_like_a_file_name
from zoo.io.read.protein import ProfileLike, Protein

if TYPE_CHECKING:
    from Bio.Seq import MutableSeq, Seq
    from Bio.SeqRecord import SeqRecord

type ProteinLike = str | core.Protein | Seq | MutableSeq | SeqRecord
type Proteins = ProteinLike | Iterable[ProteinLike] | Mapping[Any, ProteinLike]

_READ_THE_FILE = "pass zoo.read_proteins(path) to predict_many"
_ADVICE = {
    "columns": 'pass dict(zip(table["id"], table["sequence"])) or one column',
    "alphabet": "pass str(sequence)",
    "read": _READ_THE_FILE,
    "__fspath__": _READ_THE_FILE,
    "decode": "decode it first",
}
"""By an attribute that gives the object away: data frames, other libraries' sequences, files."""


def as_proteins(proteins: Proteins) -> Iterator[core.Protein]:
    """Lazy, but for the check of `proteins` itself."""
    if _is_one_protein(proteins):  # Not a protein for each letter.
        return iter([as_protein(proteins, "protein_1")])
    if isinstance(proteins, Mapping):
        return (_renamed(as_protein(x, str(key)), str(key)) for key, x in proteins.items())
    if not isinstance(proteins, Iterable) or _advice(proteins):
        raise _refusal(proteins)
    return (as_protein(x, f"protein_{number}") for number, x in enumerate(proteins, 1))


def with_profile(protein: core.Protein, profile: ProfileLike) -> Protein:
    return Protein(protein.id, protein.sequence, profile, protein.description)


def as_protein(value: Any, default_id: str) -> core.Protein:
    if isinstance(value, core.Protein):
        return value
    if not _is_one_protein(value):
        raise _refusal(value)
    if _is_biopython(value, "SeqRecord", "SeqRecord"):
        id = default_id if value.id in (None, "", "<unknown id>") else value.id
        description = value.description.removeprefix("<unknown description>")
        description = description.removeprefix(f"{id} ") if description != id else ""
        return Protein(id, "" if value.seq is None else str(value.seq), description=description)
    text = str(value)
    is_plain = text.isalpha() and text.isupper()
    if not is_plain and (looks_like_a_file_name(text) or os.path.isfile(text)):  # noqa: PTH113
        raise InputError(f"{text[:200]!r} is a file name, not a sequence; {_READ_THE_FILE}")
    return Protein(default_id, text)


def _renamed(protein: core.Protein, id: str) -> core.Protein:
    if protein.id == id:
        return protein
    return Protein(id, protein.sequence, protein.profile, protein.description)


def _is_one_protein(value: object) -> bool:
    return (
        isinstance(value, str | core.Protein)
        or _is_biopython(value, "Seq", "Seq", "MutableSeq")
        or _is_biopython(value, "SeqRecord", "SeqRecord")
    )


def _is_biopython(value: object, module: str, *classes: str) -> bool:
    """Without importing Biopython, which a caller with such a value has done."""
    loaded = sys.modules.get(f"Bio.{module}")
    return loaded is not None and isinstance(value, tuple(getattr(loaded, c) for c in classes))


def _advice(value: object) -> str:
    return next((f"; {text}" for name, text in _ADVICE.items() if hasattr(value, name)), "")


def _refusal(value: object) -> InputError:
    return InputError(
        f"a {type(value).__name__} is not a protein: expected a string, zoo.Protein, Seq or "
        f"SeqRecord{_advice(value)}"
    )
