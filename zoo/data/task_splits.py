"""The training, validation and test chains of all nine tasks.

Each chain carries only the labels of the tasks against whose test chains it was filtered.
"""

from collections.abc import Callable, Sequence
from functools import partial

from zoo.data import feature_sets as sets
from zoo.data.chain import Chain
from zoo.data.sets import TEST_SETS, TRAINING_SETS
from zoo.data.splits import (
    Split,
    distinct,
    fifth_of_clusters,
    split_by_cluster,
    structure_chains,
    structure_split,
    without_homologues,
)
from zoo.manifest import Manifest

_VALIDATION_SHARE = 0.15
"""These sets are small, and thresholds are set on them."""
_COIL_FREE_STRIDE = 4


def _structure_fifth(fold: int, with_profiles: Sequence[Chain] | None = None) -> list[Chain]:
    return fifth_of_clusters(structure_chains(with_profiles)[0], fold)


def _membrane_fifth(fold: int) -> list[Chain]:
    return fifth_of_clusters(distinct(sets.qi_membrane()), fold)


def _coil_chains() -> list[Chain]:
    """Every protein of the source has a coil, so chains that cannot have one are added."""
    coil_free = [c for c in TRAINING_SETS["qi_dssp"]() if not sets.has_long_helix(c)]
    negatives = [sets.as_negative(c, "coiled_coil") for c in coil_free[::_COIL_FREE_STRIDE]]
    return distinct(sets.qi_coils() + negatives)


def _bare(chains: Sequence[Chain]) -> list[Chain]:
    return [chain.without_profile() for chain in chains]


def is_fair_test(name: str, manifest: Manifest) -> bool:
    """Whether a model can read a set, and its training was kept from it."""
    readable = bool(manifest.profile_rules) or not name.endswith("_profiles")
    return readable and (name in TEST_SETS or manifest.architecture["family"] != "cnn")


def held_out_sets(fold: int = 0) -> dict[str, Callable[[], list[Chain]]]:
    """Shipped models hold out fold 0."""
    return TEST_SETS | {
        "structure_fifth_profiles": partial(_structure_fifth, fold),
        "structure_fifth": lambda: _bare(_structure_fifth(fold)),
        "tmbed": sets.tmbed_test,
        "membrane_fifth": partial(_membrane_fifth, fold),
        "coil_fifth": lambda: fifth_of_clusters(_coil_chains(), fold),
        "dna_129": partial(sets.dna_set, "DNA_Test_129"),
        "ppi_60_profiles": partial(sets.ppi_set, "Test_60"),
        "ppi_60": lambda: _bare(sets.ppi_set("Test_60")),
    }


def multitask_split(
    seed: int, with_profiles: Sequence[Chain] | None = None, fold: int = 0
) -> Split:
    tests = held_out_sets(fold)

    def split(chains: Sequence[Chain], test_chains: Sequence[Chain]) -> Split:
        kept = without_homologues(distinct(chains), test_chains)
        return split_by_cluster(kept, _VALIDATION_SHARE, seed)

    held_out = _structure_fifth(fold, with_profiles)
    structure = [
        without_homologues(part, held_out) for part in structure_split(seed, with_profiles)
    ]

    tmbed = [chain for number in range(1, 5) for chain in sets.tmbed_fold(number)]
    membrane = split(tmbed + sets.qi_membrane(), sets.tmbed_fold(0) + _membrane_fifth(fold))

    binders, dna_test = sets.dna_set("DNA_Train_573"), tests["dna_129"]()
    exported = [c for c in membrane.training if c.has("topology") and sets.is_exported(c)]
    non_binders = [sets.as_negative(chain, "dna_binding") for chain in exported]
    dna = split(binders + non_binders, dna_test)
    # Qi et al. count twice as many residues as contacts, so their set does not validate.
    qi_dna = without_homologues(distinct(sets.qi_dna()), dna_test)
    dna = Split(distinct(dna.training + without_homologues(qi_dna, dna.validation)), dna.validation)

    coils = split(_coil_chains(), tests["coil_fifth"]())
    interfaces = split(sets.ppi_set("Train_335"), tests["ppi_60"]())
    groups = [Split(*structure), membrane, coils, dna, interfaces]
    return Split(*([c for part in parts for c in part] for parts in zip(*groups, strict=True)))
