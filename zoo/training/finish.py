"""From a finished run to a trained model folder."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from zoo.architecture import EsmArchitecture
from zoo.backbone import backbone_sizes
from zoo.data.chain import Chain
from zoo.evaluation.report import Scores, score_labels
from zoo.manifest import CARD, WEIGHTS, Manifest, checksums
from zoo.runtime.labelling import Batch, Rule
from zoo.tasks import TASKS, Task
from zoo.training.card import card
from zoo.training.checkpoint import Run
from zoo.training.rules import fit_rules
from zoo.training.trainer import Trainer
from zoo.weights import save_weights

_IMPLIED = {"ss3": "ss8", "signal_peptide": "topology"}


def write_trained(
    folder: Path, name: str, trainer: Trainer, run: Run, start: str | None = None
) -> Manifest:
    """Set the best epoch's rules on the validation chains and save it."""
    shape, validation = trainer.architecture, trainer.split.validation
    heads = {task.name: task for task in shape.tasks}
    tasks = {k: task for k, task in (TASKS | heads).items() if {k, _IMPLIED.get(k)} & set(heads)}
    tasks.pop("cleavage", None)
    rules, scores = _fit(trainer, [chain.without_profile() for chain in validation], tasks)
    profile_rules: dict[str, Rule] = {}
    profiled = [chain for chain in validation if chain.protein.profile is not None]
    if profiled and "profile" in trainer.model.input:
        profile_rules, with_profiles = _fit(trainer, profiled, tasks)
        scores |= with_profiles

    weights = trainer.final_weights(run)
    save_weights(folder, weights)
    sizes = backbone_sizes(shape) if isinstance(shape, EsmArchitecture) else {}
    sizes |= {key: array.size for key, array in weights.items()}
    manifest = Manifest(
        name,
        format="trained",
        tasks=list(tasks),
        heads=list(heads),
        letters={key: task.letters for key, task in (tasks | heads).items()},
        decoder=shape.decoder,
        margin=shape.margin,
        architecture=asdict(shape),
        parameters=sum(sizes.values()),
        training={
            "recipe": asdict(trainer.recipe),
            "seed": trainer.seed,
            "start": start,
            "chains": {part: len(chains) for part, chains in trainer.split._asdict().items()},
            "epochs": len(run.history),
            "best_epoch": run.best_epoch,
            "validation_accuracy": {task: own["accuracy"].value for task, own in scores.items()},
        },
        rules={task: asdict(rule) for task, rule in rules.items()},
        profile_rules={task: asdict(rule) for task, rule in profile_rules.items()},
        checksums=checksums(folder, WEIGHTS),
    )
    (folder / CARD).write_text(card(manifest, scores), "utf-8")
    manifest.write(folder)
    return manifest


def _fit(
    trainer: Trainer, chains: Sequence[Chain], tasks: dict[str, Task]
) -> tuple[dict[str, Rule], dict[str, Scores]]:
    scored, table = trainer.score(chains), tasks | {t.name: t for t in trainer.architecture.tasks}
    rules = fit_rules(trainer.split.training, chains, scored, trainer.tries_viterbi, table)
    batch, scores = Batch(scored, table), {}
    for name, labels in batch.label(rules)[0].items():
        texts = zip(chains, tasks[name].decode_each(labels, batch.lengths), strict=True)
        if pairs := [(chain.truth(name), text) for chain, text in texts if chain.has(name)]:
            scores[name] = score_labels(tasks[name], pairs)
    return rules, {name: scores[name] for name in tasks if name in scores}
