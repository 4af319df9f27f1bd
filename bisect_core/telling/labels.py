"""The names of the environments that a hunt makes up. A recipe is saved with its name, and found by it."""

from collections.abc import Iterable

from bisect_core.model.environments import PYTHON

BEFORE = "before"
AFTER = "after"


def mix(moved: int, total: int, way: int) -> str:
    return f"mix {moved}/{total}{'+' * way}"


def version_in_mix(version: str | None, mix: str) -> str:
    return f"{version} in {mix}"


def release(name: str, version: str) -> str:
    return f"{name} {version}"


def interpreter(series: str, packages_of: str = "") -> str:
    name = release(PYTHON, series)
    return f"{name} with {packages_of}" if packages_of else name


def crossed(last_good: str | None) -> str:
    return f"{last_good} crossed"


def forced(name: str, version: str | None) -> str:
    return f"{name} {version} forced" if version else f"{name} forced"


def alone(names: Iterable[str]) -> str:
    return f"{' and '.join(names)} alone"


def all_but(names: Iterable[str]) -> str:
    return f"all but {' and '.join(names)}"
