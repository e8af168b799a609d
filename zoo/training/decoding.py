"""Running a conditioned Keras network on its own labels: for validation and scheduled sampling."""

from collections.abc import Mapping, Sequence

import numpy as np

from zoo.architecture import ConvArchitecture
from zoo.features import NO_LABEL, Features
from zoo.models.backend import compile_inference
from zoo.models.cnn import build_step
from zoo.models.weights import set_weights
from zoo.runtime.batching import even_batches, longest_first
from zoo.runtime.beam import Decoded, Step, beam_search

_ROWS = 256
"""Every step is padded to this many rows, so that the back end compiles it once."""


class KerasDecoder:
    def __init__(self, architecture: ConvArchitecture) -> None:
        self._margin, self._head = architecture.margin, architecture.heads[0]
        self._model = build_step(architecture)
        self._run = compile_inference(self._model)

    def set_weights(self, weights: Mapping[str, np.ndarray]) -> None:
        set_weights(self._model, weights)

    def search(self, proteins: Sequence[Features], width: int) -> list[Decoded]:
        return self._decode(proteins, width, None)

    def sample(self, proteins: Sequence[Features], rng: np.random.Generator) -> list[np.ndarray]:
        """Labels drawn from left to right, each given the ones drawn before it."""
        return [decoded.labels for decoded in self._decode(proteins, 1, rng)]

    def _decode(
        self, proteins: Sequence[Features], width: int, rng: np.random.Generator | None
    ) -> list[Decoded]:
        order, decoded = longest_first(proteins), []
        for part in even_batches(len(order), _ROWS // width):
            batch = [proteins[index] for index in order[part]]
            decoded += beam_search(self._start(rng), batch, self._margin, width)
        return [decoded[rank] for rank in np.argsort(order)]

    def _start(self, rng: np.random.Generator | None) -> Step:
        state = {
            name: np.zeros((_ROWS, *tensor.shape[1:]), np.float32)
            for name, tensor in self._model.input.items()
            if name.startswith("past_")
        }

        def step(
            parents: np.ndarray, residues: np.ndarray, profile: np.ndarray, labels: np.ndarray
        ) -> np.ndarray:
            padded = np.arange(_ROWS) % len(parents)
            columns = {"residues": residues, "profile": profile, "labels": labels}
            inputs = {name: column[padded, None] for name, column in columns.items()}
            outputs = self._run({**inputs, "parents": parents[padded], **state})
            state.update({name: outputs[name.replace("past_", "next_")] for name in state})
            log_probabilities = np.asarray(outputs[self._head])[: len(parents), 0]
            if rng is None:
                return log_probabilities
            # The best class after adding Gumbel noise is a draw from the distribution.
            return log_probabilities + rng.gumbel(size=log_probabilities.shape)

        return step


def mix_labels(
    truth: np.ndarray, sampled: np.ndarray, rate: float, rng: np.random.Generator
) -> np.ndarray:
    """Scheduled sampling: the sample with probability `rate`, and wherever no truth is known."""
    return np.where((rng.random(len(truth)) < rate) | (truth == NO_LABEL), sampled, truth)
