"""Sums a value up as a few parts, each with the fields of firstbad's `Part`.

It runs none of an unknown object's code: no property, no iterator and no `repr`. Types are asked with
`issubclass`, since `isinstance` would wake a lazy proxy.
"""

import math
import os
import struct
import sys
import types
from binascii import crc32
from collections import deque
from itertools import islice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable, Iterator

    Part = dict[str, Any]

_MOST_PARTS = 24
_MOST_LOOKED_AT = 600  # items of nested containers
_DEEPEST = 4
_MOST_ITEMS = 5000  # of a flat container
_MOST_ELEMENTS = 2000000  # of an array; a larger one is sampled
_MOST_NUMBERS = 64  # more are kept as the figures of some blocks
_BLOCKS = 16
_ITEMS_SHOWN = 6
_LONGEST_SHOWN = 200  # a longer text is left out, since a secret that is cut in two cannot be redacted
_ROUNDING = {"float16": 2e-3, "bfloat16": 2e-2, "float32": 1e-5, "complex64": 1e-5}
_FINEST_ROUNDING = 1e-12
_CODE = (type, types.ModuleType, types.FunctionType, types.BuiltinFunctionType, types.MethodType)
_SLOTS = (types.GetSetDescriptorType, types.MemberDescriptorType)
_MODULES_OF_PLAIN_VALUES = ("datetime", "decimal", "fractions", "pathlib", "uuid")
_PANDAS_SCALARS = ("Timestamp", "Timedelta", "Period", "Interval", "NaTType", "NAType")
# These differ between the sides, or between two workers. The longest goes first, as it may lie in another.
_FOLDERS = {sys.prefix, sys.base_prefix, os.getcwd(), os.path.expanduser("~"), os.environ.get("TMPDIR", "")}
_OWN_FOLDERS = sorted((folder for folder in _FOLDERS if len(folder) > 3), key=len, reverse=True)


def parts_of(value: object) -> "list[Part]":
    """Return nothing for modules, classes and functions, which differ between any two versions."""
    contents: "list[Part]" = []
    attributes: "list[Part]" = []
    try:
        for path, is_attribute, part in islice(_walk(value, "", False, 0), _MOST_LOOKED_AT):
            part["path"] = path
            (attributes if is_attribute else contents).append(part)
    except Exception:
        return []  # it is half made, or of a version of its library that we do not know
    kept = contents[:_MOST_PARTS] + attributes[:_MOST_PARTS]
    # Attributes come and go between versions, so they stay out of any common digest.
    if len(contents) > _MOST_PARTS:
        kept.append(_folded(contents[_MOST_PARTS:]))
    return kept


def digest_of(content: object) -> int:
    return crc32(ascii(content).encode())


def is_immutable(value: object) -> bool:
    return value is None or issubclass(type(value), (str, bytes, int, float, complex, *_CODE))


def _walk(value: "Any", path: str, is_attribute: bool, depth: int) -> "Iterator[tuple[str, bool, Part]]":
    if issubclass(type(value), _CODE):
        return
    part, items, attributes = _opened(value)
    yield path, is_attribute, part
    if depth < _DEEPEST:
        for step, item in items:
            yield from _walk(item, path + step, is_attribute, depth + 1)
        for name, item in attributes:
            yield from _walk(item, path + "." + name, True, depth + 1)


