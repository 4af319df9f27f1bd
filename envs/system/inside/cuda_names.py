"""Prints the name of each card in CUDA's order. It makes no context, so it takes no card's memory."""

import ctypes
import sys


def main() -> None:
    cuda = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    count = ctypes.c_int(0)
    cuda.cuInit(0)
    cuda.cuDeviceGetCount(ctypes.byref(count))
    for ordinal in range(count.value):
        device = ctypes.c_int(0)
        name = ctypes.create_string_buffer(256)
        cuda.cuDeviceGet(ctypes.byref(device), ordinal)
        cuda.cuDeviceGetName(name, len(name), device)
        print(name.value.decode())


if __name__ == "__main__":
    main()
