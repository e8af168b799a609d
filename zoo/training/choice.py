"""Which chains to embed, where a backbone is too slow for all of them."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from zoo.core.chain import Chain
from zoo.data.splits import Split
from zoo.tasks.base import Task
from zoo.training.recipes import ONLY_THE_START

_START = 150
_WORD, _MOST_SHARED = 7, 0.04
"""Sequences that share this many of their words are about two thirds identical."""


def choose_split(
    split: Split, heads: Sequence[Task], residues: Mapping[str, int], seed: int
) -> Split:
    """All validation chains stay. Without `residues` for any head, nothing changes."""
    budgets = {task: n for name, n in residues.items() for task in heads if task.name == name}
    if not budgets:
        return split
    order = np.random.default_rng(seed).permutation(len(split.training))
    shuffled = [split.training[index] for index in order]
    shuffled.sort(key=lambda chain: chain.protein.profile is None)
    lengths = {chain.protein.sequence: len(chain) for chain in split.validation}
    for task, budget in budgets.items():
        kinds: dict[str, list[Chain]] = {}
        # Those that are chosen come first, so that their near copies come last.
        for chain in sorted(shuffled, key=lambda chain: chain.protein.sequence not in lengths):
            if task.is_in(chain):
                kinds.setdefault(task.findings_in(chain), []).append(chain)
        longest = _START if task.name in ONLY_THE_START else None
        share_out(list(kinds.values()), budget, lengths, longest)
    chosen = [chain for chain in split.training if chain.protein.sequence in lengths]
    return Split([c.cropped(lengths[c.protein.sequence]) for c in chosen], split.validation)


def share_out(
    kinds: Sequence[Sequence[Chain]], budget: int, lengths: dict[str, int], longest: int | None
) -> None:
    """Add about `budget` residues to `lengths`, which says how much of each sequence is chosen.

    The kinds of chain, such as barrels and soluble proteins, get equal shares, and a small kind
    leaves the rest of its share to the others. What is chosen already costs nothing.
    """

    def cost(chain: Chain) -> int:
        return max(
            0, min(len(chain), longest or len(chain)) - lengths.get(chain.protein.sequence, 0)
        )

    for rank, kind in enumerate(sorted(kinds, key=lambda kind: sum(map(cost, kind)))):
        left_to_others = budget - budget // (len(kinds) - rank)
        for chain in _near_copies_last(kind):
            if budget <= left_to_others:
                break
            added, sequence = cost(chain), chain.protein.sequence
            lengths[sequence] = lengths.get(sequence, 0) + added
            budget -= added


def _near_copies_last(chains: Sequence[Chain]) -> Iterator[Chain]:
    seen: set[str] = set()
    copies = []
    for chain in chains:
        sequence = chain.protein.sequence
        words = {sequence[start : start + _WORD] for start in range(len(sequence) - _WORD + 1)}
        if len(words & seen) > _MOST_SHARED * len(words):
            copies.append(chain)
        else:
            seen |= words
            yield chain
    yield from copies
