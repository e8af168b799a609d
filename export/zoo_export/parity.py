"""The check that an exported graph computes what the Keras network does."""

from collections.abc import Callable, Mapping

import keras
import numpy as np

from zoo import EXAMPLE_FASTA, ZooError, read_fasta
from zoo.features import NO_LABEL, Packing, encode, shift_labels
from zoo.tasks import SS8

Arrays = dict[str, np.ndarray]
Graph = Callable[[Arrays], Mapping[str, np.ndarray]]
TOLERANCE = 1e-4
"""On probabilities. Reordered float32 sums differ by about 1e-6."""


class ParityError(ZooError):
    pass


class Parity:
    """Real proteins in one batch: a row as they are, and a row with noisy profiles."""

    def __init__(self, network: keras.Model, margin: int) -> None:
        proteins = [encode(p) for p in read_fasta(EXAMPLE_FASTA)]
        lengths = [len(protein.residues) for protein in proteins]
        packing, rng = Packing(lengths, margin, 2 * margin), np.random.default_rng(0)
        residues, profile = packing.join_features(proteins)
        noisy = profile + 3 * rng.standard_normal(profile.shape, np.float32)
        self.inputs = {"residues": np.stack([residues] * 2), "profile": np.stack([profile, noisy])}
        if "labels" in network.input:
            labels = [rng.integers(len(SS8.letters), size=n, dtype=np.int32) for n in lengths]
            shifted = shift_labels(packing.join(labels, NO_LABEL), margin)
            self.inputs["labels"] = np.stack([shifted] * 2)
        self.expected = keras.ops.convert_to_numpy(network(self.inputs)["ss8"])

    def check_network(self, graph: Graph) -> float:
        return self._compare("network", np.asarray(graph(self.inputs)["ss8"]))

    def check_step(self, graph: Graph, step: keras.Model) -> float:
        """Feed one column at a time, with the two rows changing places on every step."""
        state = {
            name: np.zeros((2, *tensor.shape[1:]), np.float32)
            for name, tensor in step.input.items()
            if name.startswith("past_")
        }
        swap, order, outputs = np.array([1, 0], np.int32), np.arange(2), []
        for position in range(self.inputs["residues"].shape[1]):
            order = order[swap]
            column = {name: x[order, position, None] for name, x in self.inputs.items()}
            result = graph({**column, **state, "parents": swap})
            state = {name: result[name.replace("past_", "next_")] for name in state}
            outputs.append(np.asarray(result["ss8"])[order])
        return self._compare("step", np.concatenate(outputs[-self.expected.shape[1] :], axis=1))

    def _compare(self, name: str, actual: np.ndarray) -> float:
        if actual.shape != self.expected.shape:
            raise ParityError(
                f"the exported {name} gives {actual.shape}, not {self.expected.shape}"
            )
        difference = float(np.abs(np.exp(actual) - np.exp(self.expected)).max())
        if not difference <= TOLERANCE:  # Also true of NaN.
            raise ParityError(f"the exported {name} differs from Keras by {difference:.2g}")
        return difference
