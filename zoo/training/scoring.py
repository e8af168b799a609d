"""Running a Keras network over whole proteins, in few enough shapes to compile them all."""

from collections.abc import Sequence

import keras
import numpy as np

from zoo.architecture import Architecture
from zoo.data.chain import Chain
from zoo.features import ESM_PAD, NO_SEQUENCE, encode
from zoo.runtime.labelling import Scored, split_heads
from zoo.runtime.one_pass import SLICE, one_pass
from zoo.runtime.windows import windowed
from zoo.training.examples import TOKEN_STEP

_PADDING = {"tokens": ESM_PAD, "residues": NO_SEQUENCE, "profile": 0}


def score_chains(model: keras.Model, shape: Architecture, chains: Sequence[Chain]) -> list[Scored]:
    def network(**row: np.ndarray) -> np.ndarray:
        length = len(next(iter(row.values())))
        extra = -length % (2 * TOKEN_STEP if "tokens" in row else SLICE + 2 * shape.margin)
        inputs = {
            name: np.concatenate([x, np.full((extra, *x.shape[1:]), _PADDING[name], x.dtype)])[None]
            for name, x in row.items()
            if name in model.input
        }
        outputs = model.predict_on_batch(inputs)
        return np.concatenate([outputs[head][0] for head in shape.heads], axis=1)[: -extra or None]

    proteins = [encode(chain.protein) for chain in chains]
    if shape.decoder == "windows":
        outputs = windowed(
            lambda xs: (network(tokens=x) for x in xs), [p.residues for p in proteins]
        )
        return list(split_heads(outputs, shape.tasks))
    return list(split_heads(one_pass(network, proteins, shape.margin), shape.tasks))
