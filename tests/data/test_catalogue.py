import numpy as np
import pytest

import zoo
from zoo.core.chain import Chain
from zoo.core.sequence import AMINO_ACIDS
from zoo.data import catalogue, homology, splits
from zoo.data.sets import binding, cullpdb, qi, tmbed
from zoo.tasks import HEADS, SS8

FAMILIES = [a + b for a in AMINO_ACIDS[:15] for b in AMINO_ACIDS[:15]]
BARRED = FAMILIES[-9:]


def members(tag, families, task, letter, profile=None):
    """The first two residues name the family, and every set draws on the same families."""
    return [Chain(zoo.Protein(f, f + tag, profile), {task: letter * 3}) for f in families]


def same_family(queries, targets):
    return np.argwhere(np.equal.outer([s[:2] for s in queries], [s[:2] for s in targets]))


def profile_set():
    return members("A", FAMILIES, "ss8", "H", -np.ones((3, 20)))


def families(chains, subject):
    tasks = [task for task in HEADS if task.subject == subject]
    return {chain.protein.id for chain in chains if any(task.is_in(chain) for task in tasks)}


@pytest.fixture(autouse=True)
def toy_sets(monkeypatch):
    def binders(tag, task):
        return lambda name: members(
            tag, FAMILIES[:20] if "Test" in name else FAMILIES[::2], task, "B"
        )

    test = splits.HeldOutSet(
        "structure", lambda: members("D", BARRED, "ss8", "C"), bars_every_task=True
    )
    for module, name, value in [
        (homology, "search", same_family),
        (catalogue, "STRUCTURE_TESTS", {"cb513": test}),
        (qi, "structure", lambda: members("C", FAMILIES * 4, "ss8", "E")),
        (cullpdb, "read", list),
        (tmbed, "fold", lambda fold: members("E", FAMILIES[fold::5], "topology", "M")),
        (tmbed, "scored_fold", lambda: members("E", FAMILIES[::5], "topology", "M")),
        (qi, "membrane", lambda: members("F", FAMILIES, "signal_peptide", "S")),
        (qi, "coils", lambda: members("G", FAMILIES, "coiled_coil", "a")),
        (qi, "dna", lambda: members("H", FAMILIES, "dna_binding", "B")),
        (binding, "dna", binders("I", "dna_binding")),
        (binding, "interfaces", binders("K", "protein_binding")),
    ]:
        monkeypatch.setattr(module, name, value)


def test_every_rule_of_homology_holds():
    split, kept_from = catalogue.public_split(HEADS, 1, profile_set=profile_set, fold=2)
    tests = catalogue.held_out_sets(2, profile_set).values()
    assert not {chain.protein.id for part in split for chain in part} & set(BARRED)
    held_out = {}
    for subject in {task.subject for task in HEADS}:
        test = [chain for own in tests if own.subject == subject for chain in own.read()]
        parts = [families(part, subject) for part in (*split, test)]
        assert all(parts) and sum(map(len, parts)) == len(set.union(*parts)), subject
        held_out[subject] = parts[1] | parts[2]
    for task, source in [("coiled_coil", "structure"), ("dna_binding", "membrane")]:
        derived = {c.protein.id for part in split for c in part if c.labels.get(task) == "..."}
        assert derived and not derived & held_out[source]
    assert kept_from["cb513"] == kept_from["tmbed"] == "full" and "coil_fifth" not in kept_from


def test_a_test_set_that_trains_is_recorded_as_such(monkeypatch):
    monkeypatch.setattr(catalogue.profiles, "structure", profile_set)
    split, kept_from = catalogue.public_split([SS8], 0, False, profile_set)
    assert len(families(split.training + split.validation, "structure")) == len(FAMILIES) - 9
    assert (kept_from["cb513"], kept_from["structure_fifth"]) == ("full", "none")


def test_the_five_fifths_share_out_all_but_a_giant_family():
    chains = members("A", FAMILIES + ["WW"] * 30, "ss8", "H")
    fifths = [[c.protein.id for c in splits.fold_of_clusters(chains, fold)] for fold in range(5)]
    assert [len(fifth) for fifth in fifths] == [45] * 5
    assert {name for fifth in fifths for name in fifth} == set(FAMILIES)
