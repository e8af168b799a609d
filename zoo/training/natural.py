"""Qi et al.'s natural-protein task, which learns an amino acid embedding without labels."""

from collections.abc import Sequence

import keras
import numpy as np
from keras import ops

from zoo.core.features import UNKNOWN, Packing, encode
from zoo.core.protein import Protein
from zoo.data.sets.proteomes import PROTEOMES, proteome
from zoo.families.layers import Tensor
from zoo.families.multitask.network import build_ranker

_WINDOW, _UNITS, _BATCH = 13, 64, 1024


def ranking_loss(_: Tensor, gaps: Tensor) -> Tensor:
    """A real window should outscore its altered copy by a margin of 1."""
    return ops.mean(ops.relu(1 - gaps))


def window_pairs(proteins: Sequence[Protein], count: int, rng: np.random.Generator) -> np.ndarray:
    """(2, count, window): real windows, and the same with another amino acid in the middle."""
    middle = _WINDOW // 2
    packing = Packing([len(protein.sequence) for protein in proteins], middle, middle)
    residues = packing.join_features([encode(protein) for protein in proteins]).residues
    centres = rng.choice(np.flatnonzero(residues < UNKNOWN), count)
    windows = np.lib.stride_tricks.sliding_window_view(residues.astype(np.int8), _WINDOW)
    pairs = np.stack([windows[centres - middle]] * 2)
    pairs[1, :, middle] = (pairs[0, :, middle] + rng.integers(1, UNKNOWN, count)) % UNKNOWN
    return pairs


def learn_embedding(proteins: Sequence[Protein], width: int, count: int, seed: int) -> np.ndarray:
    """A row a token, centred and scaled like an untrained table."""
    keras.utils.set_random_seed(seed)
    ranker = build_ranker(width, _WINDOW, _UNITS)
    real, altered = (keras.Input((_WINDOW,), dtype="int32") for _ in range(2))
    model = keras.Model([real, altered], ranker(real) - ranker(altered))
    rate = keras.optimizers.schedules.PolynomialDecay(5e-3, -(-count // _BATCH), 0.0)
    # Weight decay wipes out the random start, which would otherwise blur the neighbourhoods.
    model.compile(keras.optimizers.AdamW(rate, weight_decay=0.3), ranking_loss)
    pairs = window_pairs(proteins, count, np.random.default_rng(seed))
    model.fit(list(pairs), np.zeros(count, np.float32), _BATCH, shuffle=False, verbose=0)
    table = np.array(ranker.get_layer("embedding").table.numpy())
    table -= table[:UNKNOWN].mean(axis=0)
    return table * (12**-0.5 / table[:UNKNOWN].std())


def proteome_embedding(width: int, count: int, seed: int) -> np.ndarray:
    return learn_embedding([p for name in PROTEOMES for p in proteome(name)], width, count, seed)
