# /// script
# dependencies = ["onnx"]
# ///
"""The usual kernels, in ONNX Runtime, on the GPU if its build has one (--package onnxruntime-gpu).

Their sizes are the same on every device.
"""

import numpy as np
import onnxruntime
from onnx import TensorProto, helper

PREFERRED = ("CUDAExecutionProvider", "ROCMExecutionProvider", "CPUExecutionProvider")
TABLE = (4096, 4096)
HEADS = (32, 1024, 64)

providers = [name for name in PREFERRED if name in onnxruntime.get_available_providers()]
# pip puts the CUDA libraries where the system does not look. Releases before 1.21 need the system's own.
if "CUDAExecutionProvider" in providers and hasattr(onnxruntime, "preload_dlls"):
    onnxruntime.preload_dlls()
rng = np.random.RandomState(0)
node = helper.make_node


def make_session(nodes, shapes):
    inputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in shapes.items()]
    output = helper.make_tensor_value_info("y", TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "kernel", inputs, [output])
    model = helper.make_model(graph, ir_version=7, opset_imports=[helper.make_opsetid("", 12)])
    return onnxruntime.InferenceSession(model.SerializeToString(), providers=providers)


def prepare(nodes, **shapes):
    """Make a session, and bind its inputs on its device, so that no copy to there is timed."""
    session = make_session(nodes, shapes)
    is_on_cpu = session.get_providers()[0].startswith("CPU")
    device = "cpu" if is_on_cpu else "cuda"
    binding = session.io_binding()
    arrays = {}
    placed = {}
    for name, shape in shapes.items():
        arrays[name] = rng.rand(*shape).astype("float32")
        placed[name] = onnxruntime.OrtValue.ortvalue_from_numpy(arrays[name], device, 0)
        binding.bind_ortvalue_input(name, placed[name])
    binding.bind_output("y", device)
    # The binding does not own its inputs, so they are kept alive beside it.
    return session, binding, arrays, placed


def run(prepared):
    session, binding, *_ = prepared
    session.run_with_iobinding(binding)
    return binding.get_outputs()[0]


convolution = prepare([node("Conv", ["x", "w"], ["y"], pads=[1] * 4)], x=(64, 32, 56, 56), w=(32, 32, 3, 3))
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


bench_matmul.sizes = [128, 512, 2048]
bench_matmul.flops = lambda size: 2 * size**3
bench_convolution.flops = 2 * 64 * 32 * 56 * 56 * 32 * 9
bench_attention.flops = 4 * 32 * 1024 * 1024 * 64
bench_sum.bytes = bench_max.bytes = 4 * 4096**2
bench_softmax.bytes = bench_copy.bytes = bench_transposed_copy.bytes = 8 * 4096**2
