import os
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import zoo
from tests.helpers import (
    FORMATS,
    PROTEIN_G,
    UBIQUITIN,
    a3m_text,
    mutated,
    needs_program,
    needs_samples,
    pssm_text,
    random_profile,
)
from zoo.core.features import encode
from zoo.io.read.alignment import parse_a3m, query_columns
from zoo.io.read.log_odds import log_odds
from zoo.io.read.profile_folder import ProfileFolder
from zoo.io.read.profiles import read_profile

PSSM = pssm_text("MKT", random_profile("MKT"))


@pytest.fixture
def read(tmp_path):
    def read(text, sequence):
        (tmp_path / "profile").write_text(text)
        return read_profile(tmp_path / "profile", sequence)

    return read


@given(arrays(int, (3, 20), elements=st.integers(-16, 13)), st.sampled_from([3, 4]))
def test_both_pssm_layouts(read, scores, width):
    assert read(pssm_text("MXT", scores, width), "MUT").tolist() == scores.tolist()


def test_mtx(read):
    row = " ".join(str(100 * column) for column in range(28))
    scores = read("\n".join(["2", "MK", *["2.670000e-03"] * 12, row, row]), "MK")
    assert scores[0, :5].tolist() == [1, 16, 13, 4, 3]  # A, R, N, D, C in NCBI's order.


@pytest.mark.parametrize(
    "text",
    [
        ">q\nMKTW\n>a\nMRaaT-\n>b\n-KSWy\n",
        "#4\t1\n>101\nMKTW\n>a\nMRaaT-\n\0>101\nMKTW\n>b\n-KSW\n\0",
        "; from a database\n>ss_pred\nCC\nHH\n>ss_conf\n9876\n>q\nMK\nTW\n>a\nMRaaT-\n>b\n-KSW\n",
        ">a\nmraat-\n>q\nmk--tw\n>b\n-k--sw\n",
        "# STOCKHOLM 1.0\nq MK..\na MRaa\nb -K..\n#=GC RF xx..\n\nq TW\na T-\nb SW\n//\n",
        "CLUSTAL W (1.83)\n\nq   MK\na   MR\nb   -K\n     :\n\nq   TW\na   T-\nb   SW\n",
        ">z\nGGG\n>y\nGAG\n\0>q\nMKTW\n>a\nMRaaT-\n>b\n-KSW\n\0",
        ">q_consensus\nMRSW\n>q\nMKTW\n>a\nMRaaT-\n>b\n-KSW\n",
        "# STOCKHOLM 1.0\nz GGG\n//\n# STOCKHOLM 1.0\nq MKTW\na MRT-\nb -KSW\n//\n",
    ],
)
def test_every_alignment_format_gives_one_profile(read, text):
    assert (read(text, "MKTW") == log_odds(["MKTW", "MRT-", "-KSW"])).all()


def test_an_alignment_without_homologues_is_no_profile(read):
    assert read(">q\nMKTW\n>again\nMKTW\n", "MKTW") is None


def test_columns_that_only_the_query_reaches_score_as_blosum62():
    scores = log_odds(["MKTWX", "MRS--"])
    assert (scores[3:] == encode(zoo.Protein("p", "WX")).profile).all()


def test_a_crowd_of_near_copies_does_not_outvote_a_relative():
    crowd = ["A" + mutated(UBIQUITIN, 0.01, seed) for seed in range(200)]
    relatives = ["W" + mutated(UBIQUITIN, 0.6, seed) for seed in range(2)]
    assert log_odds([*crowd, *relatives])[0, 17] >= 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PSSM.replace(" K  ", " A  ", 1).replace("2 K", "2 A"), "PSSM has no rows"),
        (PSSM.replace("2 K", "2 A"), "residue 2 is A there and K in the protein"),
        (pssm_text("MK", random_profile("MK")), "it has 2 residues and the protein 3"),
        (PSSM.replace("2 K", "4 K"), "row 2 of the PSSM is damaged"),
        (PSSM.replace("3 T  ", "3 T     1"), "row 3 of the PSSM has another number"),
        (PSSM + PSSM, "several matrices"),
        (">q\nMKT\n>a\nMKTAY\n", "not an alignment: 'a' has 5 columns, not 3"),
        ("#2,1\t1,1\n>101\t102\nMKT\n", "complex"),
        ("# STOCKHOLM 1.0\nq MKT\n", "cut short"),
        ("3\nMKT\n1e-3\n", "does not hold 3 whole rows"),
        ("CLUSTAL W (1.83)\n\n", "no sequences"),
        ("hello", "not a PSSM"),
        ("", "empty"),
    ],
    ids=lambda value: repr(value[-14:]),
)
def test_bad_profiles_name_their_cause(read, text, message):
    with pytest.raises(zoo.InputError, match=f"profile: .*{message}"):
        read(text, "MKT")


