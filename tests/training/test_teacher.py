from dataclasses import replace

import keras
import numpy as np
import pytest

import zoo
from tests.helpers import (
    GLYCOPHORIN,
    INSULIN,
    UBIQUITIN,
    ZIPPER,
    needs_program,
    tiny_architecture,
    tiny_language_model,
    toy_chains,
)
from zoo.core.chain import Chain
from zoo.data.catalogue import OURS
from zoo.data.splits import HeldOutSet, Split
from zoo.families.keras_weights import get_weights
from zoo.families.rows import Example
from zoo.tasks import PHI, PROFILE, SS8, TOPOLOGY
from zoo.training import embeddings, school
from zoo.training.recipes import RECIPES
from zoo.training.start import Start
from zoo.training.teacher import Teacher
from zoo.training.trainer import Trainer


def test_lessons_are_what_the_model_predicts_and_are_kept(esm2_35m, monkeypatch):
    chains = [Chain(zoo.Protein("p", sequence), {}) for sequence in (GLYCOPHORIN, UBIQUITIN)]
    Teacher("esm2_35m").lessons(chains)
    monkeypatch.setattr(embeddings, "_backbone_file", lambda *_: pytest.fail("embedded again"))
    membrane, soluble = Teacher("esm2_35m").lessons(chains)
    glycophorin, ubiquitin = esm2_35m.predict_many(chain.protein for chain in chains)
    taught = TOPOLOGY.spell(membrane["topology"].argmax(axis=1))
    assert sum(a != b for a, b in zip(taught, glycophorin.labels["topology"], strict=True)) < 3
    assert set(TOPOLOGY.spell(soluble["topology"].argmax(axis=1))) == {"I"}
    angles = np.degrees(np.arctan2(*soluble["phi"].T.astype(float)))
    assert np.median(PHI.errors(angles, ubiquitin.values["phi"])) < 2


def test_only_a_language_model_teaches():
    with pytest.raises(zoo.InputError, match="cnn cannot teach"):
        Teacher("cnn")


def test_a_lesson_is_mixed_with_the_truth_and_stands_in_where_there_is_none():
    lesson = np.tile(np.eye(7)[TOPOLOGY.letters.index("O")], (3, 1))
    chain = Chain(zoo.Protein("p", "MKT"), {"topology": "S.?"}, {"topology": lesson})
    targets = Example.of(chain, [TOPOLOGY], teacher_share=0.7).targets["topology"]
    np.testing.assert_allclose(targets, [[0.3, 0, 0, 0, 0, 0.7, 0], *lesson[1:]], atol=1e-6)


def test_a_student_learns_from_chains_that_have_only_lessons(tmp_path):
    keras.utils.set_random_seed(0)  # For the backbone, which is made before the trainer.
    shape = tiny_language_model()
    taught = [Chain(c.protein, {}, {"ss8": SS8.targets(c)}) for c in toy_chains(400)]
    helix = Chain(zoo.Protein("p", "A" * 60), {"ss8": "H" * 60})
    changes = {"epochs": 4, "epoch_residues": 500, "batch_residues": 260, "teacher_share": 0.7}
    recipe = replace(RECIPES["frozen"]["esm2_8m"], **changes)
    start = Start(get_weights(shape.build()), has_backbone=True)
    trainer = Trainer(shape, recipe, Split([helix, *taught], toy_chains(3, 999)), start=start)
    assert trainer.fit(tmp_path).history[-1]["validation"] > 60


def test_a_network_that_reads_profiles_learns_from_made_up_ones(tmp_path):
    """Here a residue's label shows only in its profile, and only lessons say how."""
    rng = np.random.default_rng(0)

    def chain(has_profile):
        is_helix = rng.random(60) < 0.5
        profile = np.where(is_helix, 4, -4)[:, None].repeat(20, axis=1)
        labels = {"ss8": "".join(np.where(is_helix, "H", "E"))}
        whole = Chain(zoo.Protein("p", "L" * 60, profile), labels)
        lessons = {"ss8": SS8.targets(whole), PROFILE.name: PROFILE.targets(whole)}
        if has_profile:
            return replace(whole, lessons=lessons)
        return Chain(whole.protein.with_profile(None), {}, lessons)

    unlabelled = replace(
        real := chain(True), labels={}, lessons={PROFILE.name: PROFILE.targets(real)}
    )
    split = Split([unlabelled, *(chain(False) for _ in range(150))], [chain(True)])
    changes = {"epochs": 3, "real_epochs": 0, "bare_chain_share": 150, "side_task_weight": 0}
    recipe = replace(RECIPES["student"]["cnn"], batch_residues=200, learning_rate=0.01, **changes)
    trainer = Trainer(tiny_architecture(conditioned=False), recipe, split)
    assert trainer.fit(tmp_path).history[-1]["validation"] > 85


@needs_program("mmseqs")
def test_a_teacher_labels_only_its_own_chains_and_no_relative_of_a_held_out_one(monkeypatch):
    def test_set(subject, sequence):
        return HeldOutSet(subject, lambda: [Chain(zoo.Protein("t", sequence), {})])

    tests = {"a": test_set(SS8.subject, UBIQUITIN[:70]), "b": test_set(TOPOLOGY.subject, ZIPPER)}
    monkeypatch.setattr(school, "held_out_sets", lambda stand_ins: tests)
    teaching = school.School(Teacher("esm2_35m"), [SS8, TOPOLOGY], [], OURS, seed=0)
    chains = [Chain(zoo.Protein("p", own), {}) for own in (GLYCOPHORIN, UBIQUITIN, INSULIN)]
    lessons = [set(chain.lessons) for chain in teaching.with_lessons(chains, chains[:2])]
    assert lessons == [{"ss8", "topology"}, {"topology"}, set()]
