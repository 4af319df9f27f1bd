# /// script
# dependencies = ["setuptools"]  # torch.compile and Triton import it, and many releases do not ask for it
# ///
"""The usual kernels, in PyTorch, on the GPU if there is one. Their sizes are the same on every device."""

import functools
import importlib.util
import os
import shutil
import sys

import torch
from torch.nn import functional

if torch.cuda.is_available():
    device = "cuda"
elif hasattr(torch, "mps") and torch.backends.mps.is_available():
    device = "mps"
else:
    device = "cpu"
# Otherwise torch.compile starts a pool of processes, which is still starting while we time.
os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
torch.manual_seed(0)
torch.set_grad_enabled(False)


def random(*shape):
    return torch.rand(*shape).to(device)


table = random(4096, 4096)
images = random(64, 32, 56, 56)
filters = random(32, 32, 3, 3)
queries = random(4, 8, 1024, 64)
keys = random(4, 8, 1024, 64)
values = random(4, 8, 1024, 64)
squares = {size: random(size, size) for size in (128, 512, 2048)}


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


def gated(x):
    return (x * x.sigmoid()).sum(1)


@functools.lru_cache(None)
def compiled_gated():
    return torch.compile(gated)


def bench_compiled():
    return compiled_gated()(table)


@functools.lru_cache(None)
def softmax_of_rows():
    global tl  # Triton looks for a kernel's names among the module's
    # Only the Triton that torch brings will do, and firstbad would install one for a plain import.
    triton, tl = map(importlib.import_module, ("triton", "triton.language"))

    @triton.jit
    def kernel(source, target, width: tl.constexpr):
        places = tl.program_id(0) * width + tl.arange(0, width)
        row = tl.load(source + places)
        powers = tl.exp(row - tl.max(row, 0))
        tl.store(target + places, powers / tl.sum(powers, 0))

    return kernel


def bench_triton_softmax():
    result = torch.empty_like(table)
    rows, width = table.shape
    softmax_of_rows()[(rows,)](table, result, width=width, num_warps=8)
    return result


def why_no_triton():
    if device != "cuda":
        return "Triton needs a CUDA or ROCm card"
    if not importlib.util.find_spec("triton"):
        return "this build of torch comes without Triton"
    if torch.cuda.get_device_capability() < (7, 0):
        return "Triton needs a card of compute capability 7.0 or more"
    if not (os.environ.get("CC") or shutil.which("gcc") or shutil.which("clang")):
        return "Triton needs a C compiler"
    return None


def why_no_compile():
    if not hasattr(torch, "compile"):
        return "torch.compile came with torch 2.0"
    try:
        compiled_gated()
    except RuntimeError as refusal:  # of this Python, or of Windows
        return str(refusal)
    if device == "cuda":
        return why_no_triton()
    usual_compiler = {"win32": "cl", "darwin": "clang++"}.get(sys.platform, "g++")
    if not shutil.which(os.environ.get("CXX", usual_compiler)):
        return "torch.compile needs a C++ compiler"
    return None


bench_compiled.skip = why_no_compile
bench_triton_softmax.skip = why_no_triton
bench_matmul.sizes = list(squares)
bench_matmul.flops = lambda size: 2 * size**3
bench_convolution.flops = 2 * images.numel() * 32 * 9
bench_attention.flops = 4 * queries.numel() * queries.shape[2]
bench_sum.bytes = bench_max.bytes = bench_compiled.bytes = 4 * table.numel()
bench_softmax.bytes = bench_copy.bytes = bench_transposed_copy.bytes = 8 * table.numel()
bench_triton_softmax.bytes = bench_softmax.bytes
