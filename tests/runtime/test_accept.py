import io

import numpy as np
import pandas as pd
import pytest
from Bio.Seq import MutableSeq, Seq
from Bio.SeqRecord import SeqRecord

import zoo
from tests.helpers import random_profile

RECORD = SeqRecord(Seq("MKT"), id="a", description="a first one")


@pytest.mark.parametrize(
    ("proteins", "expected"),
    [
        (Seq("MKT"), [("protein_1", "MKT", "")]),
        (RECORD, [("a", "MKT", "first one")]),
        (
            [MutableSeq("MKT"), SeqRecord(Seq("GW"))],
            [("protein_1", "MKT", ""), ("protein_2", "GW", "")],
        ),
        ({"first": "MKT", 2: RECORD}, [("first", "MKT", ""), ("2", "MKT", "first one")]),
        (pd.Series(["MKT"]), [("protein_1", "MKT", "")]),
        (np.array(["MKT"]), [("protein_1", "MKT", "")]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_is_accepted(esm2_8m, proteins, expected):
    assert [(p.id, p.sequence, p.description) for p in esm2_8m.predict_many(proteins)] == expected


@pytest.mark.parametrize(
    ("proteins", "message"),
    [
        (pd.DataFrame({"name": ["a"], "sequence": ["MKT"]}), "DataFrame is not a protein.*zip"),
        ("proteins.fasta", "is a file name"),
        (["PROTEINS.FA.GZ"], "is a file name"),
        ("existing", "is a file name"),
        (zoo.EXAMPLE_FASTA, "zoo.read_proteins"),
        (io.StringIO("MKT\nGW\n"), "zoo.read_proteins"),
        (b"MKT", "decode it"),
        ([("a", "MKT")], "a tuple is not a protein"),
        ({"a": None}, "a NoneType is not a protein"),
        (["Sequence unavailable"], "is text, not a sequence"),
        ("Met Gln Ile", "three-letter codes"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_is_refused(esm2_8m, proteins, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "existing").touch()
    with pytest.raises(zoo.InputError, match=message):
        list(esm2_8m.predict_many(proteins))


def test_a_table_is_read_by_its_column_names():
    profile = random_profile("MKT")
    table = pd.DataFrame(profile, columns=list("ARNDCQEGHILKMFPSTWYV"))
    for same in (table.sort_index(axis=1).assign(position=1), pd.DataFrame(profile)):
        assert (zoo.Protein("p", "MKT", same).profile == profile).all()
    with pytest.raises(zoo.InputError, match="none called 'A'"):
        zoo.Protein("p", "MKT", table.add_prefix("pssm_"))
