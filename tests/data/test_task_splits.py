import numpy as np

import zoo
from zoo.data import feature_sets, homology, splits, task_splits
from zoo.data.chain import Chain
from zoo.sequence import AMINO_ACIDS

FAMILIES = [a + b for a in AMINO_ACIDS[:10] for b in AMINO_ACIDS[:10]]
GROUPS = [
    ("ss8",),
    ("topology", "signal_peptide"),
    ("coiled_coil",),
    ("dna_binding",),
    ("protein_binding",),
]


def members(tag, families, task, letter, profile=None):
    """The first two residues name the family, and every set draws on the same families."""
    return [Chain(zoo.Protein(f, f + tag, profile), {task: letter * 3}) for f in families]


def same_family(queries, targets):
    return np.argwhere(np.equal.outer([s[:2] for s in queries], [s[:2] for s in targets]))


def test_no_task_trains_on_a_family_of_its_test_or_validation_chains(monkeypatch):
    monkeypatch.setattr(homology, "search", same_family)
    structure = {
        "profiles": lambda: members("A", FAMILIES, "ss8", "H", -np.ones((3, 20))),
        "qi_dssp": lambda: members("C", FAMILIES * 4, "ss8", "E"),
        "cullpdb": list,
    }
    for module in (splits, task_splits):
        monkeypatch.setattr(module, "TRAINING_SETS", structure)
        monkeypatch.setattr(
            module, "TEST_SETS", {"cb": lambda: members("D", FAMILIES[:9], "ss8", "C")}
        )
    readers = {
        "tmbed_fold": lambda fold: members("E", FAMILIES[fold::5], "topology", "M"),
        "tmbed_test": lambda: members("E", FAMILIES[::5], "topology", "M"),
        "qi_membrane": lambda: members("F", FAMILIES, "signal_peptide", "S"),
        "qi_coils": lambda: members("G", FAMILIES, "coiled_coil", "a"),
        "qi_dna": lambda: members("H", FAMILIES, "dna_binding", "B"),
        "dna_set": lambda name: members(
            "I", FAMILIES[: 20 if "Test" in name else 70], "dna_binding", "B"
        ),
        "ppi_set": lambda name: members(
            "K", FAMILIES[: 20 if "Test" in name else 70], "protein_binding", "B"
        ),
    }
    for name, reader in readers.items():
        monkeypatch.setattr(feature_sets, name, reader)

    split = task_splits.multitask_split(seed=1, fold=2)
    test = [chain for read in task_splits.held_out_sets(fold=2).values() for chain in read()]
    for tasks in GROUPS:
        parts = [{c.protein.id for c in part if any(map(c.has, tasks))} for part in (*split, test)]
        assert all(parts) and sum(map(len, parts)) == len(set.union(*parts)), tasks
    for task in ("coiled_coil", "dna_binding"):
        assert any(chain.labels.get(task) == "..." for chain in split.training)


def test_the_five_fifths_share_out_all_but_a_giant_family(monkeypatch):
    monkeypatch.setattr(homology, "search", same_family)
    chains = members("A", FAMILIES + ["WW"] * 30, "ss8", "H")
    fifths = [[c.protein.id for c in splits.fifth_of_clusters(chains, fold)] for fold in range(5)]
    assert [len(fifth) for fifth in fifths] == [20] * 5
    assert {name for fifth in fifths for name in fifth} == set(FAMILIES)
