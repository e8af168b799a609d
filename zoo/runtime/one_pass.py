"""Decoding a network whose outputs do not depend on each other."""

from collections.abc import Callable, Sequence

import numpy as np

from zoo.features import Features, Packing
from zoo.runtime.beam import Decoded

Network = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Padded (residues, profile) of length L + 2 * margin to (L, classes) log-probabilities."""

_SLICE = 2048
"""Outputs a call: enough to fill the cores, few enough to bound memory for any protein."""


def argmax_decode(network: Network, proteins: Sequence[Features], margin: int) -> list[Decoded]:
    """Run the proteins packed end to end, so that no length wastes padding."""
    packing = Packing([len(protein.residues) for protein in proteins], margin, gap=margin)
    residues, profile = packing.join_features(proteins)
    starts = range(0, packing.length - 2 * margin, _SLICE)
    pieces = [slice(start, start + _SLICE + 2 * margin) for start in starts]
    outputs = np.concatenate([network(residues[piece], profile[piece]) for piece in pieces])
    own = [outputs[span.start - margin : span.stop - margin] for span in packing.spans]
    return [Decoded(rows.argmax(axis=1), rows) for rows in own]
