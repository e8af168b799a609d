"""The parts that the trainer composes, for each kind of recipe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import keras
import numpy as np

from zoo.artifacts.backbone import checkpoint_weights
from zoo.artifacts.hub import checkpoint
from zoo.core.chain import Chain
from zoo.core.errors import InputError
from zoo.core.features import Arrays
from zoo.data.splits import Split
from zoo.families.base import Architecture
from zoo.families.keras_weights import get_weights, set_weights
from zoo.families.layers import KernelLimit
from zoo.tasks import HEADS, PROFILE
from zoo.training import objectives
from zoo.training.batchers import Batcher, Noise, Transform
from zoo.training.frozen import FrozenBackbone
from zoo.training.made_up import MadeUpProfiles
from zoo.training.natural import proteome_embedding
from zoo.training.objectives import Objective, Scorer
from zoo.training.recipes import SIDE_TASKS, CnnRecipe, HeadRecipe, MultitaskRecipe, Recipe
from zoo.training.samplers import PassSampler, Sampler, TaskSampler
from zoo.training.scheduled_sampling import KerasDecoder, ScheduledSampling
from zoo.training.scoring import score_chains
from zoo.training.start import Start

_VALIDATION_SHARE, _REFIT_SHARE = 0.1, 0.15
"""Of an epoch's residues."""


@dataclass(frozen=True)
class Plan:
    architecture: Architecture
    split: Split
    model: keras.Model
    """What is trained. It may have side tasks, or be only the architecture's head."""
    sampler: Sampler
    batcher: Batcher
    objectives: list[Objective]
    batch_count: int
    """Over all epochs, roughly."""
    initial_weights: Callable[[], Arrays]
    """What the network begins with, where the starting model has nothing."""
    validate: Callable[[], float]
    """Higher is better."""
    score: Scorer
    """What the exported model's engine would give."""
    final_weights: Callable[[Arrays], Arrays]
    """From the best epoch's weights to those that the model's folder stores."""
    may_smooth: bool
    """Whether the rules may use decoders that are optional."""


def make_plan(
    architecture: Architecture, recipe: Recipe, split: Split, seed: int, start: Start
) -> Plan:
    if isinstance(recipe, CnnRecipe):
        return _one_task(architecture, recipe, split, seed)
    if isinstance(recipe, HeadRecipe):
        return _head_alone(architecture, recipe, split, seed, start)
    assert isinstance(recipe, MultitaskRecipe)
    return _whole_network(architecture, recipe, split, seed, start)


def _noisy_batcher(architecture: Architecture, recipe: Recipe, chains: Sequence[Chain]) -> Batcher:
    heads = architecture.heads
    noise = Noise(heads, recipe.profile_dropout, recipe.profile_noise, recipe.residue_dropout)
    transforms: list[Transform] = [noise]
    if architecture.takes_profile and any(PROFILE.name in chain.lessons for chain in chains):
        transforms.insert(0, MadeUpProfiles(chains))
    size, share = recipe.batch_residues, recipe.teacher_share
    return Batcher(heads, size, architecture.batches, transforms, teacher_share=share)


def _one_task(architecture: Architecture, recipe: CnnRecipe, split: Split, seed: int) -> Plan:
    """Passes over the chains, with side tasks that are dropped afterwards."""
    (task,) = architecture.heads
    side_tasks = [side for side in SIDE_TASKS if recipe.side_task_weight and side != task]
    trained = architecture.changed(heads=(task, *side_tasks))
    limit = KernelLimit(recipe.max_norm, recipe.centred_kernels)
    model = trained.build(recipe.dropout, dense_limit=limit)
    sampler = PassSampler(split.training, recipe, seed)
    batcher = _noisy_batcher(trained, recipe, split.training)

    def batches_in(epoch: int) -> int:
        rng = np.random.default_rng(0)
        return len(batcher.batches(sampler.draw(epoch, rng), rng))

    batch_count = recipe.epochs * (first_batches := batches_in(1))
    if real_epochs := min(recipe.real_epochs, recipe.epochs):
        batch_count -= real_epochs * (first_batches - batches_in(recipe.epochs))
    score: Scorer = partial(score_chains, model, architecture)
    quick_score = score
    if step := architecture.build_step():
        decoder = KerasDecoder(architecture, step, model)
        score, quick_score = decoder.score, partial(decoder.score, beam=1)
        sampling = ScheduledSampling(decoder, recipe)
        batcher = replace(batcher, transforms=[*batcher.transforms, sampling])
    weights = {task: 1.0} | dict.fromkeys(side_tasks, recipe.side_task_weight)
    as_in_the_paper = recipe.initialisation == "paper"
    return Plan(
        architecture,
        split,
        model,
        sampler,
        batcher,
        [Objective(own, weight, is_mean=True) for own, weight in weights.items()],
        batch_count,
        initial_weights=lambda: _papers_weights(model, seed) if as_in_the_paper else {},
        validate=partial(objectives.single_task_score, task, split.validation, quick_score),
        score=score,
        final_weights=lambda best: get_weights(set_weights(architecture.build(), best)),
        may_smooth=False,
    )


