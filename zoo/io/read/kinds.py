"""What a file is: by its content where that is unambiguous, else by its extension."""

import re
from enum import Enum
from pathlib import Path

from zoo.core.errors import InputError
from zoo.core.lookalikes import are_labels
from zoo.core.sequence import AMINO_ACIDS
from zoo.io.read.alignment import ANNOTATION_ROWS, COLABFOLD_HEADER, match_columns
from zoo.io.read.pssm import is_pssm_start
from zoo.io.read.records import (
    COMMENTS,
    USUAL_WIDTHS,
    sequence_above_labels,
    split_header,
    split_records,
)
from zoo.io.read.text import TextFile, split_lines, suffix


class Kind(Enum):
    """The formats that are read. Each value is the name that messages use."""

    FASTA = "FASTA"
    THREE_LINE = "three-line FASTA"
    PIR = "PIR"
    GENBANK = "GenBank"
    EMBL = "EMBL"
    SWISS_PROT = "Swiss-Prot"
    PDB = "PDB"
    MMCIF = "mmCIF"
    PSSM = "PSSM"
    MTX = ".mtx"
    HHM = ".hhm"
    STOCKHOLM = "Stockholm"
    A3M = "A3M or aligned FASTA"
    CLUSTAL = "Clustal"

    @property
    def is_profile(self) -> bool:
        return self in PROFILE_EXTENSIONS.values()


PROFILE_EXTENSIONS = {
    ".pssm": Kind.PSSM,
    ".mtx": Kind.MTX,
    ".sto": Kind.STOCKHOLM,
    **dict.fromkeys((".a3m", ".a2m", ".afa", ".aln"), Kind.A3M),
    ".clw": Kind.CLUSTAL,
    ".hhm": Kind.HHM,
}
"""From the most to the least preferred, where a protein has several files."""
FASTA_EXTENSIONS = (".fasta", ".fa", ".faa", ".fas")

_LATER_LINE = r"(?!>)(?:[^>\n].*\n|\n)*?"
"""Any lines, as long as none of them is a FASTA header."""
_SIGNATURES = {
    Kind.STOCKHOLM: r"# STOCKHOLM",
    Kind.CLUSTAL: r"CLUSTAL\b|(MUSCLE|PROBCONS|MSAPROBS|Kalign|Biopython) .*alignment",
    Kind.HHM: r"HH(search|blits) \d",
    Kind.MTX: r"\d+ *\n\S+ *\n\d\S*e",
    # The second line is a title. Where it is residues, this is FASTA with an unlucky id.
    Kind.PIR: r">(P1|F1|D[1LC]|R[LC]|N3|XX);.*\n(?![A-Z]{30,} *\n).*\n[^>]*\*",
    Kind.EMBL: r"ID   .* BP\.",
    Kind.SWISS_PROT: r"ID   .* AA\.",
    Kind.GENBANK: _LATER_LINE + r"LOCUS  +\S",
    Kind.MMCIF: r"(#.*\n|\n)*data_",
    Kind.PDB: _LATER_LINE + r"(HEADER    |REMARK +\d|SEQRES +\d|(ATOM  |HETATM) *\d+ )",
}

_WRITE_FASTA = "save the sequences as FASTA"
_UNREAD_SIGNATURES = {
    r"PK\x03\x04": "a ZIP archive, or an Excel or Word file; unpack it, or " + _WRITE_FASTA,
    r"(?s:.{257})ustar": "a tar archive; unpack it",
    r"\\xd0\\xcf\x11": "an Excel or Word file; " + _WRITE_FASTA,
    r"%PDF-": "a PDF file; " + _WRITE_FASTA,
    r"\{\\rtf": "a rich text (RTF) file; save it as plain text",
    r"(?i:<!doctype html|<html)": "an HTML page, perhaps from a failed download",
    r"<\?xml": "an XML file; " + _WRITE_FASTA,
    r'\{"id":.*"sequence":.*"model":': "a result of zoo; zoo convert writes it in other formats",
    r'\{\s*"|\[\s*[{"]': "a JSON file; " + _WRITE_FASTA,
    r"BAM\x01|@(HD|SQ)\t": "a SAM or BAM file of reads, not proteins",
    r"@.*\n.*\n\+": "a FASTQ file of reads, not proteins",
    r"##gff-version": "a GFF file of features, not sequences",
    r"##fileformat=VCF": "a VCF file of variants, not sequences",
    r"(?i:#NEXUS)": "a NEXUS file; save the alignment as FASTA",
    r"\d+ +\d+ *\n[A-Za-z]\S* +[-A-Za-z]": "a PHYLIP file; save the alignment as FASTA",
    r"PileUp|!![AN]A_|(?!>).*MSF: +\d": "a GCG or MSF file; save the alignment as FASTA",
    r"HMMER\d": "a HMMER model; give the alignment that it was built from",
    r"Query +\S.*\nMatch_columns": "an HH-suite report (.hhr); give its A3M or .hhm file",
    r"(PSI|T)?BLAST[NPX]? \d": "a BLAST report; give the PSSM of psiblast -out_ascii_pssm",
    r"Query profile of sequence|Pos\tCns\t": (
        "an MMseqs2 profile, which holds a consensus in place of the protein; "
        "give the alignment, from mmseqs result2msa"
    ),
    r"==== Secondary Structure Definition": "a DSSP file, for zoo train and zoo evaluate",
    r"# PSIPRED|Conf: \d": "a prediction in PSIPRED's format; give its FASTA file",
    r"id\t(position|length)\t|(# \w+: .*\n)*# Under the labels|JALVIEW_ANNOTATION": (
        "a result of zoo; give its FASTA file"
    ),
}
_UNREAD_EXTENSIONS = {
    **dict.fromkeys((".csv", ".tsv"), "a table (CSV or TSV); " + _WRITE_FASTA),
    **dict.fromkeys((".npy", ".npz"), "a NumPy file; in Python, give the array as the profile"),
}
_SEQUENCE_EXTENSIONS = ".txt .seq .pep .aa .fna .3line .pir .gb .gbk .gp .embl .dat .pdb .ent .cif"


