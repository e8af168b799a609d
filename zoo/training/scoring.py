"""Running a Keras network over whole proteins, in few enough shapes to compile them all."""

from collections.abc import Sequence
from functools import partial

import keras
import numpy as np

from zoo.core.chain import Chain
from zoo.core.features import Arrays, encode
from zoo.decoding.batch import Scored
from zoo.families.base import Architecture
from zoo.tasks.labelling import split_heads


def score_chains(model: keras.Model, shape: Architecture, chains: Sequence[Chain]) -> list[Scored]:
    def network(row: Arrays) -> np.ndarray:
        length = len(next(iter(row.values())))
        extra = shape.padded_length(length) - length
        inputs = {
            name: np.concatenate([x, np.full((extra, *x.shape[1:]), shape.padding[name], x.dtype)])
            for name, x in row.items()
        }
        outputs = model.predict_on_batch({name: inputs[name][None] for name in model.input})
        return np.concatenate([outputs[head][0] for head in shape.head_names], axis=1)[
            : -extra or None
        ]

    proteins = [encode(chain.protein) for chain in chains]
    return list(split_heads(shape.run(partial(map, network), proteins), shape.heads))
