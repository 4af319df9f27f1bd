"""How two values compare, from the summaries that a watched run makes of them."""

import runpy
from dataclasses import dataclass

import msgspec
import numpy
import pytest

from bisect_core.followups.why.values.contrasts import Sightings
from bisect_core.model.why.trails import Part
from envs.system.processes import INSIDE

parts_of = runpy.run_path(str(INSIDE / "site-files/_firstbad/value_parts.py"))["parts_of"]
LARGE = numpy.linspace(0, 1, 100_000, dtype="float32")


@dataclass(slots=True)
class Fit:
    score: float


class Proxy:
    @property
    def __class__(self):
        raise SystemExit("woken")

    @property
    def __dict__(self):
        raise SystemExit("woken")


def contrast(good, bad):
    sides = ([msgspec.convert(parts_of(value), tuple[Part, ...])] for value in (good, bad))
    return Sightings(*sides).contrast((), counts_rounding=False)


def changed(array, place, value):
    copy = array.copy()
    copy[place] = value
    return copy


def test_another_dtype_is_a_difference():
    found = contrast(numpy.eye(3, dtype="float32"), numpy.eye(3))
    assert (found.good, found.bad, found.gap) == ("float32[3, 3], sum 3", "float64[3, 3], sum 3", None)


@pytest.mark.parametrize(
    ("good", "bad", "part", "gap"),
    [
        (numpy.eye(3), changed(numpy.eye(3), (0, 1), 0.5), "", 0.5),
        (numpy.zeros((2, 3)), numpy.zeros((3, 2)), "", None),
        (LARGE, changed(LARGE, 777, numpy.nan), "", None),
        (LARGE, changed(LARGE, 777, 0.05), "", None),
        (2**60, 2**60 + 1, "", None),
        ({"fit": Fit(1.0)}, {"fit": Fit(3.0)}, "['fit'].score", 2),
        ({"a": 1, "b": 1}, {"b": 1, "a": 1}, ".keys()", None),
        ([[n] for n in range(99)], [[min(n, 97)] for n in range(99)], "[…]", 1),
        ([1], iter([1]), "", None),
        ([0, 1.5], [2, 1.5], "", 2),
    ],
    ids=[
        "element",
        "shape",
        "NaN",
        "one of many",
        "large integer",
        "slot",
        "order",
        "late item",
        "lazy",
        "mixed",
    ],
)
def test_what_differs(good, bad, part, gap):
    found = contrast(good, bad)
    assert (found.part, found.gap) == (part, gap)


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        (LARGE, numpy.nextafter(LARGE, 2)),
        (numpy.array([numpy.nan]), -numpy.array([numpy.nan])),
        ({0, 8}, {8, 0}),
        (map(str, ()), iter([])),
        (Proxy(), Proxy()),
    ],
    ids=["last digits", "NaN", "set order", "iterators", "proxy"],
)
def test_what_does_not(good, bad):
    assert contrast(good, bad) is None