def _opened(value: "Any") -> "tuple[Part, Iterable[tuple[str, Any]], Iterable[tuple[str, Any]]]":
    """Return a value's own part, the items that it holds, and its public attributes."""
    kind = type(value)
    name = "object" if kind.__name__.startswith("_") else kind.__name__
    whole = _array(value) or _scalar(value)
    if whole:
        return whole, (), ()
    if _is_of(kind, "pandas", "DataFrame"):
        return _shaped("DataFrame", value.shape), _columns(value), ()
    if _is_of(kind, "pandas", "Series"):
        return _labelled(value.iloc[:: _stride(len(value))], len(value)), [(".index", value.index)], ()
    if _is_of(kind, "pandas", "Index") or _is_of(kind, "pandas", "Categorical"):
        return _labelled(value[:: _stride(len(value))], len(value)), (), ()
    if issubclass(kind, dict):
        pairs = list(islice(dict.items(value), _MOST_LOOKED_AT))
        items = [("[%s]" % _item_text(key), item) for key, item in pairs]
        keys = (".keys()", [key for key, _ in pairs if _text_of(key) is not None])
        return _shaped("dict", [dict.__len__(value)]), [*items, keys], ()
    base: "Any"
    for base in (list, tuple, set, frozenset, deque):
        if issubclass(kind, base):
            part, items = _collection(
                base, list(islice(base.__iter__(value), _MOST_ITEMS)), base.__len__(value)
            )
            return part, items, ()
    if any("__next__" in vars(base) for base in kind.__mro__):
        return {"form": "iterator"}, (), ()
    return {"form": name}, (), _public_attributes(value)


def _collection(base: type, items: "list[Any]", size: int) -> "tuple[Part, list[tuple[str, Any]]]":
    part = _shaped(base.__name__, [size])
    if base in (set, frozenset):
        if size > _MOST_ITEMS:
            return part, []  # which items came first is chance
        return _flat(part, sorted(items, key=_item_text)), []
    # A tuple of a result and a time must not be noise as a whole.
    is_a_record = base is tuple and size < _ITEMS_SHOWN and float in map(type, items)
    if not is_a_record and all(_text_of(item) is not None for item in items):
        return _flat(part, items), []
    return part, [("[%d]" % place, item) for place, item in enumerate(items)]


def _public_attributes(value: object) -> "list[tuple[str, Any]]":
    found = {}
    for base in type(value).__mro__:
        for name, slot in list(vars(base).items()):
            if name == "__dict__" and type(slot) in _SLOTS:
                found.update(slot.__get__(value))
            elif type(slot) is types.MemberDescriptorType and "__slots__" in vars(base):
                try:
                    found[name] = slot.__get__(value)
                except AttributeError:
                    pass  # it is not set yet
    return [(name, found[name]) for name in sorted(found) if not name.startswith("_")]


def _is_of(kind: type, module: str, name: str) -> bool:
    # The module may be a lazy one, or half imported.
    if module not in sys.modules:
        return False
    wanted = object.__getattribute__(sys.modules[module], "__dict__").get(name)
    return isinstance(wanted, type) and issubclass(kind, wanted)


def _shaped(name: str, shape: "Iterable[int]") -> "Part":
    return {"form": "%s[%s]" % (name, ", ".join(str(int(size)) for size in shape))}


# Scalars, and flat containers of them


def _text_of(value: "Any") -> "str | None":
    """Return a scalar as text, or None for anything else."""
    kind = type(value)
    if issubclass(kind, str):
        text = str.__str__(value)
        for folder in _OWN_FOLDERS:
            text = text.replace(folder, "…")
        return "'%s'" % text
    if issubclass(kind, float):
        return float.__repr__(value)
    if kind is int and value.bit_length() > 600:
        return hex(value)  # Python refuses to print it in decimal
    if _is_of(kind, "enum", "Enum"):
        return str(value._name_)
    if kind in (bytes, bytearray):
        return "crc %08x" % crc32(value)
    module = str(kind.__module__).partition(".")[0]
    if module == "pathlib":
        return _text_of(str(value))
    is_plain = value is None or kind in (bool, int, complex, range) or module in _MODULES_OF_PLAIN_VALUES
    is_of_pandas = module == "pandas" and kind.__name__ in _PANDAS_SCALARS
    is_of_numpy = _is_of(kind, "numpy", "generic") or _is_of(kind, "numpy", "dtype")
    is_of_torch = module == "torch" and kind.__name__ in ("dtype", "device")
    if (is_plain and " at 0x" not in str(value)) or is_of_pandas or is_of_numpy or is_of_torch:
        return str(value)
    return None


