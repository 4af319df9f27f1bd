"""The usual kernels, in NumPy."""

import numpy as np

rng = np.random.RandomState(0)


def random(*shape):
    return rng.rand(*shape).astype("float32")


def softmax(x):
    powers = np.exp(x - x.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


table = random(1024, 1024)
signal = random(200_000)
window = random(64)
queries = random(8, 256, 64)
keys = random(8, 256, 64)
values = random(8, 256, 64)
squares = {size: random(size, size) for size in (128, 512)}


def bench_matmul(size):
    return squares[size] @ squares[size]


def bench_convolution():
    return np.convolve(signal, window)


def bench_attention():
    return softmax(queries @ keys.transpose(0, 2, 1) / 8) @ values


def bench_softmax():
    return softmax(table)


def bench_sum():
    return table.sum(axis=1)


def bench_max():
    return table.max(axis=0)


def bench_copy():
    return table.copy()


def bench_transposed_copy():
    return table.T.copy()


bench_matmul.sizes = list(squares)
bench_matmul.flops = lambda size: 2 * size**3
bench_convolution.flops = 2 * signal.size * window.size
bench_attention.flops = 4 * 8 * 256 * 256 * 64
bench_sum.bytes = bench_max.bytes = table.nbytes
bench_softmax.bytes = bench_copy.bytes = bench_transposed_copy.bytes = 2 * table.nbytes
