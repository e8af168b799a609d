import bz2
import gzip
import lzma
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

import zoo
from tests.helpers import DATA, FORMATS, INSULIN, PROTEIN_G, UBIQUITIN, needs_data, needs_samples

CLEAN = ">a first one\nMKTAYI\nAKQ\n>b\nGW\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "in.fa"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [(p.id, p.description, p.sequence) for p in zoo.read_fasta(path)]

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN.replace(">b", "\ufeff>b"),
        gzip.compress(CLEAN.encode()),
        bz2.compress(CLEAN.encode()),
        lzma.compress(CLEAN.encode()),
        "; note\n\n> a first one \n  1 mkt ayi\n; more\n  7 akq*\n\n>b\nG\tW*",
    ],
)
def test_files_as_people_save_them(read, content):
    assert read(content) == [("a", "first one", "MKTAYIAKQ"), ("b", "", "GW")]


@given(
    st.lists(
        st.tuples(
            st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1),
            st.text("DEFHIKLMPQRSVWXYZBJO", min_size=1, max_size=200),
        ),
        min_size=1,
    ),
    st.integers(1, 80),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
)
def test_records_survive_any_wrapping(read, records, width, newline):
    lines = [line for name, s in records for line in [f">{name}", *textwrap.wrap(s, width)]]
    assert read(newline.join(lines)) == [(name, "", sequence) for name, sequence in records]


@given(st.binary(max_size=60) | st.text(">;#*-1 \nMKz\0é").map(str.encode))
def test_any_bytes_give_proteins_or_an_input_error(read, content):
    try:
        proteins = read(content)
    except zoo.InputError as error:
        assert "in.fa" in str(error)
    else:
        assert proteins and all(sequence.isupper() for *_, sequence in proteins)


def test_a_bare_sequence_is_named_after_its_file(read):
    assert read(textwrap.fill(UBIQUITIN, 60)) == [("in", "", UBIQUITIN)]


def test_duplicates_stay_and_empty_records_are_reported(read, caplog):
    assert [s for *_, s in read(b">a\nMK\n>gone\n*\n>a caf\xe9\nMW\n>\nMY")] == ["MK", "MW", "MY"]
    assert "record 'gone' is empty" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no sequence found"),
        (">a\n>b\n", "no sequence found"),
        (CLEAN.encode("utf-16"), "binary or UTF-16"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged gzip"),
        ("My proteins\n" + CLEAN, "text before the first header"),
        (">a\nMKT>b\nGW", "record 'a': '>' at residue 4"),
        ("SIINFEKL\nGILGFVFTL\n", "one sequence or several"),
        ("p1 MKTAYIAKQR\n", "one sequence or several"),
        ("NLVPMVATV\nGILGFVFTL\n", "one sequence or several"),
        (f"{UBIQUITIN}\n{PROTEIN_G}\n", "one sequence or several"),
        (f"{UBIQUITIN}\n\n{PROTEIN_G}\n", "one sequence or several"),
        (f"{UBIQUITIN[:60]}\n\n{PROTEIN_G}\n", "one sequence or several"),
        (f"{INSULIN[:50]}\n{INSULIN[50:100]}\n\n{PROTEIN_G[:50]}\n", "one sequence or several"),
        (f"{UBIQUITIN}\n{UBIQUITIN[:-1]}A\n{PROTEIN_G}", "one sequence or several"),
        (f"{UBIQUITIN} {PROTEIN_G}", "one sequence or several"),
        (f"1 {UBIQUITIN}\n2 {PROTEIN_G}", "one sequence or several"),
        (f"Ubiquitin {UBIQUITIN}", "have a name in it"),
        (f"GFP {UBIQUITIN}", "have a name in it"),
        (f"Ubiquitin\n{UBIQUITIN}", "have a name in it"),
        (f">a\nactin {UBIQUITIN}", "'actin MQIF.* is text, not a sequence"),
        (f">a\nMyosin heavy chain\n{UBIQUITIN}", "'Myosin heavy chain' is text"),
        (f">a\nUbiquitin\n{UBIQUITIN}", "'Ubiquitin' is text"),
        (">a\nhypothetical protein", "is text, not a sequence"),
        (">a\nMet Gln Ile", "three-letter codes"),
        ("MET GLN ILE PHE\n1 5", "three-letter codes"),
        (">a\nH-Met-Gln-Ile-OH", "three-letter codes"),
        (">a\nMetGlnIle", "three-letter codes"),
        (">a\nMETGLNILEPHE", "three-letter codes"),
        (">a\nMKT(SEP)AY", "write the letter of its parent"),
        (">a\n" + "CCCCHHHHHHHHCCEEEEECC" * 2, "labels of structure or topology"),
        (f"{CLEAN}>c\nMKTAYIAK\nCCHHHHCC", "record 'c' has a line of labels"),
        (f">a\n{UBIQUITIN}\n{'i' * 30}{'H' * 20}{'o' * 25}", "has a line of labels"),
        (f">a\n{UBIQUITIN[:60]}\n{'Q' * 60}", "could be labels or a repeat"),
        (f">{'x' * 900_000}\nMKT", "over the limit of 1,000 characters"),
        (">big\n" + "MKTAYIAKQR\n" * 20_001, "record 'big': longer than the limit"),
        (">big\n" + "M" * 3_000_000, "record 'big': longer than the limit"),
    ],
    ids=lambda value: repr(value[:16]),
)
def test_bad_files_name_their_cause(read, content, message):
    with pytest.raises(zoo.InputError, match=rf"in\.fa: .*{message}"):
        read(content)


