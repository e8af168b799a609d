"""The one splitter: training and validation chains, apart from each other and from test sets."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from zoo.core.chain import Chain
from zoo.core.errors import InputError
from zoo.data.homology import clusters, has_homologue
from zoo.tasks.base import Task

FOLDS = 5
Read = Callable[[], list[Chain]]
HeldOut = dict[str, list[list[Chain]]]
"""By subject, the groups of chains whose homologues must give no target for it."""
EVERY_SUBJECT = "*"


class Split(NamedTuple):
    training: list[Chain]
    validation: list[Chain]


class TrainingSet(NamedTuple):
    subject: str
    read: Read
    validates: int = 1
    """One chain in so many is clustered, and may be held out for validation. With 0, none is."""
    derived_from: str = ""
    """The subject from whose labels these were worked out, if it is another."""
    is_filtered: bool = False
    """Whether it is known to have no homologue of the sets that bar every task."""


class HeldOutSet(NamedTuple):
    subject: str
    read: Read
    has_profiles: bool = False
    bars_every_task: bool = False


def split_by_homology(
    sets: Sequence[TrainingSet],
    tests: Sequence[HeldOutSet],
    validation_shares: dict[str, float],
    seed: int,
) -> Split:
    """Split the sets of each subject in `validation_shares`.

    1. A homologue of a test set that bars every task trains nothing.
    2. A homologue of another test chain, or of a validation chain, gives no target for that
       chain's subject, and none that was derived from one.
    3. Validation chains are split off by cluster.
    """
    whole, held_out = Split([], []), held_out_chains(tests)
    for subject, share in validation_shares.items():
        own_sets = [(own, own.read()) for own in sets if own.subject == subject]
        candidates = [(own, chains[:: own.validates]) for own, chains in own_sets if own.validates]
        training, validation = split_by_cluster(_allowed(candidates, held_out), share, seed)
        held_out[subject] = [*held_out.get(subject, []), validation]
        others = [
            (own, [c for n, c in enumerate(chains) if not own.validates or n % own.validates])
            for own, chains in own_sets
        ]
        whole.training.extend(distinct(training + _allowed(others, held_out)))
        whole.validation.extend(validation)
    return whole


def held_out_chains(tests: Sequence[HeldOutSet]) -> HeldOut:
    """The chains of these tests."""
    held_out: HeldOut = {}
    for test in tests:
        held_out.setdefault(EVERY_SUBJECT if test.bars_every_task else test.subject, []).append(
            test.read()
        )
    return {key: [distinct(c for own in sets for c in own)] for key, sets in held_out.items()}


def _allowed(sets: Sequence[tuple[TrainingSet, list[Chain]]], held_out: HeldOut) -> list[Chain]:
    """Sets that must avoid the same chains share a search."""
    pools: dict[tuple[str, ...], list[Chain]] = {}
    for own, chains in sets:
        avoided = own.subject, own.derived_from, "" if own.is_filtered else EVERY_SUBJECT
        pools.setdefault(avoided, []).extend(chains)
    return distinct(
        chain
        for avoided, pool in pools.items()
        for chain in without_homologues(
            distinct(pool), *(group for key in avoided for group in held_out.get(key, []))
        )
    )


def _sequences(chains: Sequence[Chain]) -> list[str]:
    return [chain.protein.sequence for chain in chains]


def distinct(chains: Iterable[Chain]) -> list[Chain]:
    """One chain for each sequence. For each task, the first that has labels for it counts."""
    first: dict[str, Chain] = {}
    for chain in chains:
        known = first.setdefault(chain.protein.sequence, chain)
        if chain.labels.keys() - known.labels.keys():
            first[chain.protein.sequence] = replace(known, labels=chain.labels | known.labels)
    return list(first.values())


def homologous(chains: Sequence[Chain], *groups: Sequence[Chain]) -> np.ndarray:
    """(groups, chains): whether the chain has a homologue in the group."""
    return has_homologue(_sequences(chains), *map(_sequences, groups))


def without_homologues(chains: Sequence[Chain], *groups: Sequence[Chain]) -> list[Chain]:
    return [
        c for c, hits in zip(chains, homologous(chains, *groups).T, strict=True) if not hits.any()
    ]


def split_by_cluster(chains: Sequence[Chain], share: float, seed: int) -> Split:
    """Hold out whole clusters, drawn at random, up to `share` of the chains."""
    cluster_of = clusters(_sequences(chains))
    sizes = np.bincount(cluster_of)
    wanted = max(1, round(share * len(chains)))
    # One large family would make the validation score a score of that family. So a cluster may
    # have a tenth of the wanted chains, and more only if the smaller ones are too few.
    ascending = np.sort(sizes)
    needed_size = int(ascending[np.searchsorted(np.cumsum(ascending), wanted)])
    largest = max(-(-wanted // 10), min(needed_size, max(wanted, int(sizes.min()))))
    candidates = np.random.default_rng(seed).permutation(np.flatnonzero(sizes <= largest))
    totals = np.cumsum(sizes[candidates])
    held_out = np.isin(cluster_of, candidates[totals <= max(wanted, totals[0])])
    if held_out.all() or not held_out.any():
        raise InputError(f"too few unrelated chains to split: {len(sizes)} clusters")
    return Split(list(compress(chains, ~held_out)), list(compress(chains, held_out)))


def require_findings(split: Split, task: Task) -> None:
    """Without any, a rare label could not be learned, or its threshold not be set."""
    for part, chains in split._asdict().items():
        if task.is_rare and not any(map(task.findings_in, chains)):
            raise InputError(
                f"no {part} chain has a rare label of {task.name}; add some or set another --seed"
            )


def fold_of_clusters(chains: Sequence[Chain], fold: int) -> list[Chain]:
    """One of five disjoint parts. A family with over a tenth of the chains is in none."""
    cluster_of = clusters(_sequences(chains))
    sizes = np.bincount(cluster_of)
    eligible = np.random.default_rng(0).permutation(np.flatnonzero(sizes <= len(chains) / 10))
    return list(compress(chains, np.isin(cluster_of, eligible[fold::FOLDS])))
