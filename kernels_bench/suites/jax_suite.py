# /// script
# dependencies = ["jaxlib"]
# ///
"""The usual kernels, in JAX, on the GPU if its build has one (--package 'jax[cuda12]').

Their sizes are the same on every device.
"""

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.RandomState(0)


def random(*shape):
    return jax.device_put(rng.rand(*shape).astype("float32"))


table = random(4096, 4096)
images = random(64, 32, 56, 56)
filters = random(32, 32, 3, 3)
queries = random(32, 1024, 64)
keys = random(32, 1024, 64)
values = random(32, 1024, 64)
squares = {size: random(size, size) for size in (128, 512, 2048)}

matmul = jax.jit(jnp.matmul)
softmax = jax.jit(jax.nn.softmax)
copy = jax.jit(jnp.copy)
transposed = jax.jit(jnp.transpose)
convolve = jax.jit(lambda x, w: jax.lax.conv(x, w, (1, 1), "SAME"))
attend = jax.jit(lambda q, k, v: jax.nn.softmax(q @ k.transpose(0, 2, 1) / 8) @ v)
total = jax.jit(lambda x: x.sum(1))
largest = jax.jit(lambda x: x.max(0))


def bench_matmul(size):
    return matmul(squares[size], squares[size])


def bench_convolution():
    return convolve(images, filters)


def bench_attention():
    return attend(queries, keys, values)


def bench_softmax():
    return softmax(table)


def bench_sum():
    return total(table)


def bench_max():
    return largest(table)


def bench_copy():
    return copy(table)


def bench_transposed_copy():
    return transposed(table)


bench_matmul.sizes = list(squares)
bench_matmul.flops = lambda size: 2 * size**3
bench_convolution.flops = 2 * images.size * 32 * 9
bench_attention.flops = 4 * queries.size * queries.shape[1]
bench_sum.bytes = bench_max.bytes = table.nbytes
bench_softmax.bytes = bench_copy.bytes = bench_transposed_copy.bytes = 2 * table.nbytes
