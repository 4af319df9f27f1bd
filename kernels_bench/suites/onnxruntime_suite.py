# /// script
# dependencies = ["onnx"]
# ///
"""The usual kernels, in ONNX Runtime, on the GPU if its build has one (--package onnxruntime-gpu)."""

import numpy as np
import onnxruntime
from onnx import TensorProto, helper

available = onnxruntime.get_available_providers()
providers = [
    name
    for name in ("CUDAExecutionProvider", "ROCMExecutionProvider", "CPUExecutionProvider")
    if name in available
]
rng = np.random.RandomState(0)
node = helper.make_node


def prepare(nodes, **shapes):
    """A session, and its inputs bound on its device, so that no copy to there is timed."""
    inputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in shapes.items()]
    graph = helper.make_graph(
        nodes, "kernel", inputs, [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)]
    )
    model = helper.make_model(graph, ir_version=7, opset_imports=[helper.make_opsetid("", 12)])
    session = onnxruntime.InferenceSession(model.SerializeToString(), providers=providers)
    device, binding = "cpu" if session.get_providers()[0].startswith("CPU") else "cuda", session.io_binding()
    arrays = {name: rng.rand(*shape).astype("float32") for name, shape in shapes.items()}
    placed = {
        name: onnxruntime.OrtValue.ortvalue_from_numpy(array, device, 0) for name, array in arrays.items()
    }
    for name, value in placed.items():
        binding.bind_ortvalue_input(name, value)
    binding.bind_output("y", device)
    return session, binding, arrays, placed


def run(prepared):
    session, binding, *_ = prepared
    session.run_with_iobinding(binding)
    return binding.get_outputs()[0]


TABLE, HEADS = (1024, 1024), (8, 256, 64)
convolution = prepare([node("Conv", ["x", "w"], ["y"], pads=[1] * 4)], x=(4, 32, 56, 56), w=(32, 32, 3, 3))
attention = prepare(
    [
        node("Transpose", ["k"], ["t"], perm=[0, 2, 1]),
        node("MatMul", ["q", "t"], ["s"]),
        node("Softmax", ["s"], ["p"], axis=2),
        node("MatMul", ["p", "v"], ["y"]),
    ],
    q=HEADS,
    k=HEADS,
    v=HEADS,
)
softmax = prepare([node("Softmax", ["x"], ["y"], axis=1)], x=TABLE)
total = prepare([node("ReduceSum", ["x"], ["y"], axes=[1])], x=TABLE)
largest = prepare([node("ReduceMax", ["x"], ["y"], axes=[0])], x=TABLE)
copy = prepare([node("Identity", ["x"], ["y"])], x=TABLE)
transposed = prepare([node("Transpose", ["x"], ["y"])], x=TABLE)


def setup_matmul(size):
    rng.seed(size)
    return prepare([node("MatMul", ["a", "b"], ["y"])], a=(size, size), b=(size, size))


def bench_matmul(prepared):
    return run(prepared)


def bench_convolution():
    return run(convolution)


def bench_attention():
    return run(attention)


def bench_softmax():
    return run(softmax)


def bench_sum():
    return run(total)


def bench_max():
    return run(largest)


def bench_copy():
    return run(copy)


def bench_transposed_copy():
    return run(transposed)


bench_matmul.sizes = [128, 512]
bench_matmul.flops = lambda size: 2 * size**3
bench_convolution.flops = 2 * 4 * 32 * 56 * 56 * 32 * 9
bench_attention.flops = 4 * 8 * 256 * 256 * 64
bench_sum.bytes = bench_max.bytes = 4 * 1024**2
bench_softmax.bytes = bench_copy.bytes = bench_transposed_copy.bytes = 8 * 1024**2
