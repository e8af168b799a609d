import gzip
import io
import tarfile
import zipfile

import pytest

import zoo
from tests.helpers import FORMATS, PROTEIN_G, UBIQUITIN, a3m_text, needs_samples

ALIGNED = ">a\nMK-TW\n>b\nMRATW\n"
SWISS_PROT = """ID   TEST_HUMAN              Reviewed;          12 AA.
AC   P00000;
DE   RecName: Full=Test protein {ECO:1};
FT   a line that Biopython would refuse
SQ   SEQUENCE   12 AA;
     MQIFVKTLTG KT
//
"""
GENPEPT = """LOCUS       XP_1                      12 aa            linear   BCT 01-JAN-2000
DEFINITION  test protein.
VERSION     XP_1.1
FEATURES             Location/Qualifiers
ORIGIN
        1 mqifvktltg kt
//
"""
GENBANK = """LOCUS       NC_1                      12 bp    DNA     linear   BCT 01-JAN-2000
FEATURES             Location/Qualifiers
     CDS             1..12
                     /locus_tag="b1"
                     /product="leader"
                     /translation="MKT"
ORIGIN
        1 atgaaaacct aa
//
"""
EMBL = """ID   X1; SV 1; linear; DNA; STD; PRO; 12 BP.
FH   Key             Location/Qualifiers
FT   CDS             1..12
FT                   /protein_id="CAA1.1"
FT                   /translation="MKT"
SQ   Sequence 12 BP; 7 A; 2 C; 1 G; 2 T; 0 other;
     atgaaaacct aa                                                            12
//
"""
SEQRES = """HEADER    TEST
SEQRES   1 A    4  MSE GLN ILE PHE
SEQRES   1 B    2   DA  DT
SEQRES   1 C    2  GLY TRP
"""
MMCIF = """data_1ABC
loop_
_entity_poly.entity_id
_entity_poly.type
_entity_poly.pdbx_seq_one_letter_code
_entity_poly.pdbx_strand_id
1 'polypeptide(L)'
;(MSE)QI
F
;
A,C
2 polyribonucleotide ACGU B
#
_exptl.method NMR
"""
# Record, name, number and x of each alpha carbon: a gap of two, a skipped number, and a ligand.
RESIDUES = [
    ("HETATM", "MSE", 1, 0.0),
    ("ATOM", "GLN", 2, 3.8),
    ("ATOM", "VAL", 5, 15.2),
    ("ATOM", "LYS", 7, 19.0),
    ("HETATM", "GLU", 301, 50.0),
]
PDB_ATOMS = "".join(
    f"{record:6}{n:5d}  CA  {name} A{n:4d}    {x:8.3f}   0.000   0.000  1.00  0.00           C\n"
    for record, name, n, x in RESIDUES
)
CIF_COLUMNS = (
    "group_PDB id label_atom_id label_alt_id label_comp_id auth_asym_id auth_seq_id "
    "pdbx_PDB_ins_code Cartn_x Cartn_y Cartn_z occupancy B_iso_or_equiv pdbx_PDB_model_num"
)
CIF_ATOMS = (
    "data_x\nloop_\n"
    + "".join(f"_atom_site.{column}\n" for column in CIF_COLUMNS.split())
    + "".join(f"{r} {n} CA . {name} A {n} ? {x} 0 0 1 0 1\n" for r, name, n, x in RESIDUES)
)


