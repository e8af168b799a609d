import json

import pytest

from tests.helpers import GLYCOPHORIN, INSULIN, UBIQUITIN, run_zoo
from zoo.io.write.formats import FORMATS

FASTA = f">ubq a\n{UBIQUITIN}{'X' * 12}\n>=gpa\n{GLYCOPHORIN}\n>ins\n{INSULIN}\n"
NAMES = ["out" + format.extensions[0] for format in FORMATS.values() if not format.one_protein]


def outputs(folder, names):
    return [argument for name in names for argument in ("-o", folder / name)]


@pytest.fixture(scope="module")
def predicted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("predicted")
    run = run_zoo("predict", "-m", "esm2_8m", *outputs(folder, NAMES), input=FASTA)
    assert run.stderr.splitlines()[-1] == "zoo: 3 proteins: 1 GLOB, 1 SP, 0 TM, 1 SP+TM, 0 BETA"
    return folder


def test_a_saved_result_gives_the_files_that_predicting_does(predicted, tmp_path):
    assert run_zoo("convert", predicted / "out.jsonl", *outputs(tmp_path, NAMES)).returncode == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(NAMES)
    for name in NAMES:
        assert (tmp_path / name).read_text() == (predicted / name).read_text(), name


def test_it_gives_psipreds_formats_too(tmp_path):
    names = ["a.ss2", "a.horiz"]
    run_zoo("predict", UBIQUITIN, "-m", "cnn", *outputs(tmp_path, [*names, "a.jsonl.gz"]))
    expected = [(tmp_path / name).read_text() for name in names]
    assert [
        run_zoo("convert", tmp_path / "a.jsonl.gz", "-f", x[2:]).stdout for x in names
    ] == expected


def test_a_result_of_the_first_release_is_read():
    record = {"id": "p", "description": "", "sequence": "MK", "model": "multitask"}
    record |= {"used_profile": False, "unknown_runs": []}
    record["labels"] = {"ss3": "HC", "dna_binding": "B."}
    record["confidence"] = {"ss3": [0.5, 0.6], "dna_binding": [0.3, 0.9]}
    rows = run_zoo("convert", "-", input=json.dumps(record)).stdout.splitlines()
    assert rows[2].split("\t")[-3:] == ["0.100", "multitask", "0.1.0"]
    assert (
        "predict it again" in run_zoo("convert", "-", "-f", "ss2", input=json.dumps(record)).stderr
    )


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda text: text[:-99], "record 3: this is not the jsonl"),
        (lambda text: FASTA, "record 1: this is not the jsonl"),
        (lambda text: "", "no result found"),
        (lambda text: text.replace(INSULIN, "MK"), "do not cover its sequence"),
        (lambda text: text.replace('"disorder"', '"mine"'), "name its folder with --model"),
        (lambda text: text.replace('"rsa"', '"phi"').replace('"phi"', '"rsa"', 1), "has no rsa"),
    ],
)
def test_a_damaged_result_is_named_and_replaces_nothing(predicted, tmp_path, damage, reason):
    (tmp_path / "old.tsv").write_text("old")
    text = damage((predicted / "out.jsonl").read_text())
    run = run_zoo("convert", "-", "-o", tmp_path / "old.tsv", input=text)
    assert run.returncode == 2 and reason in run.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_saved_result_is_never_the_output_or_predicted(predicted):
    saved = predicted / "out.jsonl"
    assert "is an input" in run_zoo("convert", saved, "-o", saved, "--tasks", "ss3").stderr
    assert "zoo convert" in run_zoo("predict", saved).stderr
