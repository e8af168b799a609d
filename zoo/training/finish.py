"""From a finished run to a trained model folder."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from zoo.manifest import WEIGHTS, Manifest, checksums
from zoo.models.cnn import build_network
from zoo.models.weights import get_weights, set_weights
from zoo.runtime.beam import DEFAULT_BEAM
from zoo.training.checkpoint import Run
from zoo.training.trainer import Trainer
from zoo.weights import save_weights


def fit_temperature(truth: np.ndarray, log_probabilities: np.ndarray) -> float:
    """The divisor of the log-probabilities under which the true labels are likeliest."""

    def loss(temperature: float) -> float:
        scaled = log_softmax(log_probabilities / temperature, axis=1)
        return -scaled[np.arange(len(truth)), truth].mean(dtype=np.float64)

    return round(float(minimize_scalar(loss, bounds=(0.25, 10)).x), 3)


def write_trained(folder: Path, name: str, trainer: Trainer, run: Run) -> Manifest:
    """Calibrate the best epoch on the validation chains and save it without its side tasks."""
    chains = trainer.split.validation
    modes = {"with_profile": chains, "without_profile": [c.without_profile() for c in chains]}
    temperature, q8 = {}, {}
    for mode, chains in modes.items():
        truth, labels, log_probabilities = trainer.predict(chains, DEFAULT_BEAM)
        temperature[mode] = fit_temperature(truth, log_probabilities)
        q8[mode] = round(100 * float(np.mean(truth == labels)), 2)

    architecture = trainer.architecture
    network = set_weights(build_network(architecture), run.best)
    save_weights(folder, get_weights(network))
    manifest = Manifest(
        name,
        format="trained",
        tasks=["ss8", "ss3"],
        decoder="beam" if architecture.conditioned else "argmax",
        margin=architecture.margin,
        temperature=temperature,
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
        checksums=checksums(folder, WEIGHTS),
    )
    manifest.write(folder)
    return manifest
