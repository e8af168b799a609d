"""Training and validation chains that share no homologue with each other or the test sets."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from zoo.data.chain import Chain
from zoo.data.homology import clusters, has_homologue
from zoo.data.sets import TEST_SETS, TRAINING_SETS
from zoo.errors import InputError
from zoo.tasks import Task

VALIDATION_SHARE = 0.05
FOLDS = 5


class Split(NamedTuple):
    training: list[Chain]
    validation: list[Chain]


def _sequences(chains: Sequence[Chain]) -> list[str]:
    return [chain.protein.sequence for chain in chains]


def distinct(chains: Sequence[Chain]) -> list[Chain]:
    """The first chain of each sequence."""
    first: dict[str, Chain] = {}
    for chain in chains:
        first.setdefault(chain.protein.sequence, chain)
    return list(first.values())


def without_homologues(chains: Sequence[Chain], others: Sequence[Chain]) -> list[Chain]:
    return list(compress(chains, ~has_homologue(_sequences(chains), _sequences(others))))


def split_by_cluster(chains: Sequence[Chain], share: float, seed: int) -> Split:
    """Hold out whole clusters, drawn at random, up to `share` of the chains."""
    cluster_of = clusters(_sequences(chains))
    sizes = np.bincount(cluster_of)
    wanted = max(1, round(share * len(chains)))
    # One large family would make the validation score a score of that family.
    enough = np.sort(sizes)[np.searchsorted(np.cumsum(np.sort(sizes)), wanted)]
    largest = max(-(-wanted // 10), min(enough, max(wanted, sizes.min())))
    candidates = np.random.default_rng(seed).permutation(np.flatnonzero(sizes <= largest))
    totals = np.cumsum(sizes[candidates])
    held_out = np.isin(cluster_of, candidates[totals <= max(wanted, totals[0])])
    if held_out.all() or not held_out.any():
        raise InputError(f"too few unrelated chains to split: {len(sizes)} clusters")
    return Split(list(compress(chains, ~held_out)), list(compress(chains, held_out)))


def require_findings(split: Split, task: Task) -> None:
    """Without any, a rare label could not be learned, or its threshold not be set."""
    for part, chains in split._asdict().items():
        if task.rare and not any(set(task.rare) & set(chain.truth(task.name)) for chain in chains):
            raise InputError(
                f"no {part} chain has a label of {task.rare!r}; add chains or try another --seed"
            )


def fifth_of_clusters(chains: Sequence[Chain], fold: int) -> list[Chain]:
    """One of five disjoint parts. A family with over a tenth of the chains is in none."""
    cluster_of = clusters(_sequences(chains))
    sizes = np.bincount(cluster_of)
    eligible = np.random.default_rng(0).permutation(np.flatnonzero(sizes <= len(chains) / 10))
    return list(compress(chains, np.isin(cluster_of, eligible[fold::FOLDS])))


def structure_chains(with_profiles: Sequence[Chain] | None) -> tuple[list[Chain], list[Chain]]:
    """The chains with and without profiles that have no homologue in a structure test set.

    `with_profiles` takes the place of the profile training set.
    """
    if with_profiles is None:
        with_profiles = TRAINING_SETS["profiles"]()
    chains = distinct([*with_profiles, *TRAINING_SETS["qi_dssp"](), *TRAINING_SETS["cullpdb"]()])
    test_chains = distinct([chain for read in TEST_SETS.values() for chain in read()])
    chains = without_homologues(chains, test_chains)
    profiled = [chain for chain in chains if chain.protein.profile is not None]
    return profiled, [chain for chain in chains if chain.protein.profile is None]


def structure_split(seed: int, with_profiles: Sequence[Chain] | None = None) -> Split:
    """Validation chains all have profiles; some training ones do not."""
    profiled, bare = structure_chains(with_profiles)
    training, validation = split_by_cluster(profiled, VALIDATION_SHARE, seed)
    return Split(training + without_homologues(bare, validation), validation)
