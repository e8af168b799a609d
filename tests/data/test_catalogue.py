from dataclasses import replace
from types import MappingProxyType, SimpleNamespace

import numpy as np
import pytest

import zoo
from zoo.core.chain import Chain
from zoo.core.sequence import AMINO_ACIDS
from zoo.data import catalogue, homology, splits
from zoo.data.sets import binding, cullpdb, disorder, flip, pisces, qi, scannet, tmbed, uniswiss
from zoo.families import ARCHITECTURES
from zoo.tasks import HEADS, PROFILE, SS8, TASKS

FAMILIES = [a + b for a in AMINO_ACIDS[:15] for b in AMINO_ACIDS[:15]]
BARRED = FAMILIES[-9:]


def members(tag, families, task, letter, profile=None):
    """The first two residues name the family, and every set draws on the same families."""
    labels = letter * 3 if isinstance(letter, str) else np.full(3, letter)
    return [Chain(zoo.Protein(f, f + tag, profile), {task: labels}) for f in families]


def same_family(queries, *groups):
    targets = [target[:2] for group in groups for target in group]
    return np.argwhere(np.equal.outer([query[:2] for query in queries], targets))


def profile_set():
    return members("A", FAMILIES, "ss8", "H", -np.ones((3, 20)))


STAND_INS = catalogue.StandIns(profile_set, lambda: members("L", FAMILIES, "rsa", 0.5))


def families(chains, subject):
    tasks = [task for task in TASKS.values() if task.subject == subject]
    return {chain.protein.id for chain in chains if any(task.is_in(chain) for task in tasks)}


@pytest.fixture(autouse=True)
def toy_sets(monkeypatch):
    def whole(tag, task, letter):
        return lambda: members(tag, FAMILIES, task, letter)

    def in_parts(tag, task, letter="B", step=2):
        def read(*names):
            is_test = names[-1] in ("test", "Tst", "pdb", "nox") or "Test" in names[-1]
            return members(tag, FAMILIES[:20] if is_test else FAMILIES[::step], task, letter)

        return read

    test = splits.HeldOutSet(
        "structure", lambda: members("D", BARRED, "ss8", "C"), bars_every_task=True
    )
    for module, name, value in [
        (homology, "search", same_family),
        (catalogue, "STRUCTURE_TESTS", {"cb513": test}),
        (qi, "structure", lambda: members("C", FAMILIES * 4, "ss8", "E")),
        (cullpdb, "read", list),
        (pisces, "read", whole("M", "ss8", "T")),
        (flip, "structure", whole("M", "ss3", "C")),
        (flip, "disorder", whole("M", "disorder", ".")),
        (disorder, "disprot", whole("N", "disorder", "D")),
        (disorder, "caid3", in_parts("P", "disorder", "D")),
        (tmbed, "fold", lambda fold: members("E", FAMILIES[fold::5], "topology", "M")),
        (tmbed, "scored_fold", lambda: members("E", FAMILIES[::5], "topology", "M")),
        (qi, "membrane", whole("F", "signal_peptide", "S")),
        (qi, "coils", whole("G", "coiled_coil", "a")),
        (qi, "dna", lambda: members("H", FAMILIES[::2], "dna_binding", "B")),
        (binding, "dna", in_parts("I", "dna_binding")),
        (binding, "rna", in_parts("Q", "rna_binding", step=3)),
        (binding, "metal", in_parts("R", "metal_binding", step=3)),
        (binding, "interfaces", in_parts("K", "protein_binding")),
        (scannet, "read", whole("S", "protein_binding", "B")),
        (uniswiss, "binders", in_parts("T", "binds_dna")),
        (uniswiss, "non_binders", in_parts("V", "dna_binding", ".", step=5)),
    ]:
        monkeypatch.setattr(module, name, value)


