"""The check that an exported graph computes what the Keras network does."""

from collections.abc import Callable, Mapping, Sequence

import keras
import numpy as np

from zoo import EXAMPLE_FASTA, ZooError, read_fasta
from zoo.features import ESM_PAD, NO_LABEL, Features, Packing, encode, esm_tokens, shift_labels
from zoo.tasks import SS8

Arrays = dict[str, np.ndarray]
Graph = Callable[[Arrays], Mapping[str, np.ndarray]]
TOLERANCE = 1e-4
"""On probabilities. Reordered float32 sums differ by about 1e-6."""
INT8_TOLERANCE = 0.05
"""On a protein's mean difference. Rounded activations cost about 0.01."""


class ParityError(ZooError):
    pass


class Parity:
    """Real proteins in one batch."""

    def __init__(self, network: keras.Model, margin: int) -> None:
        proteins = [encode(p) for p in read_fasta(EXAMPLE_FASTA)]
        inputs = (
            _padded_tokens(proteins) if "tokens" in network.input else _packed(proteins, margin)
        )
        self.inputs = {name: inputs[name] for name in network.input}
        self.expected = {k: keras.ops.convert_to_numpy(x) for k, x in network(self.inputs).items()}

    def check_network(self, graph: Graph) -> float:
        outputs = graph(self.inputs)
        return max(self._compare("network", k, np.asarray(outputs[k])) for k in self.expected)

    def check_int8(self, graph: Graph) -> None:
        for row, tokens in enumerate(self.inputs["tokens"]):
            tokens = tokens[tokens != ESM_PAD]
            for head, actual in graph({"tokens": tokens[None]}).items():
                gaps = np.abs(np.exp(actual[0]) - np.exp(self.expected[head][row, : len(tokens)]))
                if not (difference := gaps.max(axis=1).mean()) <= INT8_TOLERANCE:
                    raise ParityError(f"the int8 {head} differs from Keras by {difference:.2g}")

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
        kept = outputs[-self.expected["ss8"].shape[1] :]
        return self._compare("step", "ss8", np.concatenate(kept, axis=1))

    def _compare(self, name: str, head: str, actual: np.ndarray) -> float:
        expected = self.expected[head]
        if actual.shape != expected.shape:
            raise ParityError(f"the exported {name} gives {actual.shape}, not {expected.shape}")
        difference = float(np.abs(np.exp(actual) - np.exp(expected)).max())
        if not difference <= TOLERANCE:  # Also true of NaN.
            raise ParityError(f"the exported {name} differs from Keras by {difference:.2g}")
        return difference


def _packed(proteins: Sequence[Features], margin: int) -> Arrays:
    """A row as they are, and a row with noisy profiles."""
    lengths = [len(protein.residues) for protein in proteins]
    packing, rng = Packing(lengths, margin, 2 * margin), np.random.default_rng(0)
    residues, profile = packing.join_features(proteins)
    noisy = profile + 3 * rng.standard_normal(profile.shape, np.float32)
    labels = [rng.integers(len(SS8.letters), size=n, dtype=np.int32) for n in lengths]
    return {
        "residues": np.stack([residues] * 2),
        "profile": np.stack([profile, noisy]),
        "labels": np.stack([shift_labels(packing.join(labels, NO_LABEL), margin)] * 2),
    }


def _padded_tokens(proteins: Sequence[Features]) -> Arrays:
    rows = [esm_tokens(protein.residues) for protein in proteins]
    length = max(map(len, rows))
    padded = [np.pad(row, (0, length - len(row)), constant_values=ESM_PAD) for row in rows]
    return {"tokens": np.stack(padded)}
