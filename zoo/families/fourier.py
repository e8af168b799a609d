"""Wide convolutions as matrix products in the frequency domain.

The result equals the direct convolution up to rounding. For a width of 11 it takes about a
quarter of the multiplications, which speeds up training on a CPU.
"""

from functools import cache
from typing import Any

import numpy as np
from keras import ops

from zoo.families.backend import kernel_product


def tile_outputs(width: int) -> int:
    """A tile has 32 inputs, or a multiple that leaves it more outputs than the kernel is wide."""
    return 32 * -(-width // 16) - width + 1


@cache
def _transforms(width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Matrices `a`, `b`, `c` with `c @ ((a @ tile) * (b @ kernel))` the valid correlation."""
    outputs = tile_outputs(width)
    tile = outputs + width - 1
    for_tile, for_kernel, for_output = [], [], []
    for frequency in range(tile // 2 + 1):
        angles = 2 * np.pi * frequency * np.arange(tile) / tile
        cos, sin = np.cos(angles), np.sin(angles)
        if frequency in (0, tile // 2):
            terms = [(cos, cos, cos / tile)]
        else:  # Gauss's complex product: three real multiplications instead of four.
            terms = [
                (cos + sin, cos, 2 * (cos + sin) / tile),
                (cos, -sin - cos, 2 * sin / tile),
                (sin, cos - sin, -2 * cos / tile),
            ]
        for tile_row, kernel_row, output_row in terms:
            for_tile.append(tile_row)
            for_kernel.append(kernel_row[:width])
            for_output.append(output_row[:outputs])
    return (
        np.array(for_tile, np.float32),
        np.array(for_kernel, np.float32),
        np.array(for_output, np.float32).T,
    )


def fourier_conv(x: Any, kernel: Any) -> Any:
    """`ops.conv(x, kernel)` for `x` of shape (batch, length, channels), with a static length."""
    _, length, channels = x.shape
    width, _, filters = kernel.shape
    for_tile, for_kernel, for_output = _transforms(width)
    terms, stride, outputs = len(for_tile), len(for_output), length - width + 1
    count = -(-outputs // stride)

    # A tile is one stride of the input followed by the start of the next.
    x = ops.pad(x, [(0, 0), (0, (count + 1) * stride - length), (0, 0)])
    strides = ops.transpose(ops.reshape(x, (-1, count + 1, stride, channels)), (2, 0, 1, 3))
    tiles = ops.concatenate([strides[:, :, :-1], strides[: width - 1, :, 1:]], axis=0)

    tiles = ops.matmul(for_tile, ops.reshape(tiles, (stride + width - 1, -1)))
    kernel = ops.matmul(for_kernel, ops.reshape(kernel, (width, -1)))
    products = kernel_product(
        ops.reshape(tiles, (terms, -1, channels)),
        ops.reshape(kernel, (terms, channels, filters)),
    )
    y = ops.matmul(for_output, ops.reshape(products, (terms, -1)))
    y = ops.transpose(ops.reshape(y, (stride, -1, count, filters)), (1, 2, 0, 3))
    return ops.reshape(y, (-1, count * stride, filters))[:, :outputs]
