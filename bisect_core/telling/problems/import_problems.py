"""Why a script's imports do not say which package to search."""

from collections.abc import Sequence

from bisect_core.model.errors import Problem
from bisect_core.telling import wording
from bisect_core.telling.import_words import did_you_mean


def no_package_imported() -> Problem:
    return Problem(
        "name the package with --package, or search Python itself with --package python", "package"
    )


def not_agreed(module: str, distribution: str, corrections: Sequence[str]) -> Problem:
    return Problem(
        f"the script imports {module}, which firstbad does not know{did_you_mean(corrections)}; "
        f"if you trust the index's {distribution}, search it with --package {distribution}, "
        f"or install it with --with {distribution}",
        "package",
    )


def not_found(module: str, distribution: str, corrections: Sequence[str]) -> Problem:
    return Problem(
        f"the script imports {module}{did_you_mean(corrections)}, but no package called {distribution} "
        "was found; name the package with --package",
        "package",
    )


def in_folder_and_index(name: str) -> Problem:
    return Problem(
        f"{name} is in your folder of wheels, and the index has other releases of that name; "
        f"use the folder alone with --no-index, or both with --package {name}",
        "package",
    )


def none_has_versions(names: Sequence[str], versions: Sequence[str]) -> Problem:
    return Problem(
        f"the script imports {wording.join(names)}, and none of them has a version "
        f"{wording.join(versions, last='or')}; correct that, or name the package with --package",
        "package",
    )
