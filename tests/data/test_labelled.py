import gzip

import numpy as np
import pytest

import zoo
from tests.helpers import FORMATS, UBIQUITIN, needs_samples
from zoo.data.labelled import read_labelled
from zoo.data.task_choice import task_to_train, tasks_to_score, with_tasks
from zoo.tasks.own import own_task

DSSP = """\
==== Secondary Structure Definition by the program DSSP, NKI version 4.6.1 ==== DATE=2027-01-02
  #  RESIDUE AA STRUCTURE BP1 BP2  ACC     N-H-->O    O-->H-N
    1   -1 A M              0   0  200      0, 0.0     2,-0.3
    2    1AA a  H  >  +     0   0   20     -2,-0.3     4,-2.0
    3        !              0   0    0      0, 0.0     0, 0.0
    4 1005 A P  PP    -     0   0   40      0, 0.0     2,-0.1
    5        !*             0   0    0      0, 0.0     0, 0.0
    6    1 B K  E     -a   29   0A   9     26,-1.4    28,-2.6
"""


@pytest.fixture
def read(tmp_path):
    def read(text, labels=None):
        (tmp_path / "in.txt").write_bytes(text.encode())
        (tmp_path / "labels.txt").write_text(labels or "")
        return read_labelled([tmp_path / "in.txt"], labels and tmp_path / "labels.txt")

    return read


def records(chains):
    return [(c.protein.id, c.protein.sequence, *c.labels.values()) for c in chains]


@pytest.mark.parametrize(
    "files",
    [
        [">a first\nMKTA\n01?0\n>b\nWW\n11\n"],
        ["\ufeff>a\r\nmkt\r\na\r\n01?\r\n0\r\n\r\n>b\r\nWW*\r\n1 1"],
        [">a\nMKTA\n>b\nWW\n", ">b\n11\n>a\n01\n?0\n"],
    ],
)
def test_every_layout_gives_the_same_chains(read, files):
    assert records(read(*files)) == [("a", "MKTA", "01?0"), ("b", "WW", "11")]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([">a\nMK\n01\n>b\nMKT\n01\n"], "in.txt: record 'b': 2 labels for 3 residues"),
        ([">a\nMKT\n>b\nMKT\n010\n"], "record 'a': expected the sequence, then its labels"),
        ([f">a\n{UBIQUITIN[:38]}\n{UBIQUITIN[38:]}\n"], "record 'a': expected the sequence"),
        ([">a\nMKT\n0=1\n"], "record 'a': '=' at residue 2 cannot be a label"),
        ([">a\nMKT\n", ">a\n01\n"], "labels.txt: record 'a': 2 labels for 3"),
        ([">a\nMKT\n", ">b\n010\n"], "record 'a': no labels of that name"),
        ([">a\nMKT\n", ">a\n010\n>b\n0\n"], "record 'b': no sequence of that name"),
        (["data_1ABC\n_entry.id 1ABC\n"], "--output-format dssp"),
        ([DSSP[:-40]], "no row of a DSSP table"),
        ([">a\nMKT\n0.1 0.2\n"], "record 'a': 2 labels for 3 residues"),
        ([">a\nMKT\n0.1 inf 0.2\n"], "record 'a': 'inf' at residue 2 is no number"),
        ([">a\nMKT\n0,1 0,25 0,2\n"], "record 'a': 6 labels for 3 residues"),
        ([""], "no labelled sequence"),
    ],
)
def test_a_bad_file_is_named_with_its_record(read, files, message):
    with pytest.raises(zoo.InputError, match=message):
        read(*files)


def test_dssp_files_in_a_folder(tmp_path):
    (tmp_path / "1abc.dssp.gz").write_bytes(gzip.compress(DSSP.encode()))
    (tmp_path / "notes.txt").write_text("not DSSP")
    chains = read_labelled([tmp_path])
    assert [record[:6] for record in records(chains)] == [
        ("1abc_A", "MCP", "CHP", "CHC", "EBE", "EEE"),
        ("1abc_B", "K", "E", "E", "E", "B"),
    ]
    assert task_to_train(chains, None).name == "ss8"
    with pytest.raises(zoo.InputError, match="only a DSSP file of one chain gives rsa"):
        with_tasks(chains, [task_to_train(chains, "rsa")])
    assert task_to_train(chains, "ss9").letters == "CEHP"
    assert with_tasks(chains, [zoo.TASKS["ss3"]])[0].labels == {"ss3": "CHC"}