def _item_text(item: object) -> str:
    text = _text_of(item)
    if text is None and type(item) is tuple:
        return "(%s)" % ", ".join(map(_item_text, item[:_MOST_PARTS]))
    return text or "…"


def _scalar(value: object) -> "Part | None":
    text = _text_of(value)
    if text is None:
        return None
    kind = type(value)
    part = _flat({"form": "dtype" if _is_of(kind, "numpy", "dtype") else kind.__name__}, [value])
    part["shown"] = text if len(text) <= _LONGEST_SHOWN else "of length %d" % (len(text) - 2)
    if value is None:
        part.update(form="None", shown="")
    return part


def _flat(part: "Part", items: "list[Any]") -> "Part":
    texts = list(map(_item_text, items))
    shown = [text if len(text) <= _LONGEST_SHOWN else "…" for text in texts[:_ITEMS_SHOWN]]
    part["shown"] = "[%s]" % ", ".join(shown + ["…"] * (len(texts) > _ITEMS_SHOWN))
    part["digest"] = digest_of(texts)

    floats = list(map(_is_a_finite_float, items))
    if any(floats):
        floats = [_is_a_finite_float(item) or _is_a_small_int(item) for item in items]
    part["exact"] = digest_of([floats[place] or text for place, text in enumerate(texts)])
    numbers = [float(item) if _is_a_finite_float(item) or _is_a_small_int(item) else 0.0 for item in items]
    if any(floats):
        part["rounding"] = _ROUNDING["float32"] if all(map(_is_single, numbers)) else _FINEST_ROUNDING
    if any(floats) or all(map(_is_a_small_int, items)):
        _add_numbers(part, numbers)
    return part


def _is_a_finite_float(item: "Any") -> bool:
    return issubclass(type(item), float) and math.isfinite(item)


def _is_a_small_int(item: "Any") -> bool:
    return type(item) is int and item.bit_length() < 64


def _is_single(number: float) -> bool:
    """Whether it looks like the `item()` of a float32: it fits one, and needs most of its digits."""
    fits = abs(number) < 1e38 and struct.unpack("f", struct.pack("f", number))[0] == number
    return fits and len(repr(number)) > 12


