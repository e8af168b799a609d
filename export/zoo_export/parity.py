"""The check that an exported graph computes what the Keras network does."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import onnxruntime as ort

from zoo.artifacts.manifest import NETWORK_GRAPH, STEP_GRAPH, TUNED_GRAPHS
from zoo.artifacts.pinned import ROUNDED_TOLERANCE, Pinned, gaps, mean_gap
from zoo.core.errors import ZooError
from zoo.core.features import Arrays

Graph = Callable[[Arrays], Mapping[str, np.ndarray]]
TOLERANCE = 1e-4
"""On probabilities, and alike on numbers. Reordered float32 sums differ by about 1e-6."""


class ParityError(ZooError):
    pass


class Parity:
    def __init__(self, pinned: Pinned) -> None:
        self.inputs, self.expected = pinned

    def check_onnx(self, folder: Path, padding: Mapping[str, int]) -> float:
        """All graphs of the folder. Returns the largest difference of a portable one."""
        difference = self.check_network(_open(folder / NETWORK_GRAPH)[0])
        if (folder / STEP_GRAPH).exists():
            difference = max(difference, self.check_step(*_open(folder / STEP_GRAPH)))
        for name in TUNED_GRAPHS.values():
            if (folder / name).exists():
                self._check_tuned(name, _open(folder / name)[0], padding)
        return difference

    def check_network(self, graph: Graph) -> float:
        outputs = graph(self.inputs)
        return max(self._compare("network", k, np.asarray(outputs[k])) for k in self.expected)

    def check_step(self, graph: Graph, input_shapes: Mapping[str, Sequence[int]]) -> float:
        """Feed one column at a time, with the two rows changing places on every step."""
        state = {
            name: np.zeros((2, *shape[1:]), np.float32)
            for name, shape in input_shapes.items()
            if name.startswith("past_")
        }
        (head,) = self.expected
        swap, order, outputs = np.array([1, 0], np.int32), np.arange(2), []
        for position in range(self.inputs["residues"].shape[1]):
            order = order[swap]
            column = {name: x[order, position, None] for name, x in self.inputs.items()}
            result = graph({**column, **state, "parents": swap})
            state = {name: result[name.replace("past_", "next_")] for name in state}
            outputs.append(np.asarray(result[head])[order])
        kept = outputs[-self.expected[head].shape[1] :]
        return self._compare("step", head, np.concatenate(kept, axis=1))

    def _check_tuned(self, name: str, graph: Graph, padding: Mapping[str, int]) -> None:
        """A row at a time, without its padding."""
        ((key, rows),) = self.inputs.items()
        for row, padded in enumerate(rows):
            tokens = padded[padded != padding[key]]
            outputs = graph({key: tokens[None]})
            for head, expected in self.expected.items():
                difference = mean_gap(outputs[head][0], expected[row, : len(tokens)])
                if not difference <= ROUNDED_TOLERANCE:
                    raise ParityError(f"{head} of {name} differs from Keras by {difference:.2g}")

    def _compare(self, name: str, head: str, actual: np.ndarray) -> float:
        expected = self.expected[head]
        if actual.shape != expected.shape:
            raise ParityError(f"the exported {name} gives {actual.shape}, not {expected.shape}")
        difference = float(gaps(actual, expected).max())
        if not difference <= TOLERANCE:  # Also true of NaN.
            raise ParityError(f"the exported {name} differs from Keras by {difference:.2g}")
        return difference


def _open(path: Path) -> tuple[Graph, dict[str, Sequence[int]]]:
    """The graph as any client would open it, and the shapes of its inputs."""
    # Folding would keep several float copies of a large backbone in memory.
    session = ort.InferenceSession(
        path, providers=["CPUExecutionProvider"], disabled_optimizers=["ConstantFolding"]
    )
    names = [output.name for output in session.get_outputs()]

    def run(inputs: Arrays) -> Arrays:
        return dict(zip(names, session.run(names, inputs), strict=True))

    return run, {node.name: node.shape for node in session.get_inputs()}
