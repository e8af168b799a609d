"""What the families share that see a fixed window of residues and profile around each position.

Their proteins are packed end to end, so that no length wastes padding.
"""

from collections.abc import Iterator, Sequence
from string import ascii_uppercase
from typing import Any, ClassVar

import numpy as np

from zoo.core.blosum import BLOSUM62
from zoo.core.features import NO_SEQUENCE, Arrays, Features, Packing, tokenise
from zoo.core.sequence import AMINO_ACIDS
from zoo.families.base import Architecture, Network
from zoo.families.rows import Example, RowCutter, Rows

_OUTPUTS_A_CALL = 2048
"""Enough to fill the cores, few enough to bound memory for any protein."""


class PackedArchitecture(Architecture, frozen=True, kw_only=True):
    takes_profile: ClassVar[bool] = True
    padding: ClassVar[dict[str, int]] = {"residues": NO_SEQUENCE, "profile": 0}

    def run(self, network: Network, proteins: Sequence[Features]) -> Iterator[np.ndarray]:
        margin = self.margin
        packing = Packing([len(protein.residues) for protein in proteins], margin, gap=margin)
        residues, profile = packing.join_features(proteins)
        starts = range(0, packing.length - 2 * margin, _OUTPUTS_A_CALL)
        pieces = [slice(start, start + _OUTPUTS_A_CALL + 2 * margin) for start in starts]
        rows = [{"residues": residues[piece], "profile": profile[piece]} for piece in pieces]
        outputs = np.concatenate(list(network(rows)))
        return (outputs[span.start - margin : span.stop - margin] for span in packing.spans)

    def padded_length(self, length: int) -> int:
        return _OUTPUTS_A_CALL + 2 * self.margin

    def cut_rows(
        self, examples: Sequence[Example], length: int, gap: int
    ) -> tuple[Rows, RowCutter]:
        """Rows with `length` outputs each, in which chains lie `gap` positions apart."""
        residues, profiles = zip(*(example.features for example in examples), strict=True)
        cutter = RowCutter([len(own) for own in residues], self.margin, gap, length)
        inputs = {
            "residues": cutter.inputs(residues, NO_SEQUENCE),
            "profile": cutter.inputs(profiles, 0),
        }
        targets = {
            task: cutter.targets([example.targets[task] for example in examples])
            for task in examples[0].targets
        }
        return (inputs, targets), cutter

    def example_inputs(self, proteins: Sequence[Features]) -> Arrays:
        """A row as they are, and a row with noisy profiles."""
        packing = Packing([len(p.residues) for p in proteins], self.margin, 2 * self.margin)
        residues, profile = packing.join_features(proteins)
        noise = np.random.default_rng(0).integers(-5, 6, profile.shape).astype(np.float32)
        return {
            "residues": np.stack([residues] * 2),
            "profile": np.stack([profile, profile + noise]),
        }

    def describe(self) -> dict[str, Any]:
        encoding = {
            "input": "residues",
            "ids": dict(zip(ascii_uppercase, tokenise(ascii_uppercase).tolist(), strict=True)),
            **dict.fromkeys(("start", "end", "pad"), NO_SEQUENCE),
            "profile_columns": AMINO_ACIDS,
            "default_profile": [*BLOSUM62.astype(int).tolist(), [0] * len(AMINO_ACIDS)],
        }
        return {"encoding": encoding, "decoding": {}}
