"""The card of a trained model."""

import json
from collections.abc import Mapping

from zoo.evaluation.metrics import Score
from zoo.evaluation.report import Scores
from zoo.manifest import Manifest


def card(manifest: Manifest, scores: Mapping[str, Scores]) -> str:
    """`scores` are those of each task on the validation chains."""
    training = manifest.training
    origin = f"the weights of {_code(training['start'])}" if training["start"] else "scratch"
    if repository := manifest.architecture.get("repository"):
        origin += f", over Meta's {repository} (MIT licence)"
    rows = [
        f"| `{task}` | `{manifest.letters[task]}` | {own['residues']:,} | {own['accuracy']} "
        f"| {own['majority']} | {_shown(own.get('mcc'))} |"
        for task, own in scores.items()
    ]
    settings = {"architecture": manifest.architecture, "recipe": training["recipe"]}
    return "\n".join(
        [
            f"# {_code(manifest.name)}",
            "",
            f"A `zoo` model with {manifest.parameters:,} weights, which takes "
            f"{'an optional' if manifest.profile_rules else 'no'} profile. It was trained from "
            f"{origin} on {training['chains']['training']:,} chains, with seed {training['seed']}. "
            f"These are the weights of epoch {training['best_epoch']} of {training['epochs']}.",
            "",
            "## Validation",
            "",
            f"The {training['chains']['validation']:,} validation chains have no homologue among "
            "those that train their task. They chose the epoch and the thresholds, so a test set "
            "will score a little lower. Intervals are 95%, by bootstrap over chains.",
            "",
            "| Task | Labels | Residues | Accuracy % | Majority % | MCC |",
            "|---|---|--:|---|--:|---|",
            *rows,
            "",
            "## Settings",
            "",
            "```json",
            json.dumps(settings, indent=2),
            "```",
            "",
        ]
    )


def _shown(score: Score | None) -> str:
    return "" if score is None else str(score)


def _code(name: str) -> str:
    """A folder's name stays text."""
    return "`" + " ".join(name.replace("`", "'").split()) + "`"
