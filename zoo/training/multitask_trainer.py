"""Training one network on several tasks, each from its own data set."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import keras
import numpy as np

from zoo.architecture import EsmArchitecture, WindowArchitecture
from zoo.data.chain import Chain
from zoo.data.splits import Split
from zoo.errors import InputError
from zoo.features import NO_LABEL, Arrays
from zoo.models.networks import build_network
from zoo.models.weights import set_weights
from zoo.runtime.labelling import Scored
from zoo.tasks import HEADS, Task
from zoo.training.checkpoint import Run
from zoo.training.draws import TaskDraws
from zoo.training.examples import Rows
from zoo.training.initialise import take_over
from zoo.training.recipes import MultitaskRecipe
from zoo.training.refit import refit_head
from zoo.training.scoring import score_chains
from zoo.training.trainer import Start, Trainer, summed_loss

_VALIDATION_SHARE, _REFIT_SHARE = 0.1, 0.15
"""Of an epoch's residues."""


class MultitaskTrainer(Trainer):
    """A drawn chain trains every task that it has labels for; the loss is scaled to match."""

    architecture: WindowArchitecture | EsmArchitecture
    recipe: MultitaskRecipe
    score_name = "information %"
    tries_viterbi = True
    longest = np.inf
    """The length past which a chain is cropped."""

    def __init__(
        self,
        architecture: WindowArchitecture | EsmArchitecture,
        recipe: MultitaskRecipe,
        split: Split,
        seed: int,
    ) -> None:
        super().__init__(architecture, recipe, split, seed)
        self.model = self._network()
        if unknown := {*recipe.task_weights, *recipe.late_tasks} - set(HEADS):
            raise InputError(f"the recipe names an unknown task, {min(unknown)!r}")
        self._weights = {task: recipe.task_weights.get(task, 1.0) for task in architecture.heads}
        self._waits = _epochs_to_wait(architecture.tasks, recipe)
        self.partial_epochs = max(self._waits.values())
        self._draws = self._task_draws(split.training)
        sample = self._batches(recipe.epochs, np.random.default_rng(0))
        self._counts = {task.name: _class_counts(sample, task) for task in architecture.tasks}
        scales = {
            task: float(weight * len(sample) / self._counts[task].sum())
            for task, weight in self._weights.items()
        }
        self._compile(summed_loss, scales, len(sample))

        residues = max(_VALIDATION_SHARE * recipe.epoch_residues / len(self._weights), 10_000)
        draws = self._task_draws(split.validation).values()
        chains = [chain for task in draws for chain in task.between(0, residues)]
        plain = replace(recipe, profile_dropout=0, profile_noise=0, residue_dropout=0)
        self._validation = self._cut(chains, plain, np.random.default_rng(0))

    def fit(self, folder: Path, start: Start = None) -> Run:
        run, rng = super().fit(folder, start), np.random.default_rng(self.seed)
        for task in self._weights:
            # A late task gets too few steps for its own output layer to converge.
            if task in self.recipe.late_tasks and len(HEADS[task].letters) == 2:
                chains = self._draws[task].between(0, _REFIT_SHARE * self.recipe.epoch_residues)
                batches = self._fed(self._cut(chains, self.recipe, rng))
                run.best |= refit_head(self.model, task, batches, self.recipe.refit_penalty)
        set_weights(self.model, run.best)
        return run

    def score(self, chains: Sequence[Chain]) -> list[Scored]:
        return score_chains(self.model, self.architecture, chains)

    def validate(self) -> float:
        explained = self.explained()
        return float(np.average(list(explained.values()), weights=list(self._weights.values())))

    def explained(self) -> dict[str, float]:
        """The percentage of each task's label entropy that the network explains."""
        counts = {t.name: _class_counts(self._validation, t) for t in self.architecture.tasks}
        entropies = {task: -(n * np.log(n / n.sum())).sum() for task, n in counts.items()}
        explained = dict.fromkeys(self._weights, 100.0)
        for inputs, targets in self._fed(self._validation):
            for task, outputs in self.model.predict_on_batch(inputs).items():
                is_true = targets[task][..., None] == np.arange(outputs.shape[-1])
                explained[task] += 100 * float(outputs[is_true].sum() / entropies[task])
        return explained

    def _task_draws(self, chains: Sequence[Chain]) -> dict[str, TaskDraws]:
        return {
            t.name: TaskDraws(t, chains, self.recipe, self.longest, self.seed)
            for t in self.architecture.tasks
        }

    def _batches(self, epoch: int, rng: np.random.Generator) -> list[Rows]:
        chains = [
            chain
            for task, draws in self._draws.items()
            for chain in draws.between(self._drawn(task, epoch - 1), self._drawn(task, epoch))
        ]
        return self._cut(chains, self.recipe, rng)

    def _drawn(self, task: str, epochs: int) -> float:
        """The residues drawn for a task in the first `epochs`."""
        shares = 0.0
        for epoch in range(self._waits[task], epochs):
            joined = sum(weight for t, weight in self._weights.items() if self._waits[t] <= epoch)
            shares += self._weights[task] / joined
        return shares * self.recipe.epoch_residues

    def _network(self) -> keras.Model:
        return build_network(self.architecture, self.recipe.dropout)

    @abstractmethod
    def _cut(
        self, chains: Sequence[Chain], recipe: MultitaskRecipe, rng: np.random.Generator
    ) -> list[Rows]: ...

    @abstractmethod
    def _pretrained(self, start: Start) -> Arrays:
        """What the network begins with, where `start` has nothing."""

    def _initialise(self, weights: Arrays, start: Start, rng: np.random.Generator) -> None:
        # A head starts at its class frequencies, so a task that joins late upsets nothing.
        for task, counts in self._counts.items():
            weights[f"{task}_logits.kernel1"][...] = 0
            weights[f"{task}_logits.bias"][...] = np.log(counts / counts.sum())
        take_over(self._pretrained(start) | dict(start or {}), weights)


def _epochs_to_wait(tasks: Sequence[Task], recipe: MultitaskRecipe) -> dict[str, int]:
    """The first tasks start at once, and the last by the final epoch."""
    waits = {
        task.name: recipe.late_tasks.get(task.name, recipe.pretraining_epochs if task.rare else 0)
        for task in tasks
    }
    first = min(waits.values())
    return {t: min(wait, recipe.epochs - 1) if wait > first else 0 for t, wait in waits.items()}


def _class_counts(batches: Sequence[Rows], task: Task) -> np.ndarray:
    """With half a residue added, so that no class is impossible."""
    labels = np.concatenate([targets[task.name].ravel() for _, targets in batches])
    return np.bincount(labels[labels != NO_LABEL], minlength=len(task.letters)) + 0.5
