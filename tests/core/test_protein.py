import string

import numpy as np
import pytest

import zoo
from zoo.core.sequence import MAX_LENGTH


def test_all_letters_keep_their_place(cnn):
    prediction = cnn.predict(string.ascii_lowercase)
    assert prediction.sequence == string.ascii_uppercase
    assert len(prediction.labels["ss8"]) == 26


@pytest.mark.parametrize(
    ("text", "sequence", "notice"),
    [
        (" 1 mkt ay\n6 IA*", "MKTAYIA", ""),
        ("MK*TA*", "MKXTA", "inner *"),
        ("MK--T.A", "MKTA", "gaps removed"),
    ],
)
def test_cleaning(text, sequence, notice, caplog):
    assert zoo.Protein("p", text).sequence == sequence
    assert notice in caplog.text if notice else not caplog.text


@pytest.mark.parametrize("sequence", ["GATTACA", "GAGAGT" * 20, "A" * 50, "N" * 50])
def test_peptides_and_repeats_are_not_nucleotides(sequence):
    assert zoo.Protein("p", sequence).sequence == sequence


@pytest.mark.parametrize(
    ("sequence", "profile", "message"),
    [
        ("", None, "empty"),
        (float("nan"), None, "a float, not a string"),
        ("MK$T", None, r"'\$' at residue 3"),
        ("MKß", None, "'ß' at residue 3"),
        ("acgtn" * 8, None, "nucleotide"),
        ("ACGU" * 10, None, "nucleotide"),
        ("M" * (MAX_LENGTH + 1), None, "limit of 200,000"),
        ("MKT", -np.ones((20, 3)), r"shape \(20, 3\), not \(3, 20\)"),
        ("MKT", np.full((3, 20), np.nan), "NaN"),
        ("MKT", np.full((3, 20), 0.05), "log-odds, not frequencies"),
        ("MKT", "missing.pssm", "missing.pssm: No such file"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_proteins_are_named(sequence, profile, message):
    with pytest.raises(zoo.InputError, match=f"record 'p'.*{message}"):
        zoo.Protein("p", sequence, profile)
