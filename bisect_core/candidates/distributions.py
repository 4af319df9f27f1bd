"""Says which well-known distribution provides a module, and which names are near a misspelt one."""

import difflib
import sys
from collections.abc import Iterable

from packaging.utils import canonicalize_name

from bisect_core.candidates.distribution_table import (
    NAMED_AS_THEIR_MODULE,
    NAMESPACES,
    ONCE_OR_LATER_STANDARD,
    PROVIDERS_OF_MODULE,
)

WELL_KNOWN = frozenset(NAMED_AS_THEIR_MODULE).union(*PROVIDERS_OF_MODULE.values())
_WELL_KNOWN_MODULES = {name.replace("-", "_") for name in NAMED_AS_THEIR_MODULE}.union(PROVIDERS_OF_MODULE)
_LIKENESS_OF_A_TYPO = 0.79  # one wrong letter in five
_SHORTEST_TYPO = 4  # letters; a shorter name is near too many others
_MOST_CORRECTIONS = 2


def is_standard(module: str) -> bool:
    """Return whether a module comes with some version of Python, and no distribution stands in for it."""
    top_level = module.partition(".")[0]
    if top_level in PROVIDERS_OF_MODULE:
        return False
    return top_level in sys.stdlib_module_names or top_level in ONCE_OR_LATER_STANDARD


def outwards(module: str) -> list[str]:
    """Return a module and the packages around it: a.b.c, a.b and a."""
    parts = module.split(".")
    return [".".join(parts[:length]) for length in range(len(parts), 0, -1)]


def owned_part(module: str) -> str:
    """Return the outermost package of a module that is no namespace: numpy, or google.protobuf."""
    return next((outer for outer in reversed(outwards(module)) if outer not in NAMESPACES), module)


def namesake_of(module: str) -> str:
    """Return the distribution that is called as a module is. Anybody may have published it."""
    return canonicalize_name(owned_part(module))


def known_providers(module: str) -> tuple[str, ...]:
    """Return the well-known distributions that provide a module, the usual one first."""
    for outer in outwards(module):
        if outer in PROVIDERS_OF_MODULE:
            return PROVIDERS_OF_MODULE[outer]
    namesake = namesake_of(module)
    return (namesake,) if namesake in WELL_KNOWN else ()


def distribution_of(module: str) -> str:
    """Return the name under which a module is most likely published."""
    return next(iter(known_providers(module)), namesake_of(module))


def rivals_of(name: str) -> set[str]:
    """Return the other distributions that install the same module, and so would overwrite this one."""
    families = [family for family in PROVIDERS_OF_MODULE.values() if name in family]
    return {member for family in families for member in family} - {name}


def corrections_of(module: str, more: Iterable[str] = ()) -> list[str]:
    """Return the well-known modules, and those among `more`, of which this one may be a misspelling."""
    if known_providers(module) or len(module) < _SHORTEST_TYPO:
        return []
    names = sorted(_WELL_KNOWN_MODULES.union(sys.stdlib_module_names, more) - {module})
    shuffled = [name for name in names if sorted(name.lower()) == sorted(module.lower())]
    similar = difflib.get_close_matches(module, names, _MOST_CORRECTIONS, _LIKENESS_OF_A_TYPO)
    similar.sort(key=is_standard)  # numpy is likelier than runpy
    return list(dict.fromkeys([*shuffled, *similar]))[:_MOST_CORRECTIONS]
