"""Which public sets train and test each subject."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import compress
from typing import NamedTuple

from zoo.artifacts.manifest import Separation
from zoo.core.chain import Chain
from zoo.data.sets import (
    binding,
    cb513,
    cullpdb,
    disorder,
    flip,
    geometry,
    netsurfp,
    pisces,
    profiles,
    qi,
    scannet,
    tmbed,
    uniswiss,
)
from zoo.data.splits import (
    EVERY_SUBJECT,
    HeldOutSet,
    Read,
    Split,
    TrainingSet,
    distinct,
    fold_of_clusters,
    held_out_chains,
    homologous,
    split_by_homology,
    without_homologues,
)
from zoo.tasks import (
    COILED_COIL,
    DISORDER,
    DNA_BINDING,
    METAL_BINDING,
    PROTEIN_BINDING,
    RNA_BINDING,
    SS8,
    TOPOLOGY,
)
from zoo.tasks.base import Task

STRUCTURE, MEMBRANE, COILS = SS8.subject, TOPOLOGY.subject, COILED_COIL.subject
NUCLEIC_ACIDS, INTERFACES = DNA_BINDING.subject, PROTEIN_BINDING.subject
METALS, DISORDERED = METAL_BINDING.subject, DISORDER.subject
# Of the chains that are clustered. A subject comes after any that it is derived from.
_VALIDATION_SHARES = {
    STRUCTURE: 0.05,
    MEMBRANE: 0.2,
    COILS: 0.2,
    NUCLEIC_ACIDS: 0.4,
    METALS: 0.4,
    DISORDERED: 0.4,
    INTERFACES: 0.4,
}
_LONGEST_FOR_ONE_FACT = 600
"""A label of a whole protein teaches as much on a short one, which is quicker to embed."""
STRUCTURE_TESTS = {
    "cb513_profiles": HeldOutSet(
        STRUCTURE, cb513.with_profiles, has_profiles=True, bars_every_task=True
    ),
    "cb513": HeldOutSet(STRUCTURE, cb513.without_profiles, bars_every_task=True),
    "netsurfp_cb513": HeldOutSet(STRUCTURE, partial(netsurfp.read, "CB513"), bars_every_task=True),
    "ts115": HeldOutSet(STRUCTURE, partial(netsurfp.read, "TS115"), bars_every_task=True),
}


class StandIns(NamedTuple):
    """The readers of the two sets that have no public download."""

    profiles: Read = profiles.structure
    geometry: Read = geometry.read


OURS = StandIns()


@cache
def _papers_chains(profile_set: Read) -> tuple[list[Chain], list[Chain]]:
    """The structure chains of the papers' networks: those of the profile set, and the others."""
    first = profile_set()
    (barred,) = held_out_chains([*STRUCTURE_TESTS.values()])[EVERY_SUBJECT]
    chains = without_homologues(distinct(first + qi.structure() + cullpdb.read()), barred)
    sequences = {chain.protein.sequence for chain in first}
    own = [chain for chain in chains if chain.protein.sequence in sequences]
    return own, chains[len(own) :]


def papers_sets(stand_ins: StandIns = OURS) -> list[TrainingSet]:
    """What Busia & Jaitly's networks train on."""
    chains = partial(_papers_chains, stand_ins.profiles)
    return [
        TrainingSet(STRUCTURE, lambda: chains()[0], is_filtered=True),
        TrainingSet(STRUCTURE, lambda: chains()[1], validates=0, is_filtered=True),
    ]


def training_sets(stand_ins: StandIns = OURS) -> list[TrainingSet]:
    """Where two sets of a subject have one sequence, the earlier one's labels count."""
    dna, rna = partial(binding.dna, "DNA_Train_573"), partial(binding.rna, "train")
    metals = partial(binding.all_metals, "train")

    def structures() -> list[Chain]:
        return _papers_chains(stand_ins.profiles)[0][::2]

    def lacking(read: Read, *binders: tuple[Task, Read]) -> Read:
        """The chains, also as negatives for each task among whose binders they have no relative."""
        return lambda: distinct(
            (chains := read()) + binding.non_binders(chains, {t.name: own() for t, own in binders})
        )

    def short(read: Read) -> Read:
        return lambda: [chain for chain in read() if len(chain) <= _LONGEST_FOR_ONE_FACT]

    def no_nucleic_acid() -> list[Chain]:
        return binding.non_binders(structures(), {"dna_binding": dna(), "rna_binding": rna()})

    def no_metal() -> list[Chain]:
        return binding.non_binders(structures(), {"metal_binding": metals()})

    no_dna = partial(uniswiss.non_binders, "Tr")
    return [
        *papers_sets(stand_ins),
        TrainingSet(STRUCTURE, stand_ins.geometry, validates=2),
        TrainingSet(STRUCTURE, pisces.read, validates=0),
        TrainingSet(STRUCTURE, flip.structure, validates=0),
        TrainingSet(MEMBRANE, partial(_tmbed, has_findings=True)),
        TrainingSet(MEMBRANE, short(partial(_tmbed, has_findings=False)), validates=4),
        TrainingSet(MEMBRANE, qi.membrane, validates=0),
        TrainingSet(COILS, qi.coils),
        TrainingSet(COILS, qi.coil_free, derived_from=STRUCTURE),
        TrainingSet(NUCLEIC_ACIDS, lacking(dna, (RNA_BINDING, rna)), validates=2),
        TrainingSet(NUCLEIC_ACIDS, lacking(rna, (DNA_BINDING, dna)), validates=2),
        # Qi et al. count twice as many residues as contacts.
        TrainingSet(NUCLEIC_ACIDS, qi.dna, validates=0),
        TrainingSet(NUCLEIC_ACIDS, lacking(lambda: no_dna()[::2], (RNA_BINDING, rna)), validates=3),
        TrainingSet(NUCLEIC_ACIDS, short(lambda: uniswiss.binders("Tr")[::2]), validates=8),
        TrainingSet(NUCLEIC_ACIDS, no_nucleic_acid, validates=0),
        TrainingSet(METALS, metals, validates=8),
        TrainingSet(METALS, no_metal, validates=6),
        TrainingSet(DISORDERED, disorder.disprot, validates=4),
        TrainingSet(DISORDERED, lambda: flip.disorder()[::2], validates=0),
        TrainingSet(INTERFACES, partial(binding.interfaces, "Train_335")),
        TrainingSet(INTERFACES, scannet.read, validates=20),
    ]


