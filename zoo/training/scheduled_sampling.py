"""Running a conditioned Keras network on its own labels: for validation and scheduled sampling."""

from collections.abc import Sequence
from dataclasses import dataclass

import keras
import numpy as np

from zoo.core.chain import Chain
from zoo.core.features import NO_SEQUENCE, Features, encode
from zoo.decoding.batch import Scored
from zoo.decoding.beam import DEFAULT_BEAM, Decoded, Step, beam_search
from zoo.families.backend import compile_inference, is_on_gpu
from zoo.families.base import Architecture
from zoo.families.keras_weights import get_weights, set_weights
from zoo.families.rows import Example, is_known
from zoo.runtime.batching import even_batches, longest_first
from zoo.training.recipes import CnnRecipe

_CPU_ROWS, _GPU_ROWS = 256, 8192
"""Every step is padded to so many rows, so that the back end compiles it once."""


class KerasDecoder:
    """Runs `step` with the weights that `network` has at the time."""

    def __init__(self, architecture: Architecture, step: keras.Model, network: keras.Model) -> None:
        self.head, self.network = architecture.heads[0].name, network
        self._margin, self._model, self._run = architecture.margin, step, compile_inference(step)
        self._rows = _GPU_ROWS if is_on_gpu() else _CPU_ROWS

    def score(self, chains: Sequence[Chain], beam: int = DEFAULT_BEAM) -> list[Scored]:
        paths = self._decode([encode(chain.protein) for chain in chains], beam, None)
        return [Scored({self.head: outputs}, labels) for labels, outputs in paths]

    def sample(self, proteins: Sequence[Features], rng: np.random.Generator) -> list[np.ndarray]:
        """Labels drawn from left to right, each given the ones drawn before it."""
        return [decoded.labels for decoded in self._decode(proteins, 1, rng)]

    def _decode(
        self, proteins: Sequence[Features], width: int, rng: np.random.Generator | None
    ) -> list[Decoded]:
        set_weights(self._model, get_weights(self.network))
        order, decoded = longest_first(proteins), []
        for part in even_batches(len(order), self._rows // width):
            batch = [proteins[index] for index in order[part]]
            decoded += beam_search(self._start(rng), batch, self._margin, width, NO_SEQUENCE)
        return [decoded[rank] for rank in np.argsort(order)]

    def _start(self, rng: np.random.Generator | None) -> Step:
        state = {
            name: keras.ops.zeros((self._rows, *tensor.shape[1:]))
            for name, tensor in self._model.input.items()
            if name.startswith("past_")
        }

        def step(
            parents: np.ndarray, residues: np.ndarray, profile: np.ndarray, labels: np.ndarray
        ) -> np.ndarray:
            padded = np.arange(self._rows) % len(parents)
            columns = {"residues": residues, "profile": profile, "labels": labels}
            inputs = {name: column[padded, None] for name, column in columns.items()}
            outputs = self._run({**inputs, "parents": parents[padded], **state})
            state.update({name: outputs[name.replace("past_", "next_")] for name in state})
            log_probabilities = np.asarray(outputs[self.head])[: len(parents), 0]
            if rng is None:
                return log_probabilities
            # The best class after adding Gumbel noise is a draw from the distribution.
            return log_probabilities + rng.gumbel(size=log_probabilities.shape)

        return step


@dataclass(frozen=True)
class ScheduledSampling:
    """A transform that shows the network some of its own labels in place of the true ones."""

    decoder: KerasDecoder
    recipe: CnnRecipe

    def __call__(self, examples: list[Example], rng: np.random.Generator) -> list[Example]:
        samples = self.decoder.sample([example.features for example in examples], rng)
        rate = self.recipe.sampling_rate(int(self.decoder.network.optimizer.iterations.numpy()))
        return [
            example._replace(
                context=mix_labels(example.targets[self.decoder.head], sample, rate, rng)
            )
            for example, sample in zip(examples, samples, strict=True)
        ]


def mix_labels(
    targets: np.ndarray, sampled: np.ndarray, rate: float, rng: np.random.Generator
) -> np.ndarray:
    """The sample with probability `rate` and wherever no truth is known, else the true column."""
    is_sampled = (rng.random(len(targets)) < rate) | ~is_known(targets)
    return np.where(is_sampled, sampled, targets.argmax(axis=1)).astype(np.int32)
