"""The chains of an epoch, augmented and cut into rows of equal length."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from zoo.architecture import Architecture
from zoo.data.chain import Chain
from zoo.features import (
    NO_LABEL,
    NO_SEQUENCE,
    PROFILE_LIMIT,
    UNKNOWN,
    Features,
    Packing,
    encode,
    shift_labels,
)
from zoo.tasks import TASKS, UNLABELLED
from zoo.training.recipes import Recipe

Arrays = dict[str, np.ndarray]


class Example(NamedTuple):
    features: Features
    targets: Arrays


def to_example(chain: Chain, tasks: Sequence[str]) -> Example:
    unlabelled = UNLABELLED * len(chain)
    targets = {task: TASKS[task].encode(chain.labels.get(task, unlabelled)) for task in tasks}
    return Example(encode(chain.protein), targets)


def draw_epoch(
    chains: Sequence[Chain], tasks: Sequence[str], recipe: Recipe, rng: np.random.Generator
) -> list[Example]:
    """Every chain that has a profile and a draw of the others, shuffled and augmented."""
    drawn = [chain for chain in chains if chain.protein.profile is not None]
    bare = [chain for chain in chains if chain.protein.profile is None]
    wanted = round(recipe.bare_chain_share * len(drawn)) if drawn else len(bare)
    drawn += [bare[index] for index in rng.permutation(len(bare))[:wanted]]
    return [_augment(drawn[index], tasks, recipe, rng) for index in rng.permutation(len(drawn))]


def _augment(
    chain: Chain, tasks: Sequence[str], recipe: Recipe, rng: np.random.Generator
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
    labelled = np.flatnonzero(targets["ss8"] != NO_LABEL)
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


def to_rows(
    examples: Sequence[Example],
    architecture: Architecture,
    row_length: int,
    contexts: Sequence[np.ndarray] | None = None,
) -> tuple[Arrays, Arrays]:
    """Inputs and targets of the packed examples. `contexts` are the labels to condition on."""
    margin = architecture.margin
    # Shifted labels run on into the padding, where the next chain must not see them.
    gap = 2 * margin + 1 if architecture.conditioned else margin
    packing = Packing([len(example.features.residues) for example in examples], margin, gap)
    rows = -(-(packing.length - 2 * margin) // row_length)
    positions = row_length * np.arange(rows)[:, None] + np.arange(row_length + 2 * margin)

    def cut(packed: np.ndarray, fill: int) -> np.ndarray:
        tail = [(0, row_length)] + [(0, 0)] * (packed.ndim - 1)
        return np.pad(packed, tail, constant_values=fill)[positions]

    residues, profile = packing.join_features([example.features for example in examples])
    inputs = {"residues": cut(residues, NO_SEQUENCE), "profile": cut(profile, 0)}
    if contexts is not None:
        inputs["labels"] = cut(shift_labels(packing.join(contexts, NO_LABEL), margin), NO_LABEL)
    targets = {
        task: cut(packing.join([example.targets[task] for example in examples], NO_LABEL), NO_LABEL)
        for task in examples[0].targets
    }
    return inputs, {task: labels[:, margin:-margin] for task, labels in targets.items()}


def training_rows(
    examples: Sequence[Example],
    architecture: Architecture,
    row_length: int,
    contexts: Sequence[np.ndarray] | None = None,
) -> tuple[Arrays, Arrays]:
    """Without the last row: one that is mostly padding wrecks batch normalisation for a step."""
    inputs, targets = to_rows(examples, architecture, row_length, contexts)
    kept = slice(max(1, len(targets["ss8"]) - 1))
    return {k: x[kept] for k, x in inputs.items()}, {k: y[kept] for k, y in targets.items()}
