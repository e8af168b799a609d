"""Running a network that sees a fixed window around each residue."""

from collections.abc import Callable, Sequence

import numpy as np

from zoo.features import Features, Packing

Network = Callable[..., np.ndarray]
"""Padded `residues` and `profile` of length L + 2 * margin to (L, columns) log-probabilities."""

SLICE = 2048
"""Outputs a call: enough to fill the cores, few enough to bound memory for any protein."""


def one_pass(network: Network, proteins: Sequence[Features], margin: int) -> list[np.ndarray]:
    """Run the proteins packed end to end, so that no length wastes padding."""
    packing = Packing([len(protein.residues) for protein in proteins], margin, gap=margin)
    residues, profile = packing.join_features(proteins)
    starts = range(0, packing.length - 2 * margin, SLICE)
    pieces = [slice(start, start + SLICE + 2 * margin) for start in starts]
    outputs = np.concatenate([network(residues=residues[p], profile=profile[p]) for p in pieces])
    return [outputs[span.start - margin : span.stop - margin] for span in packing.spans]
