"""The protein chains of PDB and mmCIF files, through Biopython.

A file's own list of sequences comes first, as it includes the residues that have no coordinates.
"""

import io
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from zoo.core.errors import InputError
from zoo.io.read.databases import parse_records, parsing
from zoo.io.read.fasta import Entry
from zoo.io.read.text import TextFile, stem

_ENTITY_POLY = re.compile(r"(?ms)^(loop_\s+)?_entity_poly\..*?(?=^loop_|^_(?!entity_poly\.)|\Z)")
_NEIGHBOURS_DISTANCE = 4.3
"""Ångströms between the alpha carbons of bonded residues, at most."""


def parse_pdb(file: TextFile) -> Iterator[Entry]:
    from Bio.PDB.PDBParser import PDBParser

    text = file.whole()
    # Old files have a line number after column 70.
    seqres = [line[:70] for line in re.findall("(?m)^SEQRES.*", text)]
    if not seqres:
        yield from _from_atoms(file, text, PDBParser(), "PDB")
        return
    declared = {line[11:12]: line[13:17].strip() for line in seqres}
    for record in parse_records("\n".join(seqres), "pdb-seqres", "PDB"):
        chain, sequence = record.annotations["chain"], str(record.seq)
        if declared[chain].isdigit() and len(sequence) != int(declared[chain]):
            raise InputError(f"the SEQRES lines of chain {chain!r} are cut short or damaged")
        yield _chain(file, chain, sequence)


def parse_mmcif(file: TextFile) -> Iterator[Entry]:
    from Bio.PDB.MMCIF2Dict import MMCIF2Dict
    from Bio.PDB.MMCIFParser import MMCIFParser

    text = file.whole()
    with parsing("mmCIF"):
        # One category alone, as parsing the atoms of a ribosome takes a minute.
        category = _ENTITY_POLY.search(text)
        table = MMCIF2Dict(io.StringIO(f"data_\n{category[0] if category else ''}"))
    sequences = table.get("_entity_poly.pdbx_seq_one_letter_code", ["?"])
    if {"?", "."} & set(sequences):
        yield from _from_atoms(file, text, MMCIFParser(), "mmCIF")
        return
    numbers = [str(number) for number in range(1, len(sequences) + 1)]
    chains = table.get("_entity_poly.pdbx_strand_id", numbers)
    types = table.get("_entity_poly.type", ["polypeptide"] * len(sequences))
    for sequence, names, type in zip(sequences, chains, types, strict=True):
        letters = re.sub(
            r"\((\w+)\)", lambda code: _letter(code[1]) or "X", "".join(sequence.split())
        )
        for name in names.split(","):
            yield _chain(file, name, letters if "peptide" in type else "")


def _chain(file: TextFile, name: str, sequence: str) -> Entry:
    """Biopython spells a nucleic acid with X alone."""
    protein_id = f"{stem(file.path)}_{name.strip()}" if name.strip() else stem(file.path)
    return Entry(protein_id, sequence, is_protein=bool(sequence.strip("X")))


def _letter(code: str) -> str | None:
    """A modified residue gets its parent's."""
    from Bio.Data.PDBData import protein_letters_3to1_extended

    return protein_letters_3to1_extended.get(code)


def _from_atoms(file: TextFile, text: str, parser: Any, format: str) -> Iterator[Entry]:
    """Biopython's own reader of atoms drops whatever follows a fall in the numbering."""
    with parsing(format):
        chains = list(next(iter(parser.get_structure("", io.StringIO(text))), []))
    for chain in chains:
        residues = _peptide_residues(list(chain))
        letters = [_letter(residue.resname) or "X" for residue in residues]
        gaps = ["X" * _missing_between(*pair) for pair in pairwise(residues)]
        if residues:
            yield _chain(file, chain.id, "".join(map(str.__add__, letters, [*gaps, ""])))


def _peptide_residues(residues: list[Any]) -> list[Any]:
    """Without water, ions and ligands, even those that are free amino acids."""
    linked = {id(r) for pair in pairwise(residues) if _are_bonded(*pair) for r in pair}
    return [
        residue
        for residue in residues
        if id(residue) in linked or (residue.id[0] == " " and _letter(residue.resname))
    ]


def _are_bonded(first: Any, second: Any) -> bool:
    have_alpha_carbons = all("CA" in r and r.resname != "CA" for r in (first, second))
    return have_alpha_carbons and first["CA"] - second["CA"] < _NEIGHBOURS_DISTANCE


def _missing_between(first: Any, second: Any) -> int:
    """Numbering schemes, such as those of antibodies, skip numbers where no residue is missing."""
    return 0 if _are_bonded(first, second) else max(0, second.id[1] - first.id[1] - 1)
