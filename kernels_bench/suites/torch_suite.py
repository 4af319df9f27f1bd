"""The usual kernels, in PyTorch, on the GPU if there is one."""

import torch
from torch.nn import functional

if torch.cuda.is_available():
    device = "cuda"
elif hasattr(torch, "mps") and torch.backends.mps.is_available():
    device = "mps"
else:
    device = "cpu"
# A GPU needs larger inputs to be kept busy.
scale = 1 if device == "cpu" else 4
torch.manual_seed(0)
torch.set_grad_enabled(False)


def random(*shape):
    return torch.rand(*shape).to(device)


table = random(1024 * scale, 1024 * scale)
images = random(4 * scale**2, 32, 56, 56)
filters = random(32, 32, 3, 3)
queries = random(scale, 8, 256 * scale, 64)
keys = random(scale, 8, 256 * scale, 64)
values = random(scale, 8, 256 * scale, 64)
squares = {size: random(size, size) for size in (128 * scale, 512 * scale)}


def bench_matmul(size):
    return squares[size] @ squares[size]


def bench_convolution():
    return functional.conv2d(images, filters, padding=1)


def bench_attention():
    if hasattr(functional, "scaled_dot_product_attention"):
        return functional.scaled_dot_product_attention(queries, keys, values)
    return (queries @ keys.transpose(-1, -2) / 8).softmax(-1) @ values


def bench_softmax():
    return table.softmax(-1)


def bench_sum():
    return table.sum(1)


def bench_max():
    return table.max(0)[0]


def bench_copy():
    return table.clone()


def bench_transposed_copy():
    return table.t().contiguous()


bench_matmul.sizes = list(squares)
bench_matmul.flops = lambda size: 2 * size**3
bench_convolution.flops = 2 * images.numel() * 32 * 9
bench_attention.flops = 4 * queries.numel() * queries.shape[2]
bench_sum.bytes = bench_max.bytes = 4 * table.numel()
bench_softmax.bytes = bench_copy.bytes = bench_transposed_copy.bytes = 8 * table.numel()
