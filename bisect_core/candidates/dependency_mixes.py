"""Ways from one environment to another that break no package's requirements on the way."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from bisect_core.model.environments import Build, Package, Recipe

Group = frozenset[str]


class Moves:
    def __init__(self, old: Build, new: Build) -> None:
        self.pythons = (new.python_series,)
        self._recipe = Recipe("", self.pythons, index=new.recipe.index)
        self._builds = old, new
        self.old, self.new = ({package.name: package for package in build.packages} for build in (old, new))
        self.names = sorted(name for name in self.old | self.new if self.old.get(name) != self.new.get(name))
        self._direct: dict[str, set[str]] = {name: set() for name in self.names}
        for name, other in self._conflicts(new, self.new, self.old):
            self._direct[name].add(other)
        for name, other in self._conflicts(old, self.old, self.new):
            self._direct[other].add(name)
        self._needs = {name: self._reach(name) for name in self.names}

    def needs(self, name: str) -> Group:
        """All that must have moved once this package has, itself included."""
        return self._needs[name]

    def groups(self, first: str = "") -> list[Group]:
        """Packages that can only move together, in an order that is possible. `first` moves when it can."""
        early = self._needs.get(first, frozenset())
        names = sorted(self.names, key=lambda name: (name not in early, len(self.needs(name))))
        return list(
            dict.fromkeys(
                frozenset(other for other in self.needs(name) if name in self.needs(other)) for name in names
            )
        )

    def by_ties(self, group: Group) -> list[str]:
        """First the one that is tied to most others, as torch is to torchvision and its CUDA libraries."""
        pairs = {
            (name, other)
            for name in group
            for one in self._builds
            for other in self._required(name, one) & group
        }
        return sorted(sorted(group), key=lambda name: -sum(name in pair for pair in pairs))

    def dependants(self, name: str, group: Group) -> tuple[str, ...]:
        """Those of its group that pin it, as torchvision does torch."""
        return tuple(other for other in sorted(group) if name in self._required(other, self._builds[1]))

    def _required(self, name: str, build: Build) -> set[str]:
        return {canonicalize_name(requirement.name) for requirement in _requirements(build, name)}

    def mix(self, moved: Collection[str], title: str) -> Recipe:
        sides = ((self.new if name in moved else self.old).get(name) for name in sorted(self.old | self.new))
        return replace(self._recipe, title=title, held=tuple(filter(None, sides)))

    def versions(self, name: str) -> tuple[str | None, str | None]:
        old, new = (side[name].version if name in side else None for side in (self.old, self.new))
        return old, new

    def describe(self, name: str) -> str:
        old, new = self.versions(name)
        return f"{name} {old or '(absent)'} → {new or '(absent)'}"

    def _conflicts(
        self, build: Build, own: dict[str, Package], other: dict[str, Package]
    ) -> Iterator[tuple[str, str]]:
        """Each package, with one that it accepts as its own side has it, and not as the other side has."""
        for name in self.names:
            for requirement in _requirements(build, name):
                needed = canonicalize_name(requirement.name)
                if _accepts(requirement, own.get(needed)) and not _accepts(requirement, other.get(needed)):
                    yield name, needed

    def _reach(self, name: str) -> Group:
        reached, edge = {name}, {name}
        while edge := {other for one in edge for other in self._direct[one]} - reached:
            reached |= edge
        return frozenset(reached)


def _requirements(build: Build, name: str) -> list[Requirement]:
    return list(map(Requirement, build.metadata[name].requires)) if name in build.metadata else []


def _accepts(requirement: Requirement, package: Package | None) -> bool:
    return package is not None and (
        not package.version or requirement.specifier.contains(package.version, prereleases=True)
    )
