import numpy as np
import pytest
from typer.testing import CliRunner

import zoo
from tests.helpers import TINY, mutated, needs_program, pssm_text, random_profile, random_sequence
from tests.io.write.test_writers import render
from zoo.artifacts.manifest import Manifest
from zoo.cli.app import app
from zoo.core.sequence import AMINO_ACIDS
from zoo.families import ARCHITECTURES
from zoo.io.write.formats import FORMATS
from zoo_export.export import export

pytestmark = needs_program("mmseqs")
RULE = str.maketrans(AMINO_ACIDS, "+++++++-------333333")
SEQUENCES = [random_sequence(80, number) for number in range(40)]


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    records = (f">p{n}\n{s}\n{s.translate(RULE)}\n" for n, s in enumerate(SEQUENCES))
    (tmp_path / "mine.3line").write_text("".join(records))


@pytest.fixture
def no_search(monkeypatch):
    monkeypatch.setattr("zoo.data.splits.clusters", lambda sequences: np.arange(len(sequences)))


def invoke(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("window_mlp", ["--set", "learning_rate=0.01"]),
        ("conditioned_cnn", ["--set", "learning_rate=0.01", "--set", "epochs=8"]),
        ("multitask", ["--start", "multitask"]),
        ("esm2_8m", ["--start", "esm2_8m", "--recipe", "frozen"]),
    ],
)
def test_any_architecture_learns_any_alphabet(tmp_path, monkeypatch, no_search, name, options):
    if name in ("window_mlp", "conditioned_cnn"):
        monkeypatch.setitem(
            ARCHITECTURES, name, ARCHITECTURES[name].changed(dense_layers=1, **TINY)
        )
    invoke(
        "train", name, "mine.3line", "-o", "run", "--task", "kind", "--set", "epochs=5", *options
    )
    export("run", tmp_path / "served", "onnx")
    assert "| `kind` | `+-3` |" in (tmp_path / "served" / "card.md").read_text()

    sequence = random_sequence(200, seed=1000)
    prediction = zoo.load("served").predict(sequence)
    pairs = zip(prediction.labels["kind"], sequence.translate(RULE), strict=True)
    assert np.mean([a == b for a, b in pairs]) > 0.8
    assert prediction.probabilities["kind"].shape == (200, 3)
    assert "kind\taccuracy\t" in invoke("evaluate", "mine.3line", "-m", "served")
    for format in FORMATS.values():
        assert (
            format.only_task or format.name == "3line" or "kind" in render(format.name, prediction)
        )


def test_profiles_and_one_of_our_tasks(tmp_path, no_search):
    (tmp_path / "profiles").mkdir()
    for number, sequence in enumerate(SEQUENCES):
        text = pssm_text(sequence, random_profile(sequence))
        (tmp_path / "profiles" / f"p{number}.pssm").write_text(text)
    text = (tmp_path / "mine.3line").read_text().replace("+", "H")
    lines = [line if line[0] == ">" else line.replace("3", "E") for line in text.splitlines()]
    (tmp_path / "mine.3line").write_text("\n".join(lines))
    options = ["--profile", "profiles", "--task", "ss3", "--set", "epochs=2"]
    invoke("train", "multitask", "mine.3line", "-o", "run", *options)
    manifest = Manifest.read(tmp_path / "run")
    assert (list(manifest.architecture.tasks), list(manifest.profile_rules)) == (["ss3"], ["ss3"])


def test_homologues_stay_on_one_side_of_the_split(tmp_path):
    families = [mutated(SEQUENCES[number % 7], 0.2, number) for number in range(35)]
    (tmp_path / "mine.3line").write_text(
        "".join(f">p\n{s}\n{s.translate(RULE)}\n" for s in families)
    )
    invoke("train", "multitask", "mine.3line", "-o", "run", "--set", "epochs=1")
    assert Manifest.read(tmp_path / "run").training["chains"] == {"training": 30, "validation": 5}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["cnn", "mine.3line", "--start", "multitask"], "another architecture"),
        (["esm2_8m", "mine.3line", "--profile", "."], "takes no profile"),
        (["cnn", "mine.3line", "--task", "ss8"], "record 'p0': .* is no label of ss8"),
        (["cnn", "--task", "mine"], "name its files"),
        (["lstm"], "no architecture is called 'lstm'"),
    ],
)
def test_a_wrong_request_is_refused_before_any_work(tmp_path, options, message):
    with pytest.raises(zoo.InputError, match=message):
        invoke("train", *options, "-o", "run")
    assert not (tmp_path / "run").exists()


def test_a_rare_label_must_be_on_both_sides_of_the_split(tmp_path, no_search):
    records = (f">p\n{s}\n{int(n == 0)}{'0' * 79}\n" for n, s in enumerate(SEQUENCES))
    (tmp_path / "mine.3line").write_text("".join(records))
    with pytest.raises(zoo.InputError, match="chain has a rare label of label"):
        invoke("train", "cnn", "mine.3line", "-o", "run")


def test_numbers_are_trained_and_scored(tmp_path, no_search):
    def numbers(sequence):
        return [10 + AMINO_ACIDS.index(letter) / 2 for letter in sequence]

    records = (f">p\n{s}\n{' '.join(map(str, numbers(s)))}\n" for s in SEQUENCES)
    (tmp_path / "mine.3line").write_text("".join(records))
    options = ["--task", "bulk", "--start", "multitask", "--set", "epochs=5"]
    invoke("train", "multitask", "mine.3line", "-o", "run", *options)
    export("run", tmp_path / "served", "onnx")
    sequence = random_sequence(200, seed=1000)
    errors = np.abs(zoo.load("served").predict(sequence).values["bulk"] - numbers(sequence))
    assert errors.mean() < 1.25  # Half of a constant's error.
    assert "bulk\tpearson\t0.9" in invoke("evaluate", "mine.3line", "-m", "served")
    with pytest.raises(zoo.InputError, match="cannot learn numbers"):
        invoke("train", "conditioned_cnn", "mine.3line", "-o", "other")
