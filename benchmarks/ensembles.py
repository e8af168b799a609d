"""Q8 against the size of an ensemble."""

import sys
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean, stdev
from typing import Any

import numpy as np

import zoo
from zoo.artifacts.registry import ModelName, select
from zoo.core.chain import Chain
from zoo.tasks import SS8
from zoo.tasks.metrics import correct_residues, pooled

SUBSETS = {2: 5, 3: 4, 5: 3}
"""How many of each size are scored."""


def measure(
    ensemble: ModelName, chains: Sequence[Chain], whole: Sequence[zoo.Prediction]
) -> dict[str, Any]:
    """`whole` is what all members together predict."""
    folders = [folder for folder, _ in select(ensemble).members]

    def predict(subset: Sequence[int]) -> list[str]:
        print(f"{ensemble}, members {list(subset)}", file=sys.stderr)
        model = zoo.load([folders[number] for number in subset], device="cpu")
        return [p.labels["ss8"] for p in model.predict_many(chain.protein for chain in chains)]

    def correct(labels: Sequence[str]) -> np.ndarray:
        pairs = zip(chains, labels, strict=True)
        return np.array([correct_residues(SS8.truth(chain), own) for chain, own in pairs])

    alone = [predict([number]) for number in range(len(folders))]
    by_size = {1: [correct(labels) for labels in alone]}
    for size, count in SUBSETS.items():
        if size < len(folders):
            by_size[size] = [correct(predict(s)) for s in subsets(len(folders), size, count)]
    together = correct([prediction.labels["ss8"] for prediction in whole])
    by_size[len(folders)] = [together]
    q8 = {size: [100 * np.divide(*own.sum(axis=0)) for own in x] for size, x in by_size.items()}
    baselines = {"first": by_size[1][0], "mean": np.mean(by_size[1], axis=0)}
    return {
        "member_q8": [round(value, 2) for value in q8[1]],
        "disagreement": round(fmean(_disagreement(*pair) for pair in combinations(alone, 2)), 1),
        "gain": {
            name: pooled(list(zip(together[:, 0] - own[:, 0], own[:, 1], strict=True)))
            for name, own in baselines.items()
        },
        "sizes": {
            size: {
                "subsets": len(values),
                "q8": round(fmean(values), 2),
                "deviation": round(stdev(values), 2) if len(values) > 1 else None,
            }
            for size, values in q8.items()
        },
    }


def subsets(members: int, size: int, count: int) -> list[tuple[int, ...]]:
    """Distinct ones, that use all members about equally often."""
    order = np.random.default_rng(size).permutation(members).tolist() * 2
    starts = sorted({number * members // count for number in range(count)})
    return [tuple(sorted(order[start : start + size])) for start in starts]


def _disagreement(first: Sequence[str], second: Sequence[str]) -> float:
    same, residues = correct_residues("".join(first), "".join(second))
    return 100 * (1 - same / residues)
