"""Versions of Python, as candidates."""

from collections.abc import Sequence
from dataclasses import replace

from bisect_core.model.environments import PYTHON, Candidate, Listing, Noun, Recipe
from bisect_core.telling import labels


def minor_of(series: str) -> int:
    return int(series.split(".")[1])


def series_from(first: str, last: str) -> list[str]:
    """Return every series from one to another, in that direction, whether or not it is installed."""
    low, high = sorted(map(minor_of, (first, last)))
    ascending = [f"3.{minor}" for minor in range(low, high + 1)]
    return ascending if minor_of(first) == low else ascending[::-1]


def on_each(recipe: Recipe, series: Sequence[str], packages_of: str = "") -> Listing:
    """Return one environment on each interpreter. `packages_of` tells two such lists apart by name."""
    candidates = []
    for one in series:
        # Compiling numpy for an interpreter that it does not support would take long, and show nothing.
        moved = replace(recipe, pythons=(one,), title=labels.interpreter(one, packages_of), wheels_only=True)
        candidates.append(Candidate(moved, title=labels.interpreter(one)))
    return Listing(tuple(candidates), noun=Noun.INTERPRETER, name=PYTHON)
