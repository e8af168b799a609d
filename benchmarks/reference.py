"""The plain ways to run a conditioned network: baselines here, and oracles in the tests."""

from collections.abc import Callable, Sequence

import numpy as np

from zoo.artifacts.manifest import NETWORK_GRAPH
from zoo.artifacts.registry import ModelName, select
from zoo.core.features import NO_LABEL, Features, Packing, shift_labels
from zoo.runtime.cores import available_cores
from zoo.runtime.ensemble import mean_of
from zoo.runtime.session import Graph, open_session

Network = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""Batches of padded residues, profiles and shifted labels to log-probabilities."""


def conditioned_network(model: ModelName) -> Network:
    return mean_of([_network(Graph.read(*own, NETWORK_GRAPH)) for own in select(model).members])


def _network(graph: Graph) -> Network:
    session = open_session(graph, "cpu", available_cores())

    def run(residues: np.ndarray, profile: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return session.run(None, {"residues": residues, "profile": profile, "labels": labels})[0]

    return run


def given_labels(
    network: Network, protein: Features, labels: np.ndarray, margin: int
) -> np.ndarray:
    """(N, L, classes): each position given the earlier ones of N complete labellings."""
    packing = Packing([len(protein.residues)], margin, gap=0)
    inputs = [np.repeat(x[None], len(labels), axis=0) for x in packing.join_features([protein])]
    rows = [shift_labels(packing.join([row], NO_LABEL), margin) for row in labels.astype(np.int32)]
    return network(inputs[0], inputs[1], np.stack(rows))


def window_search(
    network: Network, proteins: Sequence[Features], margin: int, width: int
) -> list[np.ndarray]:
    """Beam search that reruns the network on every hypothesis's window, in one batch a step."""
    size = 2 * margin + 1
    lengths = [len(protein.residues) for protein in proteins]
    packing = Packing(lengths, margin, gap=margin)
    residues, profile = packing.join_features(proteins)
    histories = [np.full((1, size), NO_LABEL, np.int32) for _ in proteins]
    scores = [np.zeros(1) for _ in proteins]
    for position in range(max(lengths)):
        active = [index for index, length in enumerate(lengths) if position < length]
        counts = [len(scores[index]) for index in active]
        centres = np.repeat(packing.starts[active] + position, counts)
        windows = centres[:, None] + np.arange(-margin, margin + 1)
        contexts = np.concatenate([histories[index][:, -size:] for index in active])
        outputs = network(residues[windows], profile[windows], contexts)[:, 0]
        for index, rows in zip(active, np.split(outputs, np.cumsum(counts)[:-1]), strict=True):
            candidates = (scores[index][:, None] + rows).ravel()
            best = np.argsort(-candidates, kind="stable")[:width]
            parents, labels = np.divmod(best.astype(np.int32), rows.shape[1])
            histories[index] = np.column_stack([histories[index][parents], labels])
            scores[index] = candidates[best]
    return [history[0, size:] for history in histories]
