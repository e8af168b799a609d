"""A language model's windows in padded batches, which a GPU runs far faster than one at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched, groupby

import numpy as np

from zoo.core.features import Arrays
from zoo.runtime.session import is_out_of_memory

_LENGTHS = (32, 64, 96, 128, 192, 256, 384, 512, 768, 1024)
"""Few shapes, since a GPU prepares its kernels and buffers for each."""
_POSITIONS, _PAIRS = 8192, 2**21
"""The most in a batch. Attention keeps a score for each pair of positions in a row."""


def run_padded(
    run: Callable[[Arrays], np.ndarray], padding: Mapping[str, int], rows: Sequence[Arrays]
) -> Iterator[np.ndarray]:
    """The outputs of each row. The next batches run while the caller works on these.

    Args:
        run: From a batch of inputs to (rows, positions, width).
        padding: What fills each input, and is masked by the network.
        rows: Sorted by length, or the batches will be small.
    """

    def run_batch(batch: Sequence[Arrays]) -> list[np.ndarray]:
        length = _padded_length(batch[0])
        inputs = {name: np.full((len(batch), length), x, np.int32) for name, x in padding.items()}
        for number, row in enumerate(batch):
            for name, values in row.items():
                inputs[name][number, : len(values)] = values
        try:
            return [own[: _length(row)] for own, row in zip(run(inputs), batch, strict=True)]
        except Exception as error:  # ONNX Runtime's errors share no narrower base class.
            if len(batch) == 1 or not is_out_of_memory(error):
                raise
        return run_batch(batch[: len(batch) // 2]) + run_batch(batch[len(batch) // 2 :])

    batches = [
        batch
        for length, alike in groupby(rows, _padded_length)
        for batch in batched(alike, min(_POSITIONS // length, _PAIRS // length**2))
    ]
    with ThreadPoolExecutor(1) as pool:
        for outputs in pool.map(run_batch, batches):
            yield from outputs


def _length(row: Arrays) -> int:
    return len(next(iter(row.values())))


def _padded_length(row: Arrays) -> int:
    return next(length for length in _LENGTHS if length >= _length(row))
