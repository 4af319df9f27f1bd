"""Matches each import to a distribution, from what is on this machine alone."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

from app.inputs.imports.script_needs import survey
from app.inputs.imports.users_environment import installed_by_user
from app.inputs.imports.wheel_folders import WheelFolders
from bisect_core.candidates.distribution_table import NAMESPACES
from bisect_core.candidates.distributions import (
    WELL_KNOWN,
    known_providers,
    namesake_of,
    outwards,
    owned_part,
)
from bisect_core.model.request import Request


class Origin(Enum):
    """Why a distribution is taken to provide a module. The reasons are tried in this order."""

    NAMED = auto()  # the user has asked for it
    ENVIRONMENT = auto()
    TABLE = auto()
    FOLDER = auto()
    GUESS = auto()  # it merely has the module's name, and may be a stranger's


@dataclass(frozen=True)
class Match:
    """A distribution that the script imports."""

    name: str
    origin: Origin
    module: str  # the first by which it is imported
    uses: int = 0
    is_optional: bool = False

    @property
    def is_trusted(self) -> bool:
        return self.origin is not Origin.GUESS


class Matcher:
    """Knows what one workload imports, and what the user's environment and folders of wheels hold."""

    def __init__(self, request: Request) -> None:
        self.survey = survey(request)
        self._own_projects = request.workload.projects
        self.installed = installed_by_user(request, [one.module for one in self.survey.imports])
        self.folders = WheelFolders(request.indexes.find_links)

    def matches(self, named: Mapping[str, Collection[str]]) -> list[Match]:
        """Return the imported distributions, the most used first.

        `named` has those that the user has asked for, each with any modules that it is known to hold.
        """
        by_name: dict[str, Match] = {}
        for one in self.survey.imports:
            module = owned_part(one.module)
            if module in NAMESPACES:
                continue
            name, origin = self._provider_of(one.module, named)
            if name in self._own_projects:
                continue
            match = by_name.get(name) or Match(name, origin, module, is_optional=True)
            is_optional = match.is_optional and one.is_optional
            by_name[name] = replace(match, uses=match.uses + one.uses, is_optional=is_optional)
        return sorted(filter(self._is_worth_having, by_name.values()), key=lambda match: -match.uses)

    def modules_of(self, name: str) -> list[str]:
        """Return the modules of a distribution, as far as the environment and the folders tell."""
        installed = self.installed.get(name)
        return [*self.folders.modules_of(name), *(installed.modules if installed else ())]

    def version_of(self, name: str) -> str:
        """Return the version that the user has installed, or an empty string."""
        installed = self.installed.get(name)
        return installed.version if installed else ""

    def holder_in_folders(self, module: str) -> str | None:
        """Return the distribution in the user's folders that holds a module, under whatever name."""
        return next((name for name in self.folders.newest if holds(self.modules_of(name), module)), None)

    def _provider_of(self, module: str, named: Mapping[str, Collection[str]]) -> tuple[str, Origin]:
        known = known_providers(module)
        namesake = namesake_of(module)
        for name in (*known, namesake):
            if name in named:
                return name, Origin.NAMED
        for name, modules in named.items():
            if holds([*modules, *self.modules_of(name)], module):
                return name, Origin.NAMED

        for installed in self.installed.values():
            is_trusted = installed.is_from_an_index or installed.name in WELL_KNOWN
            if is_trusted and holds(installed.modules, module):
                return installed.name, Origin.ENVIRONMENT
        if known:
            at_hand = [name for name in known if name in self.folders.newest]
            return (at_hand or known)[0], Origin.TABLE

        if namesake in self.folders.newest and holds(self.modules_of(namesake), module):
            return namesake, Origin.FOLDER
        if holder := self.holder_in_folders(module):
            return holder, Origin.FOLDER
        # A source archive does not tell its modules.
        return namesake, Origin.FOLDER if namesake in self.folders.newest else Origin.GUESS

    def _is_worth_having(self, match: Match) -> bool:
        """Return False for an optional import that is unknown, or that the user does without."""
        if not match.is_optional or match.origin is Origin.NAMED:
            return True
        user_does_without = bool(self.installed) and match.name not in self.installed
        return match.is_trusted and not user_does_without


def holds(modules: Iterable[str], module: str) -> bool:
    """Return whether a module is one of these, lies inside one, or is a namespace that holds one."""
    around = outwards(module)
    return any(held in around or held.startswith(f"{module}.") for held in modules)
