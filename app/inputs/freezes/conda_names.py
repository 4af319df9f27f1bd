"""Tells conda's Python packages from its native ones, whose names on an index belong to other people."""

import re

from packaging.utils import canonicalize_name

from app.inputs.freezes.pins import Origin
from bisect_core.candidates.distributions import WELL_KNOWN

_NAME_ON_THE_INDEX = {
    "antlr-python-runtime": "antlr4-python3-runtime",
    "astropy-base": "astropy",
    "brotli-python": "brotli",
    "dask-core": "dask",
    "docker-py": "docker",
    "faiss": "faiss-cpu",
    "geopandas-base": "geopandas",
    "matplotlib-base": "matplotlib",
    "msgpack-python": "msgpack",
    "nbconvert-core": "nbconvert",
    "opencv": "opencv-python",
    "psycopg2": "psycopg2-binary",
    "py-opencv": "opencv-python",
    "py-xgboost": "xgboost",
    "py-xgboost-cpu": "xgboost",
    "py-xgboost-gpu": "xgboost",
    "pyarrow-core": "pyarrow",
    "pymc-base": "pymc",
    "pyqt": "pyqt5",
    "pytables": "tables",
    "pytensor-base": "pytensor",
    "python-blosc": "blosc",
    "python-blosc2": "blosc2",
    "python-build": "build",
    "python-confluent-kafka": "confluent-kafka",
    "python-duckdb": "duckdb",
    "python-eccodes": "eccodes",
    "python-fastjsonschema": "fastjsonschema",
    "python-flatbuffers": "flatbuffers",
    "python-graphviz": "graphviz",
    "python-igraph": "igraph",
    "python-installer": "installer",
    "python-isal": "isal",
    "python-kaleido": "kaleido",
    "python-kubernetes": "kubernetes",
    "python-libarchive-c": "libarchive-c",
    "python-lmdb": "lmdb",
    "python-symengine": "symengine",
    "python-tzdata": "tzdata",
    "python-wget": "wget",
    "python-xxhash": "xxhash",
    "pytorch": "torch",
    "pytorch-cpu": "torch",
    "pytorch-gpu": "torch",
    "redis-py": "redis",
    "seaborn-base": "seaborn",
    "tensorflow-base": "tensorflow",
    "tensorflow-gpu": "tensorflow",
    "torchtriton": "triton",
    "vtk-base": "vtk",
}
# Their builds or their names may look like those of native libraries.
_PYTHON_AFTER_ALL = WELL_KNOWN.union(
    """
    black charset-normalizer cython h5py ipykernel ipython libcst librosa libsass libtmux mypy netcdf4 numexpr
    openpyxl plotly ruff seaborn shapely statsmodels tqdm typing-extensions wheel
    """.split()
)
_NOT_PYTHON = frozenset(
    """
    alsa-lib anaconda aom arrow-cpp attr binutils blas blosc boost boost-cpp brotli brotli-bin bzip2 c-ares
    c-blosc2 ca-certificates cairo clang cmake conda cpuonly cpython cuda cudatoolkit cudnn curl dav1d dbus
    eccodes eigen expat ffmpeg fftw flatbuffers fmt fontconfig freetype gcc geos gettext gflags gfortran
    giflib git glib glog gmp gnutls graphite2 graphviz gsl gstreamer gxx harfbuzz hdf4 hdf5 icu intel-openmp
    isl jasper jpeg jq julia keyutils krb5 lame lcms2 lerc llvm llvm-openmp lmdb lz4-c lzo magma make mamba
    metis micromamba mkl mkl-devel mkl-fft mkl-include mkl-random mkl-service mpc mpfr mpi mpich mysql nccl
    ncurses nettle ninja nodejs nomkl nspr nss numpy-base openblas openh264 openjdk openjpeg openmpi openssl
    orc pandoc pango patch pcre pcre2 perl pixman pkg-config poppler postgresql proj pybind11-abi python-abi
    python-gil pytorch-cuda pytorch-mutex qhull qt r re2 readline reproc rust s2n simdjson sleef snappy spdlog
    sqlite suitesparse swig symengine tbb tiledb tk tzdata ucrt unixodbc vc wayland wget wincertstore x264
    x265 xxhash xz yaml yaml-cpp zeromq zfp zlib zlib-ng zstd
    """.split()
)
_NATIVE_FAMILY = re.compile(
    r"(?:aws-c|cuda-(?!python|bindings)|fonts?-|xorg-|r-|m2w?\d*-|msys2-|qt\d?-|vs20|gst-|ld-impl|conda-"
    r"|anaconda-|libmamba)|.*-(?:linux|osx|win)-\w*64$|.*-compilers?$|.*-mutex$|-"
)
# Such as py311h06a4308_0, pyhd8ed1ab_0, py_0, py3.11_cuda12.1_0 or cpu_py311h1234567_0.
_PYTHON_BUILD = re.compile(r"(?:^|_|\d)py(?:\d|h|_)")


def on_the_index(conda_name: str, build: str) -> tuple[str, Origin]:
    """Return a conda package's name on an index, and how surely it is there. `build` may be empty."""
    name = canonicalize_name(conda_name)
    is_built_for_python = bool(_PYTHON_BUILD.search(build))
    if name in _NAME_ON_THE_INDEX:
        return _NAME_ON_THE_INDEX[name], Origin.CONDA
    if name in _NOT_PYTHON or _NATIVE_FAMILY.match(name):
        return conda_name, Origin.CONDA_NATIVE
    if name in _PYTHON_AFTER_ALL:
        return name, Origin.CONDA
    if is_built_for_python:
        return name, Origin.CONDA_LIKELY
    if build or re.match("lib.", name):
        return name, Origin.CONDA_UNLIKELY
    return name, Origin.CONDA_LIKELY
