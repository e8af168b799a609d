"""From a finished run to a trained model folder."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from zoo.evaluation.metrics import share_correct
from zoo.manifest import WEIGHTS, Manifest, checksums
from zoo.models.networks import build_network
from zoo.models.weights import get_weights, set_weights
from zoo.runtime.labelling import Batch
from zoo.tasks import TASKS
from zoo.training.checkpoint import Run
from zoo.training.rules import fit_rules, true_labels
from zoo.training.trainer import Trainer
from zoo.weights import save_weights

_IMPLIED = {"ss3": "ss8", "signal_peptide": "topology"}


def write_trained(folder: Path, name: str, trainer: Trainer, run: Run) -> Manifest:
    """Set the best epoch's rules on the validation chains and save it without its side tasks."""
    architecture, (training, validation) = trainer.architecture, trainer.split
    modes = {"without_profile": [chain.without_profile() for chain in validation]}
    profiled = [chain for chain in validation if chain.protein.profile is not None]
    if profiled and "profile" in trainer.model.input:
        modes["with_profile"] = profiled
    rules: dict[str, dict[str, dict[str, Any]]] = {"with_profile": {}}
    q8 = {}
    for mode, chains in modes.items():
        scored = trainer.score(chains)
        fitted = fit_rules(training, chains, scored, trainer.tries_viterbi)
        rules[mode] = {task: asdict(rule) for task, rule in fitted.items()}
        if "ss8" in fitted:
            truth, labels = true_labels(chains, "ss8"), Batch(scored).label(fitted)[0]["ss8"]
            q8[mode] = round(100 * share_correct(truth, labels), 2)

    network = set_weights(build_network(architecture), run.best)
    save_weights(folder, get_weights(network))
    heads = list(architecture.heads)
    manifest = Manifest(
        name,
        format="trained",
        tasks=[task for task in TASKS if task in heads or _IMPLIED.get(task) in heads],
        heads=heads,
        decoder=architecture.decoder,
        margin=architecture.margin,
        architecture=asdict(architecture),
        parameters=network.count_params(),
        training={
            "recipe": asdict(trainer.recipe),
            "seed": trainer.seed,
            "chains": {part: len(chains) for part, chains in trainer.split._asdict().items()},
            "epochs": len(run.history),
            "best_epoch": run.best_epoch,
            "validation_q8": q8,
        },
        rules=rules["without_profile"],
        profile_rules=rules["with_profile"],
        checksums=checksums(folder, WEIGHTS),
    )
    manifest.write(folder)
    return manifest
