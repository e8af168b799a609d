import gzip
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

import zoo
from tests.helpers import FORMATS, UBIQUITIN, needs_samples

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
