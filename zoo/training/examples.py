"""Chains as training examples: augmented, and cut into batches of a few fixed shapes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from zoo.data.chain import Chain
from zoo.features import (
    ESM_PAD,
    NO_LABEL,
    NO_SEQUENCE,
    PROFILE_LIMIT,
    UNKNOWN,
    Arrays,
    Features,
    Packing,
    encode,
    esm_tokens,
    shift_labels,
)
from zoo.tasks import SS8, Task
from zoo.training.recipes import Recipe

Rows = tuple[Arrays, Arrays]
"""Inputs and targets."""

TOKEN_STEP, LONGEST_CROP = 64, 320


class Example(NamedTuple):
    features: Features
    targets: Arrays


def to_example(chain: Chain, tasks: Sequence[Task]) -> Example:
    return Example(encode(chain.protein), {t.name: t.encode(chain.truth(t.name)) for t in tasks})


def augment(
    chain: Chain, tasks: Sequence[Task], recipe: Recipe, rng: np.random.Generator
) -> Example:
    if rng.random() < recipe.profile_dropout:
        chain = chain.without_profile()
    (residues, profile), targets = to_example(chain, tasks)
    if chain.protein.profile is not None and recipe.profile_noise:
        # Profiles from other databases and search depths differ in contrast as well as detail.
        contrast = np.exp(rng.normal(0, 0.1 * recipe.profile_noise))
        noise = rng.uniform(0, recipe.profile_noise) * rng.standard_normal(
            profile.shape, np.float32
        )
        profile = (profile * contrast + noise).astype(np.float32)
    residues = np.where(rng.random(len(chain)) < recipe.residue_dropout, UNKNOWN, residues)
    # Some sets hold whole chains and others only the resolved part, so show both kinds of end.
    labelled = np.flatnonzero(SS8.encode(chain.truth("ss8")) != NO_LABEL)
    kept = (
        slice(labelled[0], labelled[-1] + 1)
        if len(labelled) and rng.random() < 0.5
        else slice(None)
    )
    return Example(
        Features(residues[kept], profile[kept]),
        {task: labels[kept] for task, labels in targets.items()},
    )


def profile_statistics(chains: Sequence[Chain]) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation, over real profiles if there are any."""
    profiled = [chain for chain in chains if chain.protein.profile is not None] or chains
    profiles = np.concatenate([encode(chain.protein).profile for chain in profiled])
    profiles = profiles.clip(-PROFILE_LIMIT, PROFILE_LIMIT).astype(np.float64)
    return profiles.mean(axis=0), np.maximum(profiles.std(axis=0), 1e-3)


class RowCutter:
    """Chains packed end to end and cut into rows, whose margins overlap their neighbours."""

    def __init__(self, lengths: Sequence[int], margin: int, gap: int, row_length: int) -> None:
        self.packing, self._margin = Packing(lengths, margin, gap), margin
        self._row_length, self._core = row_length, slice(margin, margin + row_length)
        rows = -(-(self.packing.length - 2 * margin) // row_length)
        self._positions = row_length * np.arange(rows)[:, None] + np.arange(row_length + 2 * margin)

    def cut(self, packed: np.ndarray, fill: int) -> np.ndarray:
        tail = [(0, self._row_length)] + [(0, 0)] * (packed.ndim - 1)
        return np.pad(packed, tail, constant_values=fill)[self._positions]

    def inputs(self, chains: Sequence[np.ndarray], fill: int) -> np.ndarray:
        return self.cut(self.packing.join(chains, fill), fill)

    def targets(self, chains: Sequence[np.ndarray]) -> np.ndarray:
        return self.inputs(chains, NO_LABEL)[:, self._core]

    def split(self, rows: np.ndarray) -> list[np.ndarray]:
        """The reverse of `inputs`."""
        packed = np.concatenate(rows[:, self._core])
        return [packed[s.start - self._margin : s.stop - self._margin] for s in self.packing.spans]


def to_rows(
    examples: Sequence[Example],
    margin: int,
    row_length: int,
    contexts: Sequence[np.ndarray] | None = None,
) -> Rows:
    """Inputs and targets of the packed examples. `contexts` are the labels to condition on."""
    # Shifted labels run on into the padding, where the next chain must not see them.
    gap = margin if contexts is None else 2 * margin + 1
    residues, profiles = zip(*(example.features for example in examples), strict=True)
    cutter = RowCutter([len(own) for own in residues], margin, gap, row_length)
    inputs = {
        "residues": cutter.inputs(residues, NO_SEQUENCE),
        "profile": cutter.inputs(profiles, 0),
    }
    if contexts is not None:
        shifted = shift_labels(cutter.packing.join(contexts, NO_LABEL), margin)
        inputs["labels"] = cutter.cut(shifted, NO_LABEL)
    return inputs, {
        task: cutter.targets([example.targets[task] for example in examples])
        for task in examples[0].targets
    }


def batches_of(rows: Rows, order: np.ndarray, size: int) -> list[Rows]:
    """Whole batches only, or one of fewer rows if that is all there is."""
    inputs, targets = rows
    parts = [order[start : start + size] for start in range(0, max(1, len(order) - size + 1), size)]
    return [
        ({k: x[part] for k, x in inputs.items()}, {k: y[part] for k, y in targets.items()})
        for part in parts
    ]


def token_batches(examples: Sequence[Example], size: int, rng: np.random.Generator) -> list[Rows]:
    """For a language model: each chain is cropped or padded to the nearest of a few lengths."""
    by_length: dict[int, list[Arrays]] = {}
    for (residues, _), targets in examples:
        columns = {task: np.pad(y, 1, constant_values=NO_LABEL) for task, y in targets.items()}
        columns["tokens"], count = esm_tokens(residues), len(residues) + 2
        length = min(max(1, round(count / TOKEN_STEP)) * TOKEN_STEP, LONGEST_CROP)
        # Half of the crops keep an end, and signal peptides need the start.
        spare = max(0, count - length)
        start = round(spare * np.clip(rng.uniform(-0.7, 1.3), 0, 1))
        row = {}
        for name, column in columns.items():
            row[name] = np.full(length, ESM_PAD if name == "tokens" else NO_LABEL, np.int32)
            row[name][:count] = column[start : start + length]
        by_length.setdefault(length, []).append(row)
    batches = []
    for length, alike in by_length.items():
        stacked = {name: np.stack([row[name] for row in alike]) for name in alike[0]}
        rows = {"tokens": stacked.pop("tokens")}, stacked
        batches += batches_of(rows, rng.permutation(len(alike)), max(1, size // length))
    return [batches[index] for index in rng.permutation(len(batches))]
