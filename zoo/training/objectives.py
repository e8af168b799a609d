"""What training minimises, and the validation score that picks its best epoch."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import keras
import numpy as np
from keras import ops
from sklearn.linear_model import LogisticRegression

from zoo.core.chain import Chain
from zoo.core.features import Arrays
from zoo.decoding.batch import Scored
from zoo.families.layers import Tensor
from zoo.families.rows import Rows, is_known
from zoo.tasks.base import Task

Scorer = Callable[[Sequence[Chain]], list[Scored]]
"""Runs the network in training on whole chains."""


class Objective(NamedTuple):
    """One task's part of the loss."""

    task: Task
    weight: float
    is_mean: bool
    """Whether it is a mean over each batch's known positions, and not a sum."""

    def loss(self, targets: Tensor, outputs: Tensor) -> Tensor:
        known = ops.logical_not(ops.isnan(targets))
        each = self.task.loss(ops, ops.where(known, targets, 0.0), outputs)
        total = ops.sum(ops.where(known[..., 0], each, 0.0))
        count = ops.maximum(ops.sum(ops.cast(known[..., 0], "float32")), 1.0)
        return total / count if self.is_mean else total


def known_targets(batches: Iterable[Rows], task: Task) -> np.ndarray:
    """(positions, width)."""
    return np.concatenate([y[task.name][is_known(y[task.name])] for _, y in batches])


def single_task_score(task: Task, chains: Sequence[Chain], score: Scorer) -> float:
    targets = np.concatenate([task.targets(chain) for chain in chains])
    outputs = np.concatenate([own.heads[task.name] for own in score(chains)])
    return task.validation_score(targets[is_known(targets)], outputs[is_known(targets)])


def explained_share(
    model: keras.Model, tasks: Sequence[Task], weights: Mapping[str, float], batches: Iterable[Rows]
) -> float:
    """The weighted mean over tasks of the share of the loss that the network saves."""
    pairs = [(model.predict_on_batch(inputs), targets) for inputs, targets in batches]
    shares = []
    for task in tasks:
        outputs = np.concatenate([x[task.name][is_known(y[task.name])] for x, y in pairs])
        shares.append(task.explained(known_targets(pairs, task), outputs) if len(outputs) else 0)
    return float(np.average(shares, weights=[weights[task.name] for task in tasks]))


def solve_output_layer(
    model: keras.Model, task: Task, batches: Callable[[], Iterable[Rows]], penalty: float
) -> Arrays:
    """The exact weights of a two-class output layer, on the features of the frozen network."""
    below = keras.Model(model.input, model.get_layer(f"{task.name}_logits").input)
    features = np.concatenate(
        [below.predict_on_batch(inputs)[is_known(y[task.name])] for inputs, y in batches()]
    )
    mean, labels = features.mean(axis=0), known_targets(batches(), task).argmax(axis=1)
    fitted = LogisticRegression(C=1 / penalty, max_iter=300).fit(features - mean, labels)
    kernel, signs = fitted.coef_.T, np.array([-0.5, 0.5], np.float32)
    bias = fitted.intercept_ - mean @ kernel
    return {
        f"{task.name}_logits.kernel1": (kernel * signs)[None].astype(np.float32),
        f"{task.name}_logits.bias": (bias * signs).astype(np.float32),
    }