def _papers_weights(model: keras.Model, seed: int) -> Arrays:
    weights, rng = get_weights(model), np.random.default_rng(seed)
    for name, array in weights.items():
        if ".kernel" in name:
            array[...] = rng.normal(0, 3 / np.sqrt(array[..., 0].size), array.shape)
        elif name.endswith(".bias"):
            array[...] = 0.1
    return weights


def _whole_network(
    architecture: Architecture, recipe: MultitaskRecipe, split: Split, seed: int, start: Start
) -> Plan:
    if architecture.is_frozen:
        architecture = architecture.changed(frozen=False)
    model = architecture.build(recipe.dropout)

    def pretrained() -> Arrays:
        if (backbone := architecture.backbone) and not start.has_backbone:
            return dict(checkpoint_weights(backbone, checkpoint(backbone)))
        if recipe.natural_windows and not start.weights:
            width = model.get_layer("embedding").width
            return {"embedding.table": proteome_embedding(width, recipe.natural_windows, seed)}
        return {}

    batcher = _noisy_batcher(architecture, recipe, split.training)
    score = partial(score_chains, model, architecture)
    return _many_tasks(architecture, recipe, split, seed, model, batcher, score, pretrained)


def _head_alone(
    architecture: Architecture, recipe: HeadRecipe, split: Split, seed: int, start: Start
) -> Plan:
    """On the stored embeddings of a frozen backbone."""
    architecture = architecture.changed(frozen=not start.has_backbone)
    chains = [*split.training, *split.validation]
    frozen = FrozenBackbone(architecture, chains, start, recipe.dropout)
    batcher = Batcher(
        architecture.heads, recipe.batch_residues, frozen.cut, (), frozen.feed, recipe.teacher_share
    )
    plan = _many_tasks(
        architecture, recipe, split, seed, frozen.head, batcher, frozen.score, frozen.statistics
    )
    return replace(plan, final_weights=lambda best: frozen.own_weights | plan.final_weights(best))


def _many_tasks(
    architecture: Architecture,
    recipe: MultitaskRecipe,
    split: Split,
    seed: int,
    model: keras.Model,
    batcher: Batcher,
    score: Scorer,
    pretrained: Callable[[], Arrays],
) -> Plan:
    """A chain trains every task that it has labels for, so each loss is scaled to its share."""
    heads = architecture.heads
    if unknown := {*recipe.task_weights, *recipe.late_tasks} - {t.name for t in (*HEADS, *heads)}:
        raise InputError(f"the recipe names an unknown task, {min(unknown)!r}")
    sampler, validation_sampler = (
        TaskSampler(heads, chains, recipe, architecture.longest_example, seed) for chains in split
    )
    rng = np.random.default_rng(0)
    sample = batcher.batches(sampler.draw(recipe.epochs, rng), rng)
    scaled, output_layers = [], {}
    for task in heads:
        targets = objectives.known_targets(sample, task)
        scale = sampler.weights[task.name] * len(sample) / max(1, len(targets))
        scaled.append(Objective(task, scale, is_mean=False))
        # A head starts at its best constant, so a task that joins late upsets nothing.
        kernel = model.get_layer(f"{task.name}_logits").kernels[0]
        output_layers[f"{task.name}_logits.kernel1"] = np.zeros(kernel.shape)
        output_layers[f"{task.name}_logits.bias"] = task.best_constant(targets)

    residues = max(_VALIDATION_SHARE * recipe.epoch_residues / len(heads), 10_000)
    streams = validation_sampler.streams.values()
    chains = [chain for stream in streams for chain in stream.between(0, residues)]
    validation = replace(batcher, transforms=()).batches(chains, np.random.default_rng(0))

    def final_weights(best: Arrays) -> Arrays:
        # A late task gets too few steps for its own output layer to converge.
        for task in heads:
            if task.name in recipe.late_tasks and task.is_rare and task.width == 2:
                own = sampler.streams[task.name].between(0, _REFIT_SHARE * recipe.epoch_residues)
                batches = partial(batcher.feed, batcher.batches(own, np.random.default_rng(seed)))
                best = best | objectives.solve_output_layer(
                    model, task, batches, recipe.refit_penalty
                )
        set_weights(model, best)
        return best

    return Plan(
        architecture,
        split,
        model,
        sampler,
        batcher,
        scaled,
        batch_count=recipe.epochs * len(sample),
        initial_weights=lambda: output_layers | pretrained(),
        validate=lambda: objectives.explained_share(
            model, heads, sampler.weights, batcher.feed(validation)
        ),
        score=score,
        final_weights=final_weights,
        may_smooth=True,
    )