@needs_samples
def test_real_files():
    for path in FORMATS.glob("*.faa"):
        headers = [line[1:].split()[0] for line in path.read_text().splitlines() if line[:1] == ">"]
        assert [protein.id for protein in zoo.read_fasta(path)] == headers


def test_compression_is_told_by_content(tmp_path):
    (tmp_path / "unpacked.fa.gz").write_text(CLEAN)
    with xopen(tmp_path / "packed.fa", "w", format="zst", threads=0) as file:
        file.write(CLEAN)
    for path in tmp_path.iterdir():
        assert [p.sequence for p in zoo.read_fasta(path)] == ["MKTAYIAKQ", "GW"]


def test_ids_in_another_encoding_stay_apart(read):
    ids = [id for id, *_ in read(">protéine_A é\nMK\n>protèine_A\nMW".encode("cp1252"))]
    assert ids == ["prot\\xe9ine_A", "prot\\xe8ine_A"]


@pytest.mark.parametrize(
    "text",
    [
        textwrap.fill(INSULIN, 45),
        textwrap.fill(INSULIN, 50).replace("\n", "\n\n"),
        " ".join(textwrap.wrap(INSULIN, 10)),
        " ".join(INSULIN),
        INSULIN.capitalize(),
        f"1 {' '.join(textwrap.wrap(INSULIN[:60].lower(), 10))}\n61 {INSULIN[60:70].lower()} "
        + " ".join(textwrap.wrap(INSULIN[70:].lower(), 10)),
        f"10 20 30 40 50\n{INSULIN[:50]}\n\n60 70 80 90 100 110\n{INSULIN[50:]}",
    ],
)
def test_one_sequence_without_a_header_in_any_layout(read, text):
    assert read(text) == [("in", "", INSULIN)]


@pytest.mark.parametrize("labels", ["CHE", "iHo", "SO.", "010", "abc", "BEB", "NYN", "..."])
@pytest.mark.parametrize("width", [60, 80])
def test_labels_never_become_residues(read, labels, width, caplog):
    line = labels[0] * 30 + labels[1] * 20 + labels[2] * 26
    record = f">u\n{textwrap.fill(UBIQUITIN, width)}\n{textwrap.fill(line, width)}\n"
    assert read(record) == [("u", "", UBIQUITIN)]
    assert "its labels are ignored" in caplog.text


def test_several_lines_of_labels(read):
    assert read(">p\nMKTAYIAK\nCCHHHHCC\nEEBBBEEE\n") == [("p", "", "MKTAYIAK")]


@pytest.mark.parametrize(
    "sequence",
    ["M" + "Q" * 119, "GGGGS" * 23 + "GGGGC", UBIQUITIN[:60] + "Q" * 59, "ALA" * 40, "MNAN" * 30],
    ids=lambda sequence: sequence[:8],
)
def test_repeats_are_not_taken_for_labels(read, sequence):
    assert read(f">p\n{textwrap.fill(sequence, 60)}") == [("p", "", sequence)]


@pytest.mark.parametrize(
    "text", ["Sequence unavailable", "N/A", "NA", "nan", "None", "No sequence found.", "NOT FOUND"]
)
def test_a_placeholder_is_skipped(read, text, caplog):
    assert read(f">gone\n{text}\n>b\nGW") == [("b", "", "GW")]
    assert f"record 'gone' holds {text!r} in place of a sequence" in caplog.text


def test_nucleic_acids_of_the_pdb_are_skipped(read, caplog):
    text = f">1x_A mol:na length:6\nGA07CT\n>1x_B mol:na\n{'ACGT' * 9}\n>1x_C mol:protein\nGW"
    assert [id for id, *_ in read(text)] == ["1x_C"]
    assert caplog.text.count("is not a protein; skipped") == 2


def test_a_dot_is_a_stop_unless_the_row_is_aligned(read):
    rows = read(">stop\nMK.TA.\n>gaps\nMK.T-A\n>run\nMK...TA")
    assert [sequence for *_, sequence in rows] == ["MKXTA", "MKTA", "MKTA"]


@pytest.mark.parametrize("mark", ":/")
def test_each_chain_of_a_complex_is_a_protein(read, mark):
    assert read(f">c two\nMKT{mark}GW\nY") == [("c_1", "two", "MKT"), ("c_2", "two", "GWY")]


@needs_data
def test_every_real_protein_is_read_as_it_is():
    patterns = ["natural/*", "proteomes/*", "uniswiss/*", "disprot/*.fasta", "qi2012/*.seq.faa"]
    for path in (path for pattern in patterns for path in DATA.glob(pattern)):
        records = ("\n" + path.read_text()).split("\n>")[1:]
        expected = ["".join(record.split("\n")[1:]).upper() for record in records]
        assert [protein.sequence for protein in zoo.read_fasta(path)] == expected, path
    for pattern in ["tmbed/*.fasta", "caid3/*.fasta", "dna/*", "ppi/*", "gpsite/*"]:
        for path in DATA.glob(pattern):
            expected = path.read_text().splitlines()[1::3]
            assert [protein.sequence for protein in zoo.read_fasta(path)] == expected, path


def test_the_last_line_of_a_sequence_is_no_placeholder(read):
    assert read(f">p\n{INSULIN[:60].lower()}\nnan") == [("p", "", INSULIN[:60] + "NAN")]
