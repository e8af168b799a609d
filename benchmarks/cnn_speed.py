"""The convolutional networks beside their baselines, on the same proteins and cores."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

import zoo
from benchmarks.reference import conditioned_network, window_search
from benchmarks.timing import count_residues, median_seconds
from zoo.artifacts.registry import find
from zoo.artifacts.weights import load_weights
from zoo.core.features import NO_SEQUENCE, encode
from zoo.decoding.beam import DEFAULT_BEAM

_PAPER_LENGTH, _PAPER_BATCH = 700, 50
_WINDOW_SHARE = 6
"""The window decoder is slow, so it and its rival get every sixth protein."""
_MATRIX = 3000


def measure(proteins: Sequence[zoo.Protein], repeats: int) -> dict[str, Any]:
    cnn, conditioned = (zoo.load(name, device="cpu") for name in ("cnn", "conditioned_cnn"))
    folder, manifest = find("cnn")
    few = proteins[::_WINDOW_SHARE]
    network, matrix = conditioned_network("conditioned_cnn"), np.ones((_MATRIX,) * 2, np.float32)
    seconds = median_seconds(
        {
            "matrix": lambda: matrix @ matrix,
            "cnn": lambda: list(cnn.predict_many(proteins)),
            "keras": _keras_job(proteins, manifest.architecture.margin),
            "beam": lambda: list(conditioned.predict_many(proteins)),
            "few_beam": lambda: list(conditioned.predict_many(few)),
            "few_windows": lambda: window_search(
                network,
                [encode(protein) for protein in few],
                manifest.architecture.margin,
                DEFAULT_BEAM,
            ),
        },
        repeats,
    )
    residues = count_residues(proteins)
    weights = load_weights(folder, manifest)
    flops = 2 * sum(array.size for name, array in weights.items() if ".kernel" in name)
    matrix_rate = 2 * _MATRIX**3 / seconds["matrix"]
    return {
        "proteins": len(proteins),
        "residues": residues,
        "residues_per_second": {
            "cnn": round(residues / seconds["cnn"]),
            "conditioned_cnn": round(residues / seconds["beam"]),
            "keras_padded": round(residues / seconds["keras"]),
            "window_decoder": round(count_residues(few) / seconds["few_windows"]),
        },
        "matrix_gflops": round(matrix_rate / 1e9),
        "cnn_share_of_matrix_rate": round(flops * residues / seconds["cnn"] / matrix_rate, 3),
        "cnn_over_keras": round(seconds["keras"] / seconds["cnn"], 2),
        "beam_in_cnn_passes": round(seconds["beam"] / seconds["cnn"], 2),
        "beam_over_window_decoder": round(seconds["few_windows"] / seconds["few_beam"], 2),
    }


def _keras_job(proteins: Sequence[zoo.Protein], margin: int) -> Callable[[], object]:
    """`predict` on batches of 50 rows padded to 700. A longer protein takes several rows."""
    pieces = [
        (residues[start : start + _PAPER_LENGTH], profile[start : start + _PAPER_LENGTH])
        for residues, profile in map(encode, proteins)
        for start in range(0, len(residues), _PAPER_LENGTH)
    ]
    shape = (len(pieces), _PAPER_LENGTH + 2 * margin)
    inputs: dict[str, np.ndarray] = {
        "residues": np.full(shape, NO_SEQUENCE, np.int32),
        "profile": np.zeros((*shape, 20), np.float32),
    }
    for row, piece in enumerate(pieces):
        for array, values in zip(inputs.values(), piece, strict=True):
            array[row, margin : margin + len(values)] = values
    predict = partial(zoo.build("cnn").predict, batch_size=_PAPER_BATCH, verbose=0)
    predict({name: array[: _PAPER_BATCH + 1] for name, array in inputs.items()})  # Traces it.
    return partial(predict, inputs)
