"""Which chains to embed, where a backbone is too slow for all of them."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from zoo.core.chain import Chain
from zoo.data.splits import Split
from zoo.tasks.base import Task
from zoo.tasks.letters import LetterTask
from zoo.training.recipes import CUT_AFTER_FINDINGS, CUT_WITHOUT_FINDINGS

_LEAST_KEPT, _AFTER_FINDING = 150, 40
_WORD, _MOST_SHARED = 7, 0.04
"""Sequences that share this many of their words are about two thirds identical."""


def choose_split(
    split: Split, heads: Sequence[Task], residues: Mapping[str, int], seed: int
) -> Split:
    """Validation chains are only cropped. Without `residues` for any head, nothing changes."""
    budgets = {task: n for name, n in residues.items() for task in heads if task.name == name}
    if not budgets:
        return split
    unlimited = dict.fromkeys(budgets, sys.maxsize)
    return Split(_choose(split.training, budgets, seed), _choose(split.validation, unlimited, seed))


def _choose(chains: Sequence[Chain], budgets: Mapping[Task, int], seed: int) -> list[Chain]:
    """About `budgets[task]` residues for each task, as unlike each other as they can be.

    A task's kinds of chain, such as barrels and soluble proteins, get equal shares, and a small
    kind leaves the rest of its share to the others. Every label of a chosen sequence is kept.
    """
    shuffled = [chains[index] for index in np.random.default_rng(seed).permutation(len(chains))]
    lengths: dict[str, int] = {}
    for task, budget in budgets.items():
        kinds: dict[str, list[Chain]] = {}
        # Those that another task has chosen cost nothing more.
        for chain in sorted(shuffled, key=lambda chain: chain.protein.sequence not in lengths):
            if task.is_in(chain):
                kinds.setdefault(task.findings_in(chain), []).append(chain)
        for rank, kind in enumerate(sorted(kinds.values(), key=len)):
            left_to_others = budget - budget // (len(kinds) - rank)
            for chain in _near_copies_last(kind):
                if budget <= left_to_others:
                    break
                sequence, length = chain.protein.sequence, _needed_length(chain, task)
                lengths[sequence] = max(length, lengths.get(sequence, 0))
                budget -= length
    return [c.cropped(lengths[c.protein.sequence]) for c in chains if c.protein.sequence in lengths]


def _needed_length(chain: Chain, task: Task) -> int:
    is_cut = task.name in CUT_AFTER_FINDINGS or (
        task.name in CUT_WITHOUT_FINDINGS and not task.findings_in(chain)
    )
    if not (is_cut and isinstance(task, LetterTask)):
        return len(chain)
    last = re.match(f".*[{task.rare}]", task.truth(chain))
    return min(len(chain), max(_LEAST_KEPT, last.end() + _AFTER_FINDING if last else 0))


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