def _add_numbers(part: "Part", numbers: "Any") -> None:
    """Keep a list or an array of finite floats, or else figures that can only understate a gap."""
    count = len(numbers)
    is_list = isinstance(numbers, list)
    if count <= _MOST_NUMBERS:
        part["numbers"] = numbers if is_list else numbers.tolist()
        return
    blocks = [numbers[count * place // _BLOCKS : count * (place + 1) // _BLOCKS] for place in range(_BLOCKS)]
    figures = [(one[0], min(one), max(one)) if is_list else (one[0], one.min(), one.max()) for one in blocks]
    part["numbers"] = [float(figure) for three in figures for figure in three]
    part["is_sampled"] = True
    # Any one number moves this, and the rounding of them all does not add up in it.
    if is_list:
        blend = sum(number * math.cos(place) for place, number in enumerate(numbers))
    else:
        numpy = sys.modules["numpy"]
        blend = float((numbers * numpy.cos(numpy.arange(count))).sum())
    part["blend"] = blend / math.sqrt(count) if math.isfinite(blend) else 0.0


def _folded(parts: "list[Part]") -> "Part":
    folded = {
        "path": "[…]",
        "form": "items",
        "digest": digest_of([(part["form"], part.get("digest")) for part in parts]),
        "exact": digest_of([(part["form"], part.get("exact")) for part in parts]),
        "rounding": max(part.get("rounding", 0) for part in parts),
    }
    _add_numbers(folded, [number for part in parts for number in part.get("numbers", ())])
    return dict(folded, is_sampled=True)


# Arrays


def _stride(size: int, most: int = _MOST_ELEMENTS) -> int:
    return size // most + 1


def _array(value: "Any") -> "Part | None":
    kind = type(value)
    if _is_of(kind, "torch", "Tensor"):
        return _tensor(value)
    is_of_jax = str(kind.__module__).startswith("jax") and kind.__name__.endswith(
        ("ArrayImpl", "DeviceArray")
    )
    is_a_number = _is_of(kind, "numpy", "number")
    if not (is_of_jax or is_a_number or _is_of(kind, "numpy", "ndarray")):
        return None
    # What lies under a mask is arbitrary.
    array = sys.modules["numpy"].asarray(value.filled(0) if kind.__name__ == "MaskedArray" else value)
    dtype = str(array.dtype)
    part = {"form": dtype} if is_a_number else _shaped(dtype, array.shape)
    return _elements(part, array, dtype, array.size)


def _tensor(tensor: "Any") -> "Part":
    torch = sys.modules["torch"]
    # A subclass may compute when it is read, and torch.jit.trace would record the reading.
    if type(tensor).__name__ not in ("Tensor", "Parameter") or torch.jit.is_tracing():
        return {"form": "Tensor"}
    dtype = str(tensor.dtype).rpartition(".")[2]
    part = _shaped(dtype, tensor.shape)
    if tensor.device.type not in ("cpu", "cuda", "mps") or tensor.layout != torch.strided:
        return part
    size = tensor.numel()
    most = _MOST_ELEMENTS if "numpy" in sys.modules else _MOST_ITEMS
    flat = tensor.detach().reshape(-1)[:: _stride(size, most)].cpu()
    if "numpy" in sys.modules:
        return _elements(part, (flat.float() if dtype == "bfloat16" else flat).numpy(), dtype, size)
    _flat(part, flat.tolist())
    return dict(part, rounding=_ROUNDING.get(dtype, _FINEST_ROUNDING), is_sampled=size > _MOST_NUMBERS)


def _columns(frame: "Any") -> "Iterator[tuple[str, Any]]":
    yield ".columns", list(frame.columns[:_MOST_ITEMS])
    yield ".index", frame.index
    # `frame[name]` would fill the frame's cache of columns.
    for place, label in enumerate(frame.columns[: 2 * _MOST_PARTS]):
        yield "[%s]" % _item_text(label), frame.iloc[:, place]


def _labelled(sample: "Any", size: int) -> "Part":
    """Sum up the values of a series or an index."""
    dtype = str(sample.dtype)
    values = sys.modules["numpy"].asarray(getattr(sample, "values", sample))
    return _elements(_shaped(dtype, [size]), values, dtype, size)


def _elements(part: "Part", array: "Any", dtype: str, size: int) -> "Part":
    numpy = sys.modules["numpy"]
    kind = "f" if dtype == "bfloat16" else array.dtype.kind
    if kind not in "biufc":
        sample = array.flat[:: _stride(array.size, _MOST_ITEMS)]
        _flat(part, (sample.astype(str) if kind in "mM" else sample).tolist())
        return dict(part, is_sampled=size > _MOST_NUMBERS)

    sample = array.flat[:: _stride(array.size)]
    with numpy.errstate(all="ignore"):
        numbers = sample.astype("c16").view("f8") if kind == "c" else sample.astype("f8")
        holes = ~numpy.isfinite(numbers)
        pattern = (crc32(holes.tobytes()), crc32(numpy.nan_to_num(numbers[holes]).tobytes()))
        numbers[holes] = 0
        content = crc32((numbers if kind in "fc" else sample).tobytes())
        _add_numbers(part, numbers)
        total = float(numbers.sum())
    part["digest"] = part["exact"] = digest_of((content, pattern))
    if kind in "fc":
        part.update(exact=digest_of(pattern), rounding=_ROUNDING.get(dtype, _FINEST_ROUNDING))

    if size <= _ITEMS_SHOWN:
        shown = ", ".join(map(str, sample))
        part["shown"] = "[%s]" % shown if array.ndim else shown
    else:
        part["shown"] = "%s %.9g" % ("sum" if len(sample) == size else "sampled sum", total)
        if holes.any():
            part["shown"] += ", %d not finite" % holes.sum()
    return part
