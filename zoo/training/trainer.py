"""The one training loop."""

import hashlib
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import keras
import msgspec
import numpy as np
from keras import ops
from rich.console import Console
from rich.progress import track
from safetensors.numpy import save

from zoo.artifacts.manifest import checksum
from zoo.core.chain import Chain
from zoo.data.splits import Split
from zoo.families.backend import train_on_batches
from zoo.families.base import Architecture
from zoo.families.keras_weights import get_weights, set_weights
from zoo.families.layers import TabledDropout, Tensor
from zoo.training.checkpoint import CHECKPOINT, Run, restore_checkpoint, save_checkpoint
from zoo.training.plans import make_plan
from zoo.training.recipes import Recipe
from zoo.training.start import FROM_SCRATCH, Start


class Trainer:
    """Each epoch depends only on the seed and the checkpoint, so a resumed run ends the same.

    Args:
        architecture: The network, with the tasks that it is to learn as its heads.
        recipe: The hyperparameters. Its kind picks the sampler, the batcher and the objectives.
        split: The training and validation chains.
        seed: Decides the initial weights, the order of the chains and all noise.
        start: Weights to begin from.
    """

    def __init__(
        self,
        architecture: Architecture,
        recipe: Recipe,
        split: Split,
        seed: int = 0,
        start: Start = FROM_SCRATCH,
    ) -> None:
        keras.utils.set_random_seed(seed)
        self.recipe, self.seed, self.start = recipe, seed, start
        self.plan = make_plan(architecture, recipe, split, seed, start)
        self.model = self.plan.model
        self._compile()

    def fit(self, folder: Path) -> Run:
        """Train until the recipe ends or validation stalls, resuming `folder`'s checkpoint."""
        console, checkpoint = Console(stderr=True, highlight=False), folder / CHECKPOINT
        if checkpoint.exists():
            run = restore_checkpoint(checkpoint, self.settings(), self.model)
            console.print(f"Resuming after epoch {len(run.history)}")
        else:
            run = Run(self.settings())
            self._initialise()
        folder.mkdir(parents=True, exist_ok=True)
        run.partial_epochs = self.plan.sampler.partial_epochs

        for epoch in range(len(run.history) + 1, self.recipe.epochs + 1):
            if run.history and len(run.history) - run.best_epoch >= self.recipe.patience:
                break
            began = time.monotonic()
            loss, score = self._train_epoch(epoch, console), self.plan.validate()
            run.history.append({"loss": loss, "validation": score})
            if run.best_epoch == epoch:
                run.best = get_weights(self.model)
            save_checkpoint(checkpoint, run, self.model)
            console.print(
                f"epoch {epoch}/{self.recipe.epochs}  loss {loss:.4f}  "
                f"validation {score:.2f}  {time.monotonic() - began:.0f} s"
            )
        set_weights(self.model, run.best)
        return run

    def _initialise(self) -> None:
        weights = get_weights(self.model)
        for name, array in self.plan.initial_weights().items():
            weights[name][...] = array
        proteins = [chain.protein for chain in self.plan.split.training]
        self.plan.architecture.initialise(weights, self.start.weights, proteins)
        set_weights(self.model, weights)

    def _train_epoch(self, epoch: int, console: Console) -> float:
        rng = np.random.default_rng([self.seed, epoch])
        for layer in self.model.layers:
            if isinstance(layer, TabledDropout):
                layer.seeds.state.assign([rng.integers(2**30), 0])
        drawn = self.plan.batcher.batches(self.plan.sampler.draw(epoch, rng), rng)
        count = len(drawn)
        for _ in range(1, self.recipe.passes):
            drawn += [drawn[index] for index in rng.permutation(count)]
        batches = track(
            self.plan.batcher.feed(drawn),
            f"epoch {epoch}",
            total=len(drawn),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )
        return train_on_batches(self.model, batches)

    def _compile(self) -> None:
        recipe = self.recipe
        if recipe.rate_drop:
            factor, every = recipe.rate_drop
            decay = keras.optimizers.schedules.ExponentialDecay
            rate = decay(recipe.learning_rate, every, factor, staircase=True)
        else:
            rate = _Triangle(recipe.learning_rate, recipe.passes * self.plan.batch_count)
        optimizer = keras.optimizers.AdamW(rate, weight_decay=recipe.weight_decay, epsilon=1e-8)
        optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
        optimizer.build(self.model.trainable_variables)
        losses = {own.task.name: own.loss for own in self.plan.objectives}
        weights = {own.task.name: own.weight for own in self.plan.objectives}
        self.model.compile(optimizer, loss=losses, loss_weights=weights)

    def settings(self) -> dict[str, Any]:
        """All that decides the result of `fit`."""
        data, shape = hashlib.sha256(), self.plan.architecture
        for chains in self.plan.split:
            data.update(repr([_content(chain) for chain in chains]).encode())
        # Of a head only the size counts: a new colour in its legend must not end a run.
        heads = {head.name: head.width for head in shape.heads}
        return {
            "architecture": msgspec.to_builtins(shape) | {"heads": heads},
            "recipe": asdict(self.recipe),
            "seed": self.seed,
            "data": data.hexdigest(),
            "start": checksum(save(dict(self.start.weights))) if self.start.weights else None,
        }


def _content(chain: Chain) -> tuple[str, dict[str, str]]:
    known = chain.labels | {f"{task} lesson": x for task, x in chain.lessons.items()}
    labels = {k: x if isinstance(x, str) else checksum(x.tobytes()) for k, x in known.items()}
    return chain.protein.sequence, labels


class _Triangle(keras.optimizers.schedules.LearningRateSchedule):
    """Up to `peak` over the first 3% of `steps`, then down to zero."""

    def __init__(self, peak: float, steps: int) -> None:
        self.peak, self.steps = peak, steps

    def __call__(self, step: Tensor) -> Tensor:
        done = (ops.cast(step, "float32") + 0.5) / self.steps
        return self.peak * ops.maximum(ops.minimum(done / 0.03, (1 - done) / 0.97), 0.0)