@needs_samples
@pytest.mark.parametrize("name", ["classic_2BEG.dssp", "mkdssp46_4CUP_P.dssp"])
def test_real_dssp_files_read_as_in_biopython(name):
    from Bio.Data.PDBData import residue_sasa_scales
    from Bio.PDB.DSSP import make_dssp_dict
    from Bio.SeqUtils import seq3

    residues, keys = make_dssp_dict(FORMATS / name)
    chains = read_labelled([FORMATS / name])
    assert len(chains) == len({chain for chain, _ in keys})
    ours = [row for c in chains for row in zip(c.protein.sequence, c.labels["dssp"], strict=True)]
    assert ours == [(residues[k][0], residues[k][1].replace("-", "C")) for k in keys]
    for task, field in [("phi", 3), ("psi", 4)]:
        theirs = np.array([residues[key][field] for key in keys])
        angles = np.concatenate([chain.labels[task] for chain in chains])
        np.testing.assert_allclose(angles, np.where(theirs == 360, np.nan, theirs), atol=1e-4)
    if len(chains) == 1:
        largest = residue_sasa_scales["Wilke"]
        shares = [min(1, residues[k][2] / largest[seq3(residues[k][0]).upper()]) for k in keys]
        np.testing.assert_allclose(chains[0].labels["rsa"], shares, atol=1e-6)


def test_the_labels_make_their_own_task(read):
    assert task_to_train(read(">a\nMKTA\nzab?\n"), None) == own_task("label", "abz")
    assert task_to_train(read(">a\nMKTAY\n00100\n"), "site") == own_task("site", "10", rare="1")
    for name, message in [("a b", "letters, digits"), ("profile", "another meaning")]:
        with pytest.raises(zoo.InputError, match=message):
            task_to_train(read(">a\nMK\n01\n"), name)
    with pytest.raises(zoo.InputError, match="two or more different labels"):
        task_to_train(read(">a\nMK\n00\n"), None)


def test_labels_are_scored_as_the_task_that_they_fit(read):
    def fit(labels):
        return [task.name for task in tasks_to_score(read(f">a\nMKT\n{labels}\n"), zoo.TASKS, None)]

    assert (fit("HE-"), fit("HTL"), fit("IMO")) == (["ss3"], ["ss8"], ["topology"])
    with pytest.raises(zoo.InputError, match="fit dna_binding, protein_binding, disorder, "):
        fit("010")
    with pytest.raises(zoo.InputError, match="record 'a': 'T' at residue 2 is no label of ss3"):
        with_tasks(read(">a\nMKT\nHTC\n"), [zoo.TASKS["ss3"]])


@pytest.mark.parametrize(
    "files",
    [
        [">a\nMKTA\n0.25 ? 1 1e-1\n>b\nW\n0.5\n>c\nWW\n0 1\n"],
        ["\ufeff>a\r\nMK\r\nTA*\r\n.25,\tNA,\r\n1,\r\n0.1\r\n>b\r\nW\r\n0.5\r\n>c\r\nWW\r\n0,1"],
        [">a\nMKTA\n>b\nW\n>c\nWW\n", ">c\n0\n1\n>b\n0.5\n>a\n0.25\nnan\n1.0\n0.1\n"],
    ],
)
def test_every_layout_gives_the_same_numbers(read, files):
    chains = read(*files)
    task = task_to_train(chains, "flexibility")
    assert (task.low, task.high) == (0, 1)
    numbers = np.concatenate([task.truth(chain) for chain in with_tasks(chains, [task])])
    np.testing.assert_allclose(numbers, [0.25, np.nan, 1, 0.1, 0.5, 0, 1])
    assert tasks_to_score(chains, zoo.TASKS, None) == [zoo.TASKS["rsa"]]


def test_numbers_must_fit_their_task(read):
    percentages = read(">a\nMKT\n0 35 100\n")
    with pytest.raises(zoo.InputError, match=r"35 at residue 2 is no value of rsa \(0 to 1\)"):
        with_tasks(percentages, [task_to_train(percentages, "rsa")])
    with pytest.raises(zoo.InputError, match="fit phi, psi; name"):
        tasks_to_score(percentages, zoo.TASKS, None)
    with pytest.raises(zoo.InputError, match="are numbers, but the task has letters"):
        with_tasks(percentages, [zoo.TASKS["ss3"]])


def test_a_name_that_became_ours_keeps_a_users_own_letters(read):
    assert task_to_train(read(">a\nMKTA\n0011\n"), "disorder") == own_task("disorder", "01")
    assert task_to_train(read(">a\nMKTA\nDD.?\n"), "disorder") == zoo.TASKS["disorder"]
    assert task_to_train(read(">a\nMKTA\nbeeb\n"), "rsa") == own_task("rsa", "be")
