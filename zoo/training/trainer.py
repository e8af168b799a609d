"""The training loop that all models share."""

import hashlib
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

import keras
import numpy as np
from keras import ops
from rich.console import Console
from rich.progress import track
from safetensors.numpy import save

from zoo.architecture import Architecture
from zoo.data.chain import Chain
from zoo.data.splits import Split
from zoo.features import NO_LABEL, Arrays
from zoo.manifest import checksum
from zoo.models.layers import TabledDropout, Tensor
from zoo.models.networks import build_network
from zoo.models.weights import get_weights, set_weights
from zoo.runtime.labelling import Scored
from zoo.training.checkpoint import Run, restore_checkpoint, save_checkpoint
from zoo.training.examples import Rows
from zoo.training.recipes import Recipe

CHECKPOINT = "checkpoint.safetensors"
Start = Mapping[str, np.ndarray] | None


def summed_loss(labels: Tensor, log_probabilities: Tensor) -> Tensor:
    """Cross-entropy, summed over the positions that have a label."""
    classes = np.arange(log_probabilities.shape[-1], dtype=np.int32)
    is_true = ops.equal(ops.cast(labels, "int32")[..., None], classes)
    return -ops.sum(ops.where(is_true, log_probabilities, 0.0))


def masked_loss(labels: Tensor, log_probabilities: Tensor) -> Tensor:
    """The same, averaged."""
    known = ops.sum(ops.cast(ops.not_equal(labels, NO_LABEL), "float32"))
    return summed_loss(labels, log_probabilities) / ops.maximum(known, 1.0)


class Trainer(ABC):
    """Each epoch depends only on the seed and the checkpoint, so a resumed run ends the same."""

    model: keras.Model
    score_name: str
    tries_viterbi: bool
    partial_epochs = 0
    """The first epochs, which lack a task and so cannot be the best."""

    def __init__(self, architecture: Architecture, recipe: Recipe, split: Split, seed: int) -> None:
        self.architecture, self.recipe, self.split, self.seed = architecture, recipe, split, seed
        keras.utils.set_random_seed(seed)

    @abstractmethod
    def score(self, chains: Sequence[Chain]) -> list[Scored]:
        """What the exported model's engine would give."""

    @abstractmethod
    def validate(self) -> float:
        """Higher is better."""

    @abstractmethod
    def _initialise(self, weights: Arrays, start: Start, rng: np.random.Generator) -> None: ...

    @abstractmethod
    def _batches(self, epoch: int, rng: np.random.Generator) -> list[Rows]: ...

    def _fed(self, batches: Sequence[Rows]) -> Iterator[Rows]:
        """The batches as the network takes them."""
        return iter(batches)

    def final_weights(self, run: Run) -> Arrays:
        """What the model's folder stores: the best epoch, without its side tasks."""
        return get_weights(set_weights(build_network(self.architecture), run.best))

    def fit(self, folder: Path, start: Start = None) -> Run:
        """Train until the recipe ends or validation stalls, resuming `folder`'s checkpoint."""
        console = Console(stderr=True, highlight=False)
        checkpoint, settings = folder / CHECKPOINT, self.settings(start)
        if checkpoint.exists():
            run = restore_checkpoint(checkpoint, settings, self.model)
            console.print(f"Resuming after epoch {len(run.history)}")
        else:
            run, weights = Run(settings), get_weights(self.model)
            self._initialise(weights, start, np.random.default_rng(self.seed))
            set_weights(self.model, weights)
        folder.mkdir(parents=True, exist_ok=True)
        run.partial_epochs = self.partial_epochs

        for epoch in range(len(run.history) + 1, self.recipe.epochs + 1):
            if run.history and len(run.history) - run.best_epoch >= self.recipe.patience:
                break
            began = time.monotonic()
            loss, score = self._train_epoch(epoch, console), self.validate()
            run.history.append({"loss": loss, "validation": score})
            if run.best_epoch == epoch:
                run.best = get_weights(self.model)
            save_checkpoint(checkpoint, run, self.model)
            console.print(
                f"epoch {epoch}/{self.recipe.epochs}  loss {loss:.4f}  "
                f"validation {self.score_name} {score:.2f}  {time.monotonic() - began:.0f} s"
            )
        set_weights(self.model, run.best)
        return run

    def _train_epoch(self, epoch: int, console: Console) -> float:
        rng = np.random.default_rng([self.seed, epoch])
        for layer in self.model.layers:
            if isinstance(layer, TabledDropout):
                layer.seeds.state.assign([rng.integers(2**30), 0])
        drawn = self._batches(epoch, rng)
        batches = track(
            self._fed(drawn),
            f"epoch {epoch}",
            total=len(drawn),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )
        return fmean(
            float(self.model.train_on_batch(*b, return_dict=True)["loss"]) for b in batches
        )

    def _compile(self, loss: Any, weights: dict[str, float], epoch_steps: int) -> None:
        recipe = self.recipe
        if recipe.rate_drop:
            factor, every = recipe.rate_drop
            decay = keras.optimizers.schedules.ExponentialDecay
            rate = decay(recipe.learning_rate, every, factor, staircase=True)
        else:
            rate = _Triangle(recipe.learning_rate, recipe.epochs * epoch_steps)
        optimizer = keras.optimizers.AdamW(rate, weight_decay=recipe.weight_decay, epsilon=1e-8)
        optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
        optimizer.build(self.model.trainable_variables)
        self.model.compile(optimizer, loss=dict.fromkeys(weights, loss), loss_weights=weights)

    def settings(self, start: Start) -> dict[str, Any]:
        """All that decides the result of `fit`."""
        data = hashlib.sha256()
        for chains in self.split:
            data.update(repr([(chain.protein.sequence, chain.labels) for chain in chains]).encode())
        return {
            "architecture": asdict(self.architecture),
            "recipe": asdict(self.recipe),
            "seed": self.seed,
            "data": data.hexdigest(),
            "start": start and checksum(save(dict(start))),
        }


class _Triangle(keras.optimizers.schedules.LearningRateSchedule):
    """Up to `peak` over the first 3% of `steps`, then down to zero."""

    def __init__(self, peak: float, steps: int) -> None:
        self.peak, self.steps = peak, steps

    def __call__(self, step: Tensor) -> Tensor:
        done = (ops.cast(step, "float32") + 0.5) / self.steps
        return self.peak * ops.maximum(ops.minimum(done / 0.03, (1 - done) / 0.97), 0.0)
