import zipfile

import pytest

import zoo
from tests.helpers import mutated, needs_data, needs_program, random_profile, random_sequence
from zoo.artifacts.registry import find
from zoo.core.chain import Chain
from zoo.data import catalogue, homology, splits
from zoo.data.sets import qi
from zoo.tasks import HEADS


def family(number, members, profiles=False):
    """Chains of about 60% identity, named after their family."""
    ancestor = random_sequence(120, 50 + number)
    sequences = [mutated(ancestor, 0.22, 100 * number + member) for member in members]
    return [
        Chain(
            zoo.Protein(str(number), s, random_profile(s) if profiles else None), {"ss8": "C" * 120}
        )
        for s in sequences
    ]


@needs_program("mmseqs")
def test_no_family_crosses_training_validation_and_test(monkeypatch):
    profiled = [chain for number in range(12) for chain in family(number, [1, 2], profiles=True)]
    bare = [chain for number in range(14) for chain in family(number, [3])]
    sets = [
        splits.TrainingSet("structure", lambda: profiled),
        splits.TrainingSet("structure", lambda: bare, validates=0),
    ]
    test = splits.HeldOutSet(
        "structure", lambda: family(0, [4]) + family(13, [4]), bars_every_task=True
    )
    split = splits.split_by_homology(sets, [test], {"structure": 0.55}, seed=0)
    training, validation = ({int(chain.protein.id) for chain in part} for part in split)
    assert training | validation == set(range(1, 13))
    assert len(validation) == 6 and not training & validation
    assert len(split.training) == 5 * 3 + 1

    monkeypatch.setenv("PATH", "")  # From here on, only the cache can answer.
    assert splits.split_by_homology(sets, [test], {"structure": 0.55}, seed=0) == split


def test_a_missing_mmseqs_is_named(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(zoo.ZooError, match="MMseqs2"):
        homology.clusters(["MKT"])


@needs_data
def test_the_public_split_needs_no_search(monkeypatch):
    monkeypatch.setenv("PATH", "")
    split, kept_from = catalogue.public_split(HEADS, seed=0)
    assert len(split.validation) == find("esm2_35m")[1].training["chains"]["validation"]
    assert set(kept_from.values()) == {"full"}


@needs_data
@needs_program("mmseqs")
def test_a_shipped_search_is_what_mmseqs_finds(monkeypatch, tmp_path):
    sequences = [c.protein.sequence for c in splits.distinct(qi.coils() + qi.coil_free())]
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        shipped = set(map(tuple, homology.search(sequences, sequences)))
    zipfile.ZipFile(tmp_path / "none.zip", "w").close()
    monkeypatch.setattr(homology, "_SHIPPED", tmp_path / "none.zip")
    found = set(map(tuple, homology.search(sequences, sequences)))
    assert len(found ^ shipped) < 0.01 * len(found)  # Versions differ at the very limit.


def test_labels_must_fit_their_sequence():
    with pytest.raises(zoo.InputError, match="record 'p': 2 ss8 labels for 3 residues"):
        Chain(zoo.Protein("p", "MKT"), {"ss8": "HH"})


@needs_program("mmseqs")
def test_a_small_group_is_searched_as_keenly_beside_a_large_one():
    small = [random_sequence(60, 1)]
    queries = [mutated(small[0], 0.55 + number / 400, number) for number in range(100)]
    large = [random_sequence(500, 1000 + number) for number in range(200)]
    alone, beside = homology.search(queries, small), homology.search(queries, small, large)
    assert len(set(alone[:, 0]) ^ set(beside[beside[:, 1] == 0, 0])) <= 2  # At the very limit.
    assert len(alone) - len(homology.search(queries, small + large)) > 5


def test_the_labels_of_one_sequence_are_merged_by_task():
    first, second = (
        Chain(zoo.Protein("p", "MK"), x) for x in ({"a": "HH"}, {"a": "E?", "b": "01"})
    )
    assert [chain.labels for chain in splits.distinct([first, second])] == [{"a": "HH", "b": "01"}]
