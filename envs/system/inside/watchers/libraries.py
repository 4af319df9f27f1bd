"""Lists the well-known native libraries that the environment's wheels bundle, without loading any."""

import csv
import glob
import json
import mmap
import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Iterator

SITE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
SHARED_LIBRARY = re.compile(r"\.(so(\.\d+)*|dylib|dll)$")

# A library's name, how its file's name begins after any "lib", and the text in it that holds its version.
KNOWN = [
    ("OpenBLAS", r"(scipy_)?openblas", rb"OpenBLAS (\d+\.\d+\.\d+(?:\.dev|\.\d+)?)"),
    ("MKL", r"mkl_(rt|core)", None),
    ("oneDNN", r"(dnnl|mkldnn)[.-]", None),
    ("OpenMP", r"(gomp|iomp5|omp)(md)?[.-]", None),
    ("CUDA runtime", r"cudart", None),
    ("cuBLAS", r"cublas(64_|[.-])", None),
    ("cuDNN", r"cudnn(64_|[.-])", None),
    ("cuFFT", r"cufft(64_|[.-])", None),
    ("cuSOLVER", r"cusolver(64_|[.-])", None),
    ("cuSPARSE", r"cusparse(64_|[.-])", None),
    ("NCCL", r"nccl[.-]", rb"NCCL version (\d+\.\d+\.\d+)"),
    ("TensorRT", r"nvinfer(_\d+)?[.-]", None),
    ("rocBLAS", r"rocblas[.-]", None),
    ("MIOpen", r"MIOpen[.-]", None),
    ("HDF5", r"hdf5[.-]", rb"HDF5 library version: (\d+\.\d+\.\d+)"),
    ("FFmpeg", r"avcodec[.-]", rb"FFmpeg version n?(\d+(?:\.\d+)+)"),
    ("libjpeg-turbo", r"jpeg[.-]", rb"libjpeg-turbo version (\d+\.\d+\.\d+)"),
    ("libpng", r"png16[.-]", rb"libpng version (\d+\.\d+\.\d+)"),
    ("OpenSSL", r"crypto[.-]", rb"OpenSSL (\d+\.\d+\.\d+[a-z]?) "),
]
# These distributions are nothing but the library, so their version is its own.
LIBRARY_ALONE = re.compile(r"nvidia-|mkl$|intel-openmp$|onednn|tensorrt")


def print_all() -> None:
    found: "dict[tuple[str, str], str]" = {}
    for record in sorted(glob.glob(os.path.join(glob.escape(SITE), "*.dist-info", "RECORD"))):
        package, _, release = os.path.basename(os.path.dirname(record))[: -len(".dist-info")].partition("-")
        package = re.sub(r"[-_.]+", "-", package).lower()
        for path in shared_libraries(record):
            for name, start, text in KNOWN:
                if (name, package) in found or not re.match("(lib)?" + start, os.path.basename(path)):
                    continue
                found[name, package] = release if LIBRARY_ALONE.match(package) else version_of(path, text)
    print(json.dumps([[name, package, version] for (name, package), version in found.items()]))


def shared_libraries(record: str) -> "Iterator[str]":
    with open(record, encoding="utf-8", newline="") as lines:
        paths = [os.path.join(SITE, row[0]) for row in csv.reader(lines) if row]
    for path in sorted(paths):
        is_extension_module = ".cpython-" in path or ".abi3." in path
        if SHARED_LIBRARY.search(path) and not is_extension_module and os.path.getsize(path):
            yield path


def version_of(path: str, text: "bytes | None") -> str:
    """Return the version that the library states. Failing that, its file's name has to do."""
    if text:
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            stated = re.search(text, content)
            if stated:
                return stated.group(1).decode()
    # The tool that bundles a library puts a hash in its name, which changes with each build.
    return re.sub(r"-[0-9a-f]{8,}", "", os.path.basename(path))