def test_every_rule_of_homology_holds():
    split, kept_from = catalogue.public_split(HEADS, 1, stand_ins=STAND_INS, fold=2)
    tests = catalogue.held_out_sets(2, STAND_INS).values()
    assert not {chain.protein.id for part in split for chain in part} & set(BARRED)
    held_out = {}
    for subject in {task.subject for task in HEADS}:
        test = [chain for own in tests if own.subject == subject for chain in own.read()]
        parts = [families(part, subject) for part in (*split, test)]
        assert all(parts) and sum(map(len, parts)) == len(set.union(*parts)), subject
        held_out[subject] = parts[1] | parts[2]

    def negatives(task):
        return {c.protein.id for part in split for c in part if c.labels.get(task) == "..."}

    assert negatives("coiled_coil") and not negatives("coiled_coil") & held_out["structure"]
    for task in ("rna_binding", "metal_binding"):
        assert negatives(task) and not negatives(task) & set(FAMILIES[::3])
    assert kept_from["cb513"] == kept_from["tmbed"] == "full" and "coil_fifth" not in kept_from


def test_a_teacher_gives_no_target_that_a_true_label_could_not(monkeypatch):
    from zoo.training import public_data, school
    from zoo.training.recipes import RECIPES

    class Teacher:
        heads, embedded = HEADS, MappingProxyType({})

        def __init__(self, name):
            self.manifest = SimpleNamespace(kept_from={"cb513": "partial"})

        def lessons(self, chains):
            return [{task.name: np.zeros((3, task.width)) for task in HEADS} for _ in chains]

    natural = [zoo.Protein(family, family + "W") for family in FAMILIES]
    monkeypatch.setattr(public_data, "Teacher", Teacher)
    monkeypatch.setattr(school, "_NATURAL_LENGTHS", [3])
    monkeypatch.setattr(school.proteomes, "natural", lambda: natural)
    changes = {"natural_membrane_residues": 0, "teacher_share": 0.7, "natural_residues": 1000}
    recipe = replace(RECIPES["default"]["esm2_35m"], **changes)
    split, kept_from = public_data.public_data(HEADS, recipe, 0, STAND_INS)

    assert kept_from == {"cb513": "partial"}
    assert {c.protein.id for c in split.training if not c.labels} == set(FAMILIES) - set(BARRED)
    tests = catalogue.held_out_sets(0, STAND_INS).values()
    for task in TASKS.values():
        test = [chain for own in tests if own.subject == task.subject for chain in own.read()]
        held_out = families(test + split.validation, task.subject)
        taught = {chain.protein.id for chain in split.training if task.name in chain.lessons}
        assert taught == set(FAMILIES) - set(BARRED) - held_out, task.name


def test_a_student_validates_on_families_that_neither_it_nor_its_teacher_learned(monkeypatch):
    from zoo.training import public_data
    from zoo.training.recipes import RECIPES

    class Teacher:
        heads, embedded, seed = HEADS, MappingProxyType({}), 3

        def __init__(self, name):
            shape = ARCHITECTURES["esm2_150m"]
            self.manifest = SimpleNamespace(kept_from={"cb513": "full"}, architecture=shape)

        def lessons(self, chains):
            return [{task.name: np.zeros((3, task.width)) for task in HEADS} for _ in chains]

    monkeypatch.setattr(public_data, "Teacher", Teacher)
    split, _ = public_data.public_data([SS8], RECIPES["student"]["cnn"], 0, STAND_INS)
    teachers = catalogue.public_split(HEADS, Teacher.seed, stand_ins=STAND_INS)[0]
    training, validation = ({chain.protein.id for chain in part} for part in split)
    assert validation and not validation & families(teachers.training, SS8.subject)
    assert training == set(FAMILIES) - set(BARRED) - validation
    assert all({"ss8", PROFILE.name} <= chain.lessons.keys() for chain in split.training)


def test_a_test_set_that_trains_is_recorded_as_such(monkeypatch):
    monkeypatch.setattr(catalogue, "OURS", STAND_INS)
    split, kept_from = catalogue.public_split([SS8], 0, False, STAND_INS)
    assert len(families(split.training + split.validation, "structure")) == len(FAMILIES) - 9
    assert (kept_from["cb513"], kept_from["structure_fifth"]) == ("full", "none")


def test_the_five_fifths_share_out_all_but_a_giant_family():
    chains = members("A", FAMILIES + ["WW"] * 30, "ss8", "H")
    fifths = [[c.protein.id for c in splits.fold_of_clusters(chains, fold)] for fold in range(5)]
    assert [len(fifth) for fifth in fifths] == [45] * 5
    assert {name for fifth in fifths for name in fifth} == set(FAMILIES)
