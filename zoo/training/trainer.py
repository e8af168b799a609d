"""The training loop."""

import hashlib
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import ops
from rich.console import Console
from rich.progress import Progress
from safetensors.numpy import save

from zoo.architecture import Architecture
from zoo.data.chain import Chain
from zoo.data.splits import Split
from zoo.features import NO_LABEL
from zoo.manifest import checksum
from zoo.models.cnn import build_network
from zoo.models.layers import KernelLimit, TabledDropout, Tensor
from zoo.models.weights import get_weights, set_weights
from zoo.training.checkpoint import Run, restore_checkpoint, save_checkpoint
from zoo.training.decoding import KerasDecoder, mix_labels
from zoo.training.examples import Arrays, draw_epoch, to_example, to_rows, training_rows
from zoo.training.initialise import initialise
from zoo.training.recipes import Recipe

SIDE_TASKS = ("sa_relative", "sa_absolute")
CHECKPOINT = "checkpoint.safetensors"


def masked_loss(labels: Tensor, log_probabilities: Tensor) -> Tensor:
    """Cross-entropy, averaged over the positions that have a label."""
    labels = ops.cast(labels, "int32")
    known = ops.cast(ops.not_equal(labels, NO_LABEL), "float32")
    chosen = ops.take_along_axis(log_probabilities, ops.maximum(labels, 0)[..., None], axis=-1)
    return -ops.sum(chosen[..., 0] * known) / ops.maximum(ops.sum(known), 1.0)


class Trainer:
    """Each epoch depends only on the seed and the checkpoint, so a resumed run ends the same."""

    def __init__(self, architecture: Architecture, recipe: Recipe, split: Split, seed: int) -> None:
        self.architecture, self.recipe, self.split, self.seed = architecture, recipe, split, seed
        self.tasks = ["ss8", *(SIDE_TASKS if recipe.side_task_weight else ())]
        keras.utils.set_random_seed(seed)
        limit = KernelLimit(recipe.max_norm, recipe.centred_kernels)
        self.model = build_network(architecture, self.tasks, recipe.dropout, limit)
        self.decoder = KerasDecoder(architecture) if architecture.conditioned else None
        self.model.compile(
            self._optimizer(),
            loss=dict.fromkeys(self.tasks, masked_loss),
            loss_weights=dict.fromkeys(self.tasks, recipe.side_task_weight) | {"ss8": 1.0},
        )

    def fit(self, folder: Path, start: Mapping[str, np.ndarray] | None = None) -> Run:
        """Train until the recipe ends or validation Q8 stalls, resuming `folder`'s checkpoint."""
        console = Console(stderr=True, highlight=False)
        checkpoint, settings = folder / CHECKPOINT, self._settings(start)
        if checkpoint.exists():
            run = restore_checkpoint(checkpoint, settings, self.model)
            console.print(f"Resuming after epoch {len(run.history)}")
        else:
            run, weights = Run(settings), get_weights(self.model)
            rng = np.random.default_rng(self.seed)
            initialise(weights, self.architecture, self.recipe, self.split.training, start, rng)
            set_weights(self.model, weights)
        folder.mkdir(parents=True, exist_ok=True)

        for epoch in range(len(run.history) + 1, self.recipe.epochs + 1):
            if run.history and len(run.history) - run.best_epoch >= self.recipe.patience:
                break
            began = time.monotonic()
            loss = self._train_epoch(epoch, console)
            truth, labels, _ = self.predict(self.split.validation, beam=1)
            q8 = 100 * float(np.mean(truth == labels))
            run.history.append({"loss": loss, "validation_q8": q8})
            if run.best_epoch == epoch:
                run.best = get_weights(self.model)
            save_checkpoint(checkpoint, run, self.model)
            console.print(
                f"epoch {epoch}/{self.recipe.epochs}  loss {loss:.4f}  validation Q8 {q8:.2f}  "
                f"{time.monotonic() - began:.0f} s"
            )
        set_weights(self.model, run.best)
        return run

    def predict(
        self, chains: Sequence[Chain], beam: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """True labels, predicted labels and log-probabilities of the labelled residues."""
        examples = [to_example(chain, ["ss8"]) for chain in chains]
        if self.decoder is None:
            inputs, targets = to_rows(examples, self.architecture, self.recipe.batch_residues)
            truth, outputs = targets["ss8"], self.model.predict(inputs, 1, verbose=0)["ss8"]
            labels = outputs.argmax(axis=-1)
        else:
            self.decoder.set_weights(get_weights(self.model))
            decoded = self.decoder.search([example.features for example in examples], beam)
            truth = np.concatenate([example.targets["ss8"] for example in examples])
            labels, outputs = map(np.concatenate, zip(*decoded, strict=True))
        known = truth != NO_LABEL
        return truth[known], labels[known], outputs[known]

    def _train_epoch(self, epoch: int, console: Console) -> float:
        rng = np.random.default_rng([self.seed, epoch])
        for layer in self.model.layers:
            if isinstance(layer, TabledDropout):
                layer.seeds.state.assign([rng.integers(2**30), 0])
        with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task(f"epoch {epoch}", total=None)
            inputs, targets = self._epoch_rows(rng)
            bar.update(task, total=len(targets["ss8"]))
            advance = keras.callbacks.LambdaCallback(
                on_train_batch_end=lambda batch, logs: bar.advance(task)
            )
            history = self.model.fit(
                inputs, targets, batch_size=1, shuffle=False, verbose=0, callbacks=[advance]
            ).history
        return float(history.get("ss8_loss", history["loss"])[0])

    def _epoch_rows(self, rng: np.random.Generator) -> tuple[Arrays, Arrays]:
        examples = draw_epoch(self.split.training, self.tasks, self.recipe, rng)
        contexts = None
        if self.decoder is not None:
            self.decoder.set_weights(get_weights(self.model))
            samples = self.decoder.sample([example.features for example in examples], rng)
            rate = self.recipe.sampling_rate(int(self.model.optimizer.iterations.numpy()))
            contexts = [
                mix_labels(example.targets["ss8"], sample, rate, rng)
                for example, sample in zip(examples, samples, strict=True)
            ]
        return training_rows(examples, self.architecture, self.recipe.batch_residues, contexts)

    def _optimizer(self) -> keras.Optimizer:
        recipe, schedules = self.recipe, keras.optimizers.schedules
        if recipe.rate_drop:
            factor, every = recipe.rate_drop
            rate = schedules.ExponentialDecay(recipe.learning_rate, every, factor, staircase=True)
        else:
            examples = draw_epoch(self.split.training, self.tasks, recipe, np.random.default_rng(0))
            _, targets = training_rows(examples, self.architecture, recipe.batch_residues)
            rate = _Triangle(recipe.learning_rate, recipe.epochs * len(targets["ss8"]))
        optimizer = keras.optimizers.AdamW(rate, weight_decay=recipe.weight_decay, epsilon=1e-8)
        optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
        optimizer.build(self.model.trainable_variables)
        return optimizer

    def _settings(self, start: Mapping[str, np.ndarray] | None) -> dict[str, Any]:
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
