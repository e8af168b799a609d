"""Which public sets train and test each subject."""

from collections.abc import Sequence
from functools import cache, partial

from zoo.artifacts.manifest import Separation
from zoo.core.chain import Chain
from zoo.data.sets import binding, cb513, cullpdb, netsurfp, profiles, qi, tmbed
from zoo.data.splits import (
    HeldOutSet,
    Read,
    Split,
    TrainingSet,
    allowed_chains,
    distinct,
    fold_of_clusters,
    split_by_homology,
)
from zoo.tasks import COILED_COIL, DNA_BINDING, PROTEIN_BINDING, SS8, TOPOLOGY
from zoo.tasks.base import Task

STRUCTURE, MEMBRANE, COILS = SS8.subject, TOPOLOGY.subject, COILED_COIL.subject
NUCLEIC_ACIDS, INTERFACES = DNA_BINDING.subject, PROTEIN_BINDING.subject
# The small sets give more, as thresholds are set on them. A subject comes after any that it is
# derived from.
_VALIDATION_SHARES = {
    STRUCTURE: 0.05,
    MEMBRANE: 0.15,
    COILS: 0.15,
    NUCLEIC_ACIDS: 0.15,
    INTERFACES: 0.15,
}
STRUCTURE_TESTS = {
    "cb513_profiles": HeldOutSet(
        STRUCTURE, cb513.with_profiles, has_profiles=True, bars_every_task=True
    ),
    "cb513": HeldOutSet(STRUCTURE, cb513.without_profiles, bars_every_task=True),
    "netsurfp_cb513": HeldOutSet(STRUCTURE, partial(netsurfp.read, "CB513"), bars_every_task=True),
    "ts115": HeldOutSet(STRUCTURE, partial(netsurfp.read, "TS115"), bars_every_task=True),
}


def training_sets(profile_set: Read = profiles.structure) -> list[TrainingSet]:
    """Where two sets of a subject have one sequence, the earlier one's labels count."""
    return [
        TrainingSet(STRUCTURE, profile_set),
        TrainingSet(STRUCTURE, qi.structure, validates=False),
        TrainingSet(STRUCTURE, cullpdb.read, validates=False),
        TrainingSet(MEMBRANE, _membrane),
        TrainingSet(COILS, qi.coils),
        TrainingSet(COILS, qi.coil_free, derived_from=STRUCTURE),
        TrainingSet(NUCLEIC_ACIDS, partial(binding.dna, "DNA_Train_573")),
        TrainingSet(NUCLEIC_ACIDS, lambda: binding.non_binders(_membrane()), derived_from=MEMBRANE),
        # Qi et al. count twice as many residues as contacts.
        TrainingSet(NUCLEIC_ACIDS, qi.dna, validates=False),
        TrainingSet(INTERFACES, partial(binding.interfaces, "Train_335")),
    ]


def held_out_sets(fold: int = 0, profile_set: Read = profiles.structure) -> dict[str, HeldOutSet]:
    """By name. A "fifth" is one fold of a set's clusters; the shipped models hold out fold 0."""

    @cache
    def structure() -> list[Chain]:
        sets = [own for own in training_sets(profile_set) if own.subject == STRUCTURE]
        return fold_of_clusters(allowed_chains(sets, [*STRUCTURE_TESTS.values()], {})[0], fold)

    def fifth(*sets: Read) -> Read:
        return lambda: fold_of_clusters(distinct(chain for read in sets for chain in read()), fold)

    def bare(read: Read) -> Read:
        return lambda: [chain.without_profile() for chain in read()]

    interfaces = partial(binding.interfaces, "Test_60")
    return STRUCTURE_TESTS | {
        "structure_fifth_profiles": HeldOutSet(STRUCTURE, structure, has_profiles=True),
        "structure_fifth": HeldOutSet(STRUCTURE, bare(structure)),
        "tmbed": HeldOutSet(MEMBRANE, tmbed.scored_fold),
        "membrane_fifth": HeldOutSet(MEMBRANE, fifth(qi.membrane)),
        "coil_fifth": HeldOutSet(COILS, fifth(qi.coils, qi.coil_free)),
        "dna_129": HeldOutSet(NUCLEIC_ACIDS, partial(binding.dna, "DNA_Test_129")),
        "ppi_60_profiles": HeldOutSet(INTERFACES, interfaces, has_profiles=True),
        "ppi_60": HeldOutSet(INTERFACES, bare(interfaces)),
    }


def public_split(
    tasks: Sequence[Task],
    seed: int,
    holds_out_every_test: bool = True,
    profile_set: Read = profiles.structure,
    fold: int = 0,
) -> tuple[Split, dict[str, Separation]]:
    """The chains that train these tasks, and the test sets that they were kept from.

    Args:
        tasks: Only the sets of their subjects are read.
        seed: Draws the validation clusters.
        holds_out_every_test: If not, only CB513 and TS115 are held out, as in the papers.
        profile_set: Reads the structure chains that have profiles.
        fold: Which fifth of the clusters is held out, for the sets with no test part.
    """
    subjects = {task.subject for task in tasks}
    tests = {k: t for k, t in held_out_sets(fold, profile_set).items() if t.subject in subjects}
    held_out = STRUCTURE_TESTS | (tests if holds_out_every_test else {})
    shares = {subject: x for subject, x in _VALIDATION_SHARES.items() if subject in subjects}
    split = split_by_homology(training_sets(profile_set), [*held_out.values()], shares, seed)
    if fold or profile_set is not profiles.structure:  # Its fifths are not the named ones.
        tests = {name: test for name, test in tests.items() if "fifth" not in name}
    return split, {name: "full" if name in held_out else "none" for name in tests}


def _membrane() -> list[Chain]:
    return [chain for number in range(1, 5) for chain in tmbed.fold(number)] + qi.membrane()