def held_out_sets(fold: int = 0, stand_ins: StandIns = OURS) -> dict[str, HeldOutSet]:
    """By name. A "fifth" is one fold of a set's clusters; the shipped models hold out fold 0."""

    @cache
    def structure() -> list[Chain]:
        return fold_of_clusters(_papers_chains(stand_ins.profiles)[0], fold)

    def of_the_same_families() -> list[Chain]:
        """A fifth of its own would cost training another fifth of all structures."""
        chains = stand_ins.geometry()
        return list(compress(chains, homologous(chains, structure())[0]))

    def fifth(*sets: Read) -> Read:
        return lambda: fold_of_clusters(distinct(chain for read in sets for chain in read()), fold)

    def bare(read: Read) -> Read:
        return lambda: [chain.without_profile() for chain in read()]

    interfaces = partial(binding.interfaces, "Test_60")
    return STRUCTURE_TESTS | {
        "structure_fifth_profiles": HeldOutSet(STRUCTURE, structure, has_profiles=True),
        "structure_fifth": HeldOutSet(STRUCTURE, bare(structure)),
        "geometry_fifth": HeldOutSet(STRUCTURE, of_the_same_families),
        "caid3_pdb": HeldOutSet(DISORDERED, partial(disorder.caid3, "pdb")),
        "caid3_nox": HeldOutSet(DISORDERED, partial(disorder.caid3, "nox")),
        "tmbed": HeldOutSet(MEMBRANE, tmbed.scored_fold),
        "membrane_fifth": HeldOutSet(MEMBRANE, fifth(qi.membrane)),
        "coil_fifth": HeldOutSet(COILS, fifth(qi.coils, qi.coil_free)),
        "dna_129": HeldOutSet(NUCLEIC_ACIDS, partial(binding.dna, "DNA_Test_129")),
        "uniswiss": HeldOutSet(
            NUCLEIC_ACIDS, lambda: uniswiss.non_binders("Tst") + uniswiss.binders("Tst")
        ),
        "rna_test": HeldOutSet(NUCLEIC_ACIDS, partial(binding.rna, "test")),
        **{
            f"{name}_test": HeldOutSet(METALS, partial(binding.metal, name, "test"))
            for name in binding.METALS
        },
        "ppi_60_profiles": HeldOutSet(INTERFACES, interfaces, has_profiles=True),
        "ppi_60": HeldOutSet(INTERFACES, bare(interfaces)),
    }


def public_split(
    tasks: Sequence[Task],
    seed: int,
    holds_out_every_test: bool = True,
    stand_ins: StandIns = OURS,
    fold: int = 0,
) -> tuple[Split, dict[str, Separation]]:
    """The chains that train these tasks, and the test sets that they were kept from.

    Args:
        tasks: Only the sets of their subjects are read.
        seed: Draws the validation clusters.
        holds_out_every_test: If not, the sets are those of `papers_sets`, and only CB513 and TS115
            are held out.
        stand_ins: What takes the place of the sets that have no public download.
        fold: Which fifth of the clusters is held out, for the sets with no test part.
    """
    subjects = {task.subject for task in tasks}
    tests = {k: t for k, t in held_out_sets(fold, stand_ins).items() if t.subject in subjects}
    held_out = STRUCTURE_TESTS | (tests if holds_out_every_test else {})
    shares = {subject: x for subject, x in _VALIDATION_SHARES.items() if subject in subjects}
    sets = (training_sets if holds_out_every_test else papers_sets)(stand_ins)
    split = split_by_homology(sets, [*held_out.values()], shares, seed)
    if fold or stand_ins != OURS:  # Its fifths are not the named ones.
        tests = {name: test for name, test in tests.items() if "fifth" not in name}
    return split, {name: "full" if name in held_out else "none" for name in tests}


def _tmbed(has_findings: bool) -> list[Chain]:
    """Of folds 1 to 4: the membrane and secreted proteins, or the others."""
    chains = [chain for number in range(1, 5) for chain in tmbed.fold(number)]
    return [chain for chain in chains if bool(TOPOLOGY.findings_in(chain)) == has_findings]
