"""JAX matrix products of bfloat16 factors, summed in float32.

CPUs with AVX512-BF16 run them twice as fast. Keras's mixed precision also rounds the results,
for which XLA has only a slow kernel.
"""

import jax
from jax import Array
from jax import numpy as jnp


def _contract(a: Array, b: Array, axis_a: int, axis_b: int) -> Array:
    batch = tuple(range(a.ndim - 2))
    axes = ((a.ndim + axis_a,), (b.ndim + axis_b,)), (batch, batch)
    return jax.lax.dot_general(a, b, axes, preferred_element_type=jnp.float32)


@jax.custom_vjp
def rounded_matmul(x: Array, kernel: Array) -> Array:
    """Both are matrices, or equal stacks of them."""
    return _contract(x.astype(jnp.bfloat16), kernel.astype(jnp.bfloat16), -1, -2)


def _forward(x: Array, kernel: Array) -> tuple[Array, tuple[Array, Array]]:
    return rounded_matmul(x, kernel), (x, kernel)


def _backward(factors: tuple[Array, Array], gradient: Array) -> tuple[Array, Array]:
    x, kernel = factors
    for_x = _contract(gradient.astype(jnp.bfloat16), kernel.astype(jnp.bfloat16), -1, -1)
    # For the kernel's gradient, transposing a rounded `x` would cost more than it saves.
    return for_x, _contract(x, gradient, -2, -2)


rounded_matmul.defvjp(_forward, _backward)