def looks_like_a_file_name(text: str) -> bool:
    extensions = {*PROFILE_EXTENSIONS, *FASTA_EXTENSIONS, *_UNREAD_EXTENSIONS}
    return suffix(Path(text)) in extensions.union(_SEQUENCE_EXTENSIONS.split())


def kind_of(file: TextFile, by_extension: bool = True) -> Kind:
    """Raises an InputError that names a format which is known but not read."""
    start = file.start.lstrip()
    for signature, reason in _UNREAD_SIGNATURES.items():
        if re.match(signature, start):
            raise InputError(f"this is {reason}")
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, start):
            return kind
    lines = split_lines(start)
    if lines and is_pssm_start(lines[0]):
        return Kind.PSSM
    extension = suffix(file.path) if by_extension else ""
    if not next((line for line in lines if not line.startswith(COMMENTS)), ">").startswith(">"):
        if extension in _UNREAD_EXTENSIONS and re.search("[,;\t]", start):
            raise InputError(f"this is {_UNREAD_EXTENSIONS[extension]}")
        if PROFILE_EXTENSIONS.get(extension):
            raise InputError(f"this is not {PROFILE_EXTENSIONS[extension].value}, despite its name")
        return Kind.FASTA
    if PROFILE_EXTENSIONS.get(extension) is Kind.A3M or _is_a3m(start, lines):
        return Kind.A3M
    return Kind.THREE_LINE if extension == ".3line" or _has_labels(lines) else Kind.FASTA


def _is_a3m(start: str, lines: list[str]) -> bool:
    """Equal rows with gaps are not enough: people also predict each row of an alignment."""
    if lines and COLABFOLD_HEADER.match(lines[0]):
        return True
    first_alignment, nul, _ = start.partition("\0")
    records = list(split_records(split_lines(first_alignment)))
    if any(split_header(header or "", "")[0] in ANNOTATION_ROWS for header, _ in records):
        return True
    rows = ["".join(body) for _, body in records]
    if len(rows) < 2 or not rows[0].isupper():
        return False
    # The last row may be cut short.
    widths = [len(match_columns(row)) for row in rows]
    if set(widths[:-1]) != {len(rows[0])} or widths[-1] > widths[0]:
        return False
    has_insertions = any(len(row) > len(rows[0]) for row in rows)
    ends_like_mmseqs = bool(nul) and widths[-1] == widths[0]
    return ends_like_mmseqs or (has_insertions and any("-" in row for row in rows))


def _has_labels(lines: list[str]) -> bool:
    bodies = [body for _, body in split_records(lines)]
    labelled = [body for body in bodies if sequence_above_labels(body)]
    if not labelled or len(labelled) < len(bodies) / 2:
        return False
    if all(map(_could_be_a_wrapped_repeat, labelled)):
        raise InputError(
            "the last lines of a record could be labels or a repeat of residues; "
            "put each sequence on one line or, for labels, name the file .3line"
        )
    return True


def _could_be_a_wrapped_repeat(body: list[str]) -> bool:
    is_wrapped = len(body[0]) in USUAL_WIDTHS and len(body[-1]) == len(body[0])
    return is_wrapped and set(body[-1]) <= set(AMINO_ACIDS) and not are_labels(body[-1])
