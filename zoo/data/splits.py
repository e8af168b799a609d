"""The one splitter: training and validation chains, apart from each other and from test sets."""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from zoo.core.chain import Chain
from zoo.core.errors import InputError
from zoo.data.homology import clusters, has_homologue
from zoo.tasks.base import Task

FOLDS = 5
Read = Callable[[], list[Chain]]


class Split(NamedTuple):
    training: list[Chain]
    validation: list[Chain]


class TrainingSet(NamedTuple):
    subject: str
    read: Read
    validates: bool = True
    """Whether its chains may be held out for validation."""
    derived_from: str | None = None
    """The subject from whose labels these were worked out, if it is another."""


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
    whole = Split([], [])
    held_out = {test.subject: _test_chains(tests, test.subject) for test in tests}
    for subject, share in validation_shares.items():
        validating, others = allowed_chains(
            [s for s in sets if s.subject == subject], tests, held_out
        )
        training, validation = split_by_cluster(validating, share, seed)
        training += without_homologues(others, validation)
        own_tests = held_out.get(subject, [])
        whole.training.extend(without_homologues(training, own_tests))
        whole.validation.extend(without_homologues(validation, own_tests))
        held_out[subject] = own_tests + validation
    return whole


def allowed_chains(
    sets: Sequence[TrainingSet], tests: Sequence[HeldOutSet], held_out: dict[str, list[Chain]]
) -> tuple[list[Chain], list[Chain]]:
    """The distinct chains that may validate and the others, without those that are barred."""
    read = [without_homologues(s.read(), held_out.get(s.derived_from or "", [])) for s in sets]
    validating = {id(c) for s, own in zip(sets, read, strict=True) if s.validates for c in own}
    barred = distinct(chain for test in tests if test.bars_every_task for chain in test.read())
    chains = without_homologues(distinct(chain for own in read for chain in own), barred)
    return [c for c in chains if id(c) in validating], [
        c for c in chains if id(c) not in validating
    ]


def _test_chains(tests: Sequence[HeldOutSet], subject: str) -> list[Chain]:
    own = [test for test in tests if test.subject == subject and not test.bars_every_task]
    return distinct(chain for test in own for chain in test.read())


def _sequences(chains: Sequence[Chain]) -> list[str]:
    return [chain.protein.sequence for chain in chains]


def distinct(chains: Iterable[Chain]) -> list[Chain]:
    """The first chain of each sequence."""
    first: dict[str, Chain] = {}
    for chain in chains:
        first.setdefault(chain.protein.sequence, chain)
    return list(first.values())


def without_homologues(chains: Sequence[Chain], others: Sequence[Chain]) -> list[Chain]:
    if not (chains and others):
        return list(chains)
    return list(compress(chains, ~has_homologue(_sequences(chains), _sequences(others))))


def split_by_cluster(chains: Sequence[Chain], share: float, seed: int) -> Split:
    """Hold out whole clusters, drawn at random, up to `share` of the chains."""
    cluster_of = clusters(_sequences(chains))
    sizes = np.bincount(cluster_of)
    wanted = max(1, round(share * len(chains)))
    # One large family would make the validation score a score of that family. So a cluster may
    # have a tenth of the wanted chains, and more only if the smaller ones are too few.
    ascending = np.sort(sizes)
    needed_size = ascending[np.searchsorted(np.cumsum(ascending), wanted)]
    largest = max(-(-wanted // 10), min(needed_size, max(wanted, sizes.min())))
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