def test_a_folder_is_searched_by_id(tmp_path):
    folder = tmp_path / "profiles"
    folder.mkdir()
    for name in ("a.1.a3m", "a.1.pssm", "a.1.fasta", "sp_P1_X.a3m.gz", "b.fasta", "../up.pssm"):
        (folder / name).write_text(">a\nMKT\n")
    profiles = ProfileFolder(folder)
    assert [profiles.find(i).name for i in ("a.1", "sp|P1|X")] == ["a.1.pssm", "sp_P1_X.a3m.gz"]
    for missing in ("b", "../up"):
        with pytest.raises(zoo.InputError, match=f"record '{missing}': no profile"):
            profiles.find(missing)


@needs_samples
def test_real_profiles_favour_their_own_residues():
    paths = [p for p in FORMATS.iterdir() if p.suffix in (".pssm", ".mtx", ".a3m", ".sto")]
    assert len(paths) >= 9
    for path in paths:
        residues, scores = encode(next(zoo.read_proteins(path)))
        assert 2.5 < scores[residues < 20, residues[residues < 20]].mean() < 7, path
        assert -2.5 < scores.mean() < -0.7, path


@needs_samples
@needs_program("psiblast")
@needs_program("hhmake")
@pytest.mark.parametrize(
    "name", ["colabfold_1K0N", "hhpred_ss_dssp", "openproteinset_1a00", "rosettafold_ss_pred"]
)
def test_log_odds_are_close_to_psiblasts(name, tmp_path):
    (aligned,) = parse_a3m((FORMATS / f"{name}.a3m").read_text())
    rows = query_columns(aligned, aligned[0][1])
    (tmp_path / "msa").write_text("".join(f">s{n}\n{row}\n" for n, row in enumerate(rows)))
    (tmp_path / "query").write_text(f">query\n{rows[0]}\n")
    command = ["psiblast", "-in_msa", "msa", "-subject", "query", "-out_ascii_pssm", "pssm"]
    environment = os.environ | {"BLAST_USAGE_REPORT": "false"}
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
    subprocess.run(["hhmake", "-i", "msa", "-o", "hhm", "-v", "0"], cwd=tmp_path, check=True)
    theirs = read_profile(tmp_path / "pssm", rows[0])
    for ours in (log_odds(rows), read_profile(tmp_path / "hhm", rows[0])):
        assert np.corrcoef(theirs.ravel(), ours.ravel())[0, 1] > 0.95
        assert np.abs(theirs - ours).mean() < 0.5


def as_input(tmp_path, text, name="in.a3m"):
    (tmp_path / name).write_text(text)
    return list(zoo.read_proteins(tmp_path / name))


@pytest.mark.parametrize("name", ["ss_1", "x_consensus", "sa_1", "aa_1"])
def test_the_first_row_is_the_query_whatever_its_name(tmp_path, name):
    assert [p.sequence for p in as_input(tmp_path, a3m_text(UBIQUITIN, name))] == [UBIQUITIN]


def test_each_alignment_of_a_file_is_a_protein(tmp_path):
    proteins = as_input(tmp_path, f"{a3m_text(UBIQUITIN)}\0{a3m_text(PROTEIN_G)}\0")
    assert [(p.id, p.sequence) for p in proteins] == [("in_1", UBIQUITIN), ("in_2", PROTEIN_G)]


def test_an_x_that_mmseqs_wrote_as_a_gap(read, tmp_path):
    text = ">q\nMK-W\n>a\nMRaaT-\n"
    assert (read(text, "MKXW") == log_odds(["MKXW", "MRT-"])).all()
    with pytest.raises(zoo.InputError, match="another sequence"):
        read(text, "MKTW")
    with pytest.raises(zoo.InputError, match="first row has a gap"):
        as_input(tmp_path, text)


def test_a_pssm_that_is_cut_short_is_no_shorter_protein(read, tmp_path):
    lines = pssm_text(UBIQUITIN, random_profile(UBIQUITIN)).splitlines(keepends=True)
    with pytest.raises(zoo.InputError, match="cut short"):
        as_input(tmp_path, "".join(lines[:40]), "in.pssm")
    assert read("".join(lines[:-3]), UBIQUITIN).shape == (76, 20)


@needs_program("hhmake")
def test_an_hhm_file_gives_its_query_or_a_reason(tmp_path):
    (tmp_path / "a").write_text(a3m_text(UBIQUITIN))
    subprocess.run(["hhmake", "-i", "a", "-o", "b", "-v", "0"], cwd=tmp_path, check=True)
    text = (tmp_path / "b").read_text()
    (protein,) = as_input(tmp_path, text, "in")
    assert protein.sequence == UBIQUITIN and protein.profile is not None
    for damaged, message in [(text[:-900], "cut short"), (text + text, "several models")]:
        with pytest.raises(zoo.InputError, match=message):
            as_input(tmp_path, damaged, "in")
