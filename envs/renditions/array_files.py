"""Arrays: .npy, .npz and safetensors. Nothing is ever unpickled."""

import json
import math
import zipfile
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from bisect_core.telling.notes import rendition_notes
from envs.renditions.file_kinds import Pickled
from envs.renditions.summaries import SUMMARY_WIDTH, VALUE_WIDTH, blocks, checksum, shortened, sums

Arrays = dict[str, NDArray[Any]]

_MOST_ARRAY_BYTES = 512 * 2**20  # unpacked
_NUMERIC_KINDS = "biufc"
_SAFETENSORS_TYPES = {
    "F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2", "BOOL": "?",
    "I64": "<i8", "I32": "<i4", "I16": "<i2", "I8": "i1", "U64": "<u8", "U32": "<u4", "U16": "<u2",
}  # fmt: skip


def read_arrays(stream: IO[bytes], suffix: str) -> Arrays:
    """Return the arrays by name. The fields of a record array count as arrays of their own."""
    if suffix == ".safetensors":
        return _safetensors(stream)
    if suffix == ".npy":
        return _fields("", _npy(stream))

    arrays: Arrays = {}
    with zipfile.ZipFile(stream) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MOST_ARRAY_BYTES:
            raise MemoryError
        for name in sorted(archive.namelist()):
            with archive.open(name) as member:
                arrays |= _fields(name.removesuffix(".npy"), _npy(member))
    return arrays


def is_numeric(array: NDArray[Any]) -> bool:
    return array.dtype.kind in _NUMERIC_KINDS


def shape_text(array: NDArray[Any]) -> str:
    return "×".join(map(str, array.shape)) or "scalar"


def index_of(array: NDArray[Any], place: int) -> list[int]:
    """Return the index of the value at this place of the flattened array."""
    return [int(index) for index in np.unravel_index(place, array.shape)]


def array_lines(arrays: Arrays, room: int) -> Iterator[str]:
    for name, array in arrays.items():
        yield f"{rendition_notes.shape_of(name)} {shape_text(array)}"
        yield f"{rendition_notes.dtype_of(name)} {array.dtype.name}"
    for name, array in arrays.items():
        yield from _value_lines(name, array, room // len(arrays))


def _value_lines(name: str, array: NDArray[Any], room: int) -> Iterator[str]:
    flat = array.reshape(-1)
    most_values = room // VALUE_WIDTH // 2
    is_whole = flat.size <= most_values
    shown = flat.size if is_whole else most_values // 10
    for place in range(shown):
        yield f"{name}{index_of(array, place)} = {shortened(str(flat[place]))}"
    if is_whole:
        return
    for block in blocks(flat.size, room // SUMMARY_WIDTH):
        span = rendition_notes.span(index_of(array, block.start), index_of(array, block.stop - 1))
        yield f"{name}{span}: {_block_summary(flat[block])}"


def _block_summary(values: NDArray[Any]) -> str:
    if values.dtype.kind == "c":
        return f"real {sums(values.real)}; imaginary {sums(values.imag)}"
    if values.dtype.kind == "f":
        return sums(values)
    # Whole numbers have no last digits to forgive, and a sum of large ones would lose a small change.
    exact = checksum(values.astype(values.dtype.newbyteorder("<")).tobytes())
    if is_numeric(values):
        return f"{sums(values)}, {exact}"
    return exact


def _npy(stream: IO[bytes]) -> NDArray[Any]:
    try:
        return np.lib.format.read_array(stream, allow_pickle=False)
    except ValueError as error:
        if "allow_pickle" in str(error):
            raise Pickled from None
        raise


def _fields(name: str, array: NDArray[Any]) -> Arrays:
    if not array.dtype.names:
        return {name: array}
    arrays: Arrays = {}
    for field in array.dtype.names:
        arrays |= _fields(f"{name}.{field}".removeprefix("."), array[field])
    return arrays


def _safetensors(stream: IO[bytes]) -> Arrays:
    data = stream.read()
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:start])
    header.pop("__metadata__", None)
    arrays: Arrays = {}
    for name, entry in sorted(header.items()):
        dtype = _SAFETENSORS_TYPES.get(entry["dtype"], "u1")
        array = np.frombuffer(data, dtype, math.prod(entry["shape"]), start + entry["data_offsets"][0])
        if entry["dtype"] == "BF16":
            # numpy lacks this type, which is the upper half of a float32.
            array = (array.astype(np.uint32) << 16).view(np.float32)
        arrays[name] = array.reshape(entry["shape"])
    return arrays
