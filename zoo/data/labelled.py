"""A user's labelled sequences: three-line FASTA, paired FASTA or DSSP files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain as joined
from itertools import pairwise, takewhile
from pathlib import Path

import numpy as np

from zoo.core.chain import UNLABELLED, Chain
from zoo.core.errors import InputError, located
from zoo.core.protein import Protein
from zoo.data.dssp import is_dssp, parse_dssp
from zoo.io.read.profile_folder import ProfileFolder
from zoo.io.read.profiles import read_profile
from zoo.io.read.proteins import read_fasta
from zoo.io.read.records import split_header, split_records
from zoo.io.read.text import read_lines, source_name, stem, suffix

UNNAMED = "label"
"""The task of labels that a file gives no name."""
_LABEL = "[A-Za-z0-9.+*_~-]"
"""These need no escaping in any of the formats that labels are written to."""
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_NO_NUMBER = (UNLABELLED, "nan", "NaN", "NA")


def read_labelled(
    paths: Sequence[Path], labels: Path | None = None, profiles: Path | None = None
) -> list[Chain]:
    """`labels` pairs with a FASTA file, and `profiles` is a folder. So may a path be, of DSSP."""
    if labels is None:
        chains = [chain for path in paths for file in _files(path) for chain in _read_file(file)]
    elif len(paths) == 1:
        chains = _read_pair(paths[0], labels)
    else:
        raise InputError("--labels pairs with one file of sequences")
    if profiles is None:
        return chains
    if not profiles.is_dir():
        raise InputError(f"{profiles} is no folder of profiles")
    find = ProfileFolder(profiles).find
    scores = (read_profile(find(c.protein.id), c.protein.sequence) for c in chains)
    return [Chain(c.protein.with_profile(x), c.labels) for c, x in zip(chains, scores, strict=True)]


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [p for p in sorted(path.iterdir()) if suffix(p) == ".dssp" and p.name[0] != "."]
    if not files:
        raise InputError(f"{path} is a folder with no .dssp file")
    return files


def _read_file(path: Path) -> list[Chain]:
    lines = read_lines(path)
    with located(source_name(path)):
        first = next(lines, "")
        if is_dssp(first):
            return parse_dssp(lines, stem(path))
        if first.startswith("data_"):
            raise InputError("this is mmCIF; run mkdssp with --output-format dssp")
        chains = [_three_line(*record) for record in _records(joined([first], lines))]
        if not chains:
            raise InputError("no labelled sequence found")
        return chains


def _records(lines: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
    for number, (header, body) in enumerate(split_records(filter(None, lines)), 1):
        if header is None:
            raise InputError("a >name line must come before each record")
        yield split_header(header, f"protein_{number}")[0], body


def _three_line(name: str, body: list[str]) -> Chain:
    """Wrapped, letters take as many lines as the sequence, and numbers any count of lines."""
    residues = list(takewhile(lambda line: line.removesuffix("*").isalpha(), body))
    sequence, rest = "".join(residues), body[len(residues) :]
    if sequence and _are_numbers(rest, len(sequence.removesuffix("*"))):
        return _chain(Protein(name, sequence), rest)
    half, odd = divmod(len(body), 2)
    # Two lines of a wrapped sequence would otherwise pass for a sequence and its labels.
    if odd or not half or _looks_like_residues("".join(body[half:])):
        raise InputError(
            f"record {name!r}: expected the sequence, then its labels on as many lines; "
            "for labels in a file of their own, use --labels"
        )
    return _chain(Protein(name, "".join(body[:half])), body[half:])


def _looks_like_residues(text: str) -> bool:
    """Labels come in runs, which a protein has few of."""
    repeats = sum(a == b for a, b in pairwise(text))
    return (
        bool(re.fullmatch("[A-IK-NP-TV-Y]{30,}", text))
        and len(set(text)) > 12
        and 6 * repeats < len(text)
    )


def _read_pair(sequences: Path, labels: Path) -> list[Chain]:
    proteins = list(read_fasta(sequences))
    with located(source_name(labels)):
        by_name: dict[str, list[list[str]]] = {}
        for name, body in _records(read_lines(labels)):
            by_name.setdefault(name, []).append(body)
        chains = []
        for protein in proteins:
            if not by_name.get(protein.id):
                raise InputError(f"record {protein.id!r}: no labels of that name")
            chains.append(_chain(protein, by_name[protein.id].pop(0)))
        if extra := [name for name, left in by_name.items() if left]:
            raise InputError(f"record {extra[0]!r}: no sequence of that name in {sequences}")
        return chains


def _fields(lines: list[str]) -> list[str]:
    return " ".join(lines).replace(",", " ").split()


def _are_numbers(lines: list[str], residues: int) -> bool:
    """Digits that are as many as the residues are letters, however they are spaced."""
    fields = _fields(lines)
    numbers = [field for field in fields if field in _NO_NUMBER or _NUMBER.fullmatch(field)]
    are_spaced = len(fields) > len(lines) or len(fields) == residues
    return are_spaced and len("".join(fields)) != residues and 2 * len(numbers) > len(fields)


def _chain(protein: Protein, lines: list[str]) -> Chain:
    with located(f"record {protein.id!r}"):
        residues = len(protein.sequence)
        labels = _numbers(lines) if _are_numbers(lines, residues) else _letters(lines)
        if len(labels) != residues:
            raise InputError(f"{len(labels)} labels for {residues} residues")
    return Chain(protein, {UNNAMED: labels})


def _numbers(lines: list[str]) -> np.ndarray:
    numbers = []
    for place, field in enumerate(_fields(lines), 1):
        if field not in _NO_NUMBER and not (_NUMBER.fullmatch(field) and abs(float(field)) < 1e30):
            raise InputError(f"{field!r} at residue {place} is no number; use ? for none")
        numbers.append(np.nan if field in _NO_NUMBER else float(field))
    return np.array(numbers, np.float32)


def _letters(lines: list[str]) -> str:
    labels = "".join("".join(lines).split())
    if re.fullmatch(r"[\d?](,[\d?])+,?", labels):
        labels = labels.replace(",", "")
    if foreign := re.search(f"(?!{_LABEL})[^{UNLABELLED}]", labels):
        raise InputError(
            f"{foreign[0]!r} at residue {foreign.start() + 1} cannot be a label; "
            "use letters, digits and . + - * _ ~, or ? for none"
        )
    return labels
