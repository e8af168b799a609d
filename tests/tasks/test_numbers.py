"""Two tasks that exist only here go from training to every format."""

import json
import re

import numpy as np
import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import zoo
from tests.helpers import TINY, needs_program, random_sequence, run_zoo, tiny_language_model
from tests.io.write.test_writers import table
from zoo.core.chain import Chain
from zoo.core.sequence import AMINO_ACIDS
from zoo.data.splits import Split
from zoo.evaluation.report import score_tasks
from zoo.families import ARCHITECTURES
from zoo.families.keras_weights import get_weights
from zoo.tasks import SS3, AngleTask, NumberTask
from zoo.tasks.base import Column
from zoo.training.finish import write_trained
from zoo.training.recipes import CnnRecipe, MultitaskRecipe
from zoo.training.start import Start
from zoo.training.trainer import Trainer
from zoo_export.export import export

BULK = NumberTask(name="bulk", low=10, high=30, summary=(Column("mean_bulk", "mean"),))
TWIST = AngleTask(name="twist")
SETTINGS = {"epochs": 4, "patience": 4, "batch_residues": 256, "learning_rate": 0.02, "dropout": 0}
MANY_TASKS = MultitaskRecipe(**SETTINGS, epoch_residues=12_000)


def chain(seed):
    """Both follow from the residue. The angles lie around 180, and some numbers are unknown."""
    sequence = random_sequence(60, seed)
    rank = np.array([AMINO_ACIDS.index(residue) for residue in sequence], float)
    bulk = np.where(np.arange(60) % 7, 10 + rank, np.nan)
    labels = {"bulk": bulk, "twist": (rank * 6 + 300) % 360 - 180, "ss3": "HC" * 30}
    return Chain(zoo.Protein("p", sequence), labels)


def train(folder, shape, recipe):
    split = Split([chain(seed) for seed in range(200)], [chain(seed) for seed in range(200, 205)])
    start = Start(get_weights(shape.build()), has_backbone=True) if shape.backbone else Start()
    trainer = Trainer(shape, recipe, split, start=start)
    write_trained(folder, "toy", trainer, trainer.fit(folder))
    export(folder, folder / "onnx", "onnx", int8=True)
    return folder / "onnx"


def mean_errors(model):
    chains = [chain(seed) for seed in range(300, 305)]
    scores = score_tasks(chains, list(model.predict_many(c.protein for c in chains)))
    return {task: own["mean_error"].value for task, own in scores.items() if task != "ss3"}


@pytest.fixture(scope="module")
def model_folder(tmp_path_factory):
    shape = ARCHITECTURES["multitask"].changed(heads=(BULK, SS3, TWIST), window=3, hidden_units=32)
    return train(tmp_path_factory.mktemp("numbers"), shape, MANY_TASKS)


@pytest.fixture(scope="module")
def written(model_folder):
    (model_folder.parent / "in.fa").write_text(">p\nARNV" + "X" * 10 + "AAVV\n")
    endings = ["tsv", "jsonl", "summary", "txt", "3line", "gff3", "jva", "ss2", "horiz", "html"]
    outputs = [argument for ending in endings for argument in ("-o", f"out.{ending}")]
    run = run_zoo("predict", "in.fa", "-m", model_folder, *outputs, cwd=model_folder.parent)
    assert run.returncode == 0, run.stderr
    return {ending: model_folder.parent / f"out.{ending}" for ending in endings}


def test_numbers_and_angles_are_learned_and_averaged(model_folder):
    for model in (zoo.load(model_folder), zoo.load([model_folder] * 2)):
        errors = mean_errors(model)
        assert errors["bulk"] < 0.5 and errors["twist"] < 4
    assert re.search(r"`bulk` \|  \| 255 \|.* 0\.\d+ \(", (model_folder / "card.md").read_text())


@pytest.mark.parametrize(
    ("shape", "recipe"),
    [
        (
            ARCHITECTURES["cnn"].changed(blocks=0, window=1, **TINY),
            CnnRecipe(**SETTINGS, max_norm=3),
        ),
        (
            tiny_language_model(head_filters=16),
            MANY_TASKS,
        ),
    ],
    ids=["cnn", "esm2"],
)
def test_the_other_families_learn_a_number_too(shape, recipe, tmp_path):
    model = zoo.load(train(tmp_path, shape.changed(heads=(BULK,)), recipe))
    assert mean_errors(model)["bulk"] < 2  # The best constant is off by 5.
    assert model.predict("AV" * 800).values["bulk"].shape == (1600,)


def test_numbers_are_in_every_format_that_can_hold_them(model_folder, written):
    prediction = zoo.load(model_folder).predict("ARNV" + "X" * 10 + "AAVV")
    bulk, text = prediction.values["bulk"], {k: path.read_text() for k, path in written.items()}
    assert (bulk.dtype, list(prediction.to_dataframe()["bulk"])) == (np.float32, list(bulk))
    assert len(prediction.plot().axes) == 3
    rows = table(text["tsv"])
    assert list(rows[0])[-5:-2] == ["profile", "bulk", "twist"]
    assert [float(row["bulk"]) for row in rows] == pytest.approx(bulk, abs=1e-3)
    assert json.loads(text["jsonl"])["values"]["bulk"] == pytest.approx(bulk, abs=1e-3)
    mean = float(table(text["summary"])[0]["mean_bulk"])
    assert mean == pytest.approx(np.r_[bulk[:4], bulk[-4:]].mean(), abs=1e-3)
    assert re.search(r"\n bulk 0..9\d{10}0099\n", text["txt"])
    assert re.search(r"LINE_GRAPH\tbulk\t.*\t([\d.]+\|){4}\|{10}([\d.]+\|){4}\n", text["jva"])
    assert text["3line"].splitlines()[2] == prediction.labels["ss3"]


@needs_program("chromedriver")
def test_the_report_draws_a_curve_for_each_number(browser, written):
    browser.get(written["html"].as_uri())
    find = lambda _: browser.find_elements(By.CSS_SELECTOR, "#overview .curve")  # noqa: E731
    curves = WebDriverWait(browser, 20).until(find)
    assert [curve.get_attribute("d").count("M") for curve in curves] == [2, 2]
