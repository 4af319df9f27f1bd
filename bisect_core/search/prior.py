"""Which candidates to suspect before anything has run.

A prior says where to look. It is no evidence, so it has no part in the chance that an answer states.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

# Of 219 pandas regressions, 203 began in the 6 feature releases, and 16 in the 27 patch releases.
_FEATURE_WEIGHT = 50.0
_SERIES = re.compile(r"(?P<major>(\d+!)?\d+)(\.(?P<minor>\d+))?")
_LEAST_WEIGHT = 1e-6  # beside the heaviest, so that no candidate is ruled out
_SPARE_INSTALLS = 2
_NEARLY_ALL = 0.85


def release_weights(versions: Sequence[str]) -> list[float]:
    """Return a weight for each of these rising versions. The first of a series brings its features.

    That is the X.Y.0, or its first pre-release, or else the first patch release that is listed.
    """
    series = [None, *map(_series_of, versions)]
    return [1.0 if new == old else _FEATURE_WEIGHT for old, new in pairwise(series)]


def most_installs(suspects: int) -> int:
    """Return what a search may install: two more than halving does for its luckiest culprit."""
    return suspects.bit_length() - 1 + _SPARE_INSTALLS


def halvings(suspects: int) -> int:
    """Return how many verdicts plain bisection needs at worst."""
    return (suspects - 1).bit_length()


class Prior:
    """`weights` has one number for each position: how likely it is to be the first bad one."""

    def __init__(self, weights: ArrayLike) -> None:
        given = np.asarray(weights, dtype=float)
        # The first position is good, so its weight says nothing.
        heaviest = given[1:].max(initial=0) or 1
        self._weights = np.clip(given / heaviest, _LEAST_WEIGHT, 1)
        self._masses = np.cumsum(self._weights)

    def beside_favourites(self, good: int, bad: int) -> list[int]:
        """Return the positions to test in order to name a favourite: its own, and the one before it.

        The favourites of a gap weigh more than its average, and together at least half of it.
        """
        weights = self._weights[good + 1 : bad + 1]
        is_favourite = (weights > weights.mean()) & (weights > weights.min())
        if 2 * weights[is_favourite].sum() < weights.sum():
            return []
        favourites = (good + 1 + np.flatnonzero(is_favourite)).tolist()
        return sorted({*favourites, *(place - 1 for place in favourites)} - {good, bad})

    def beside_the_favourite(self, good: int, bad: int) -> list[int]:
        """Return the same for one position alone, if that has nearly all the weight of the gap."""
        weights = self._weights[good + 1 : bad + 1]
        if weights.max() < _NEARLY_ALL * weights.sum():
            return []
        favourite = good + 1 + int(weights.argmax())
        return sorted({favourite - 1, favourite} - {good, bad})

    def split(self, good: int, bad: int, installs_left: int) -> int:
        """Return the position that best halves the weight of a gap, or `good` if nothing is inside it.

        Whatever its verdict, plain halving can still finish with the installs that are then left.
        """
        if bad - good < 2:
            return good
        widest = 2 ** (max(installs_left, halvings(bad - good)) - 1)
        first = max(good + 1, bad - widest)
        last = min(bad - 1, good + widest)
        beside = [place for place in self.beside_favourites(good, bad) if first <= place <= last]
        options = np.array(beside) if beside else np.arange(first, last + 1)
        half = (self._masses[good] + self._masses[bad]) / 2
        # Rounding lets the earlier of two equal splits win, whatever the sums' last digits.
        distances = np.abs(self._masses[options] - half).round(9)
        return int(options[distances.argmin()])


def _series_of(version: str) -> tuple[str, str]:
    match = _SERIES.match(version)
    if match is None:
        return version, ""
    return match["major"], match["minor"] or "0"