@pytest.fixture
def read(tmp_path):
    def read(content, name="in"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(zoo.read_proteins(tmp_path / name))

    return read


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SWISS_PROT * 2, [("P00000", "MQIFVKTLTGKT", "TEST_HUMAN Test protein")] * 2),
        (GENPEPT, [("XP_1.1", "MQIFVKTLTGKT", "test protein")]),
        (GENBANK, [("b1", "MKT", "leader")]),
        (EMBL, [("CAA1.1", "MKT", "")]),
        (">P1;a\ntitle\nMKT\nW*\n>P1;b\n\nGW*\n", [("a", "MKTW", "title"), ("b", "GW", "")]),
        (f">P1;a\n{UBIQUITIN[:60]}\n{UBIQUITIN[60:]}*\n", [("P1;a", UBIQUITIN, "")]),
        (SEQRES, [("in_A", "MQIF", ""), ("in_C", "GW", "")]),
        (MMCIF, [("in_A", "MQIF", ""), ("in_C", "MQIF", "")]),
        (PDB_ATOMS, [("in_A", "MQXXVK", "")]),
        (CIF_ATOMS, [("in_A", "MQXXVK", "")]),
    ],
    ids=lambda value: str(value)[:12],
)
def test_content_tells_the_format_despite_the_extension(read, text, expected, newline):
    proteins = read(text.replace("\n", newline), "in.fasta")
    assert [(p.id, p.sequence, p.description) for p in proteins] == expected


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (ALIGNED, "in.AFA"),
        (gzip.compress(ALIGNED.encode()), "in.a3m.GZ"),
        (">ss_pred\nCCHH\n>q\nMKTW\n>b\nMRTW\n", "in"),
        (a3m_text("MKTW"), "in.fasta"),
    ],
)
def test_an_alignment_is_one_protein_with_a_profile(read, text, name):
    (protein,) = read(text, name)
    assert (protein.id, protein.sequence, protein.profile.shape) == ("in", "MKTW", (4, 20))


@pytest.mark.parametrize("text", [ALIGNED, ">wild\nMKTW\n>inserted\nMKggTW\n"])
def test_rows_that_may_be_a_list_of_proteins_are_one(read, text):
    assert [protein.profile for protein in read(text, "in.fasta")] == [None, None]


def test_read_fasta_gives_every_row_of_aligned_fasta_and_no_profile(tmp_path):
    (tmp_path / "a.afa").write_text(ALIGNED)
    (tmp_path / "b.a3m").write_text(a3m_text(UBIQUITIN))
    assert [p.sequence for p in zoo.read_fasta(tmp_path / "a.afa")] == ["MKTW", "MRATW"]
    with pytest.raises(zoo.InputError, match=r"zoo\.read_proteins"):
        list(zoo.read_fasta(tmp_path / "b.a3m"))


def archives():
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("a.fa", ALIGNED)
    with tarfile.open(fileobj=tarred, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.fa"))
    return [(zipped.getvalue(), "in", "ZIP"), (tarred.getvalue(), "in", "tar archive")]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        *archives(),
        ("@r1\nACGT\n+\nIIII\n", "in", "FASTQ"),
        ("<!DOCTYPE html>\n<p>Not found", "in.fasta", "HTML page"),
        ('{"sequence": "MKT"}', "in", "JSON"),
        ("{\\rtf1 MKT}", "in", "rich text"),
        ("2 4\na  MKTW\nb  MRTW\n", "in", "PHYLIP"),
        ("HMMER3/f [3.3]\nNAME a\n", "in", "HMMER"),
        ("Query profile of sequence 0\nPos\tCns\tA\n", "in.pssm", "MMseqs2 profile"),
        ("id,sequence\na,MKT\n", "in.CSV", "a table"),
        ("id\tposition\tresidue\n", "in", "a result of zoo"),
        ("MKTAY\n", "in.pssm", "not PSSM, despite its name"),
        (GENPEPT[:-8], "in", "cut short"),
        (SWISS_PROT[:-8], "in", "cut short"),
        (SEQRES.replace(" ILE PHE", ""), "in", "cut short"),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_what_is_not_read_is_refused_by_name(read, content, name, message):
    with pytest.raises(zoo.InputError, match=message):
        read(content, name)


@needs_samples
@pytest.mark.parametrize(
    ("name", "sequences"),
    [
        *((name, [UBIQUITIN]) for name in ("three_line.fasta", "nbrf.pir", "protein.gp")),
        *((name, [UBIQUITIN]) for name in ("biomart_unavailable.fasta", "clustal.aln")),
        ("uniprot.txt", [UBIQUITIN[:10]]),
        ("one.pdb", [UBIQUITIN[:5]]),
        ("one.cif", [UBIQUITIN[:5]]),
        ("seqres_short_dna.fasta", [UBIQUITIN]),
        ("gffread_dot_stop.faa", [UBIQUITIN[:30] + "X" + UBIQUITIN[31:]]),
        *((name, [UBIQUITIN, PROTEIN_G]) for name in ("two_queries.a3m", "seqres_long_dna.fasta")),
        ("mpnn_slash_chains.fasta", [UBIQUITIN, PROTEIN_G]),
    ],
)
def test_awkward_samples(name, sequences):
    assert [p.sequence for p in zoo.read_proteins(FORMATS / "awkward" / name)] == sequences
