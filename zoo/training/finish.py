"""From a finished run to a trained model folder."""

from collections.abc import Sequence
from dataclasses import asdict
from importlib.resources import files
from math import prod
from pathlib import Path

import msgspec
from jinja2 import StrictUndefined, Template

from zoo.artifacts.manifest import CARD, WEIGHTS, KeptFrom, Manifest, checksums, weakest
from zoo.artifacts.weights import save_weights
from zoo.core.chain import Chain
from zoo.decoding.rule import Rule
from zoo.evaluation.report import score_tasks
from zoo.families.backend import is_on_gpu
from zoo.tasks.base import Scores
from zoo.tasks.labelling import label
from zoo.tasks.prediction import Prediction
from zoo.training.checkpoint import Run
from zoo.training.plans import Plan
from zoo.training.rules import fit_rules
from zoo.training.trainer import Trainer


def write_trained(
    folder: Path, name: str, trainer: Trainer, run: Run, kept_from: KeptFrom | None = None
) -> Manifest:
    """Fit the best epoch's rules on the validation chains, and save the model.

    Args:
        folder: Where the manifest, the weights and the card go.
        name: What predictions will call the model.
        trainer: The trainer, after its `fit`.
        run: What that returned.
        kept_from: How far the trainer's chains are from each test set.
    """
    plan = trainer.plan
    weights = plan.final_weights(run.best)
    save_weights(folder, weights)
    backbone, validation = plan.architecture.backbone, plan.split.validation
    sizes = {key: prod(dims) for key, (dims, _) in backbone.parts.items()} if backbone else {}
    sizes |= {key: array.size for key, array in weights.items()}

    rules, scores = _fit(plan, [chain.without_profile() for chain in validation])
    profile_rules: dict[str, Rule] = {}
    profiled = [chain for chain in validation if chain.protein.profile is not None]
    if profiled and "profile" in plan.model.input:
        profile_rules, with_profiles = _fit(plan, profiled)
        scores |= with_profiles

    manifest = Manifest(
        name,
        "trained",
        plan.architecture,
        parameters=sum(sizes.values()),
        training={
            "recipe": asdict(trainer.recipe),
            "seed": trainer.seed,
            "start": trainer.start.name,
            "chains": {part: len(chains) for part, chains in plan.split._asdict().items()},
            "on_gpu": is_on_gpu(),
            "epochs": len(run.history),
            "best_epoch": run.best_epoch,
            "validation_accuracy": {
                t: s["accuracy"].value for t, s in scores.items() if "accuracy" in s
            },
        },
        rules=rules,
        profile_rules=profile_rules,
        kept_from=weakest(kept_from or {}, trainer.start.kept_from, run.kept_from),
        checksums=checksums(folder, WEIGHTS),
    )
    settings = msgspec.to_builtins(plan.architecture) | {"heads": plan.architecture.head_names}
    text = files("zoo.training").joinpath("card.md.jinja").read_text("utf-8")
    card = Template(text, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    (folder / CARD).write_text(
        card.render(manifest=manifest, scores=scores, settings=settings), "utf-8"
    )
    manifest.write(folder)
    return manifest


def _fit(plan: Plan, chains: Sequence[Chain]) -> tuple[dict[str, Rule], dict[str, Scores]]:
    scored, heads = plan.score(chains), plan.architecture.heads
    rules = fit_rules(heads, plan.split.training, chains, scored, plan.may_smooth)
    results = zip(chains, label(scored, heads, rules), strict=True)
    predictions = [Prediction("", c.protein.sequence, "", **fields) for c, fields in results]
    return rules, score_tasks(chains, predictions)
