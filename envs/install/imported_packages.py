"""Adds what the script imports to an environment: of the candidate's day, and pinning nothing."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from bisect_core.candidates.distributions import rivals_of
from bisect_core.model.request import Setup
from bisect_core.telling import import_words
from envs.install.installer import Refused
from envs.install.pip_compile import Compiler
from envs.install.pylock import Lock

logger = logging.getLogger(__name__)

# Locks the candidate with some more packages. Those in the second argument may be of any day.
LockWith = Callable[[Sequence[str], Collection[str]], Lock]


def lacking_in(setup: Setup, present: Collection[str]) -> list[str]:
    """Return the imported distributions whose modules none of those that are present provides."""
    return [name for name in setup.imported if name not in present and rivals_of(name).isdisjoint(present)]


@dataclass(frozen=True)
class ImportedPackages:
    """Locks one candidate together with the packages that the script imports."""

    names: Sequence[str]
    optional: Collection[str]
    compiler: Compiler
    lock_with: LockWith
    may_be_later: bool  # one that the script needs may be newer than the candidate, if none of its day fits

    def lock(self) -> Lock:
        try:
            lock = self.lock_with(self.names, ())
        except Refused:
            has_leeway = self.may_be_later or any(name in self.optional for name in self.names)
            if not (self.names and has_leeway):
                raise
            return self._one_at_a_time()
        if any(self._is_in_the_way(name, lock) for name in self.names):
            return self._one_at_a_time()
        return lock

    def _is_in_the_way(self, name: str, lock: Lock) -> bool:
        """Return whether a dependency has the same modules, or an optional import would have to be built."""
        is_built = any(package.name == name for package in lock.built)
        return not rivals_of(name).isdisjoint(lock.names) or (is_built and name in self.optional)

    def _one_at_a_time(self) -> Lock:
        lock = self.lock_with((), ())
        taken: list[str] = []
        later: list[str] = []
        undated: set[str] = set()
        # One with rivals goes after the others, since they may bring a rival. The optional ones go last.
        for name in sorted(self.names, key=lambda name: (name in self.optional, bool(rivals_of(name)))):
            if not rivals_of(name).isdisjoint(lock.names):
                continue
            try:
                with_it = self.lock_with([*taken, name], undated)
            except Refused as refused:
                logger.info("No %s of the day fits: %s", name, refused.reason)
                if name in self.optional:
                    continue
                if not self.may_be_later:
                    raise
                # What is there already stays of its day, since a newer one could change the verdict.
                undated |= {name} | (self.compiler.names_without_subject([name]) - lock.names)
                later.append(name)
                with_it = self.lock_with([*taken, name], undated)
            if name not in self.optional or not self._is_in_the_way(name, with_it):
                taken.append(name)
                lock = with_it

        if later:
            return replace(lock, notes=(*lock.notes, import_words.taken_from_later(later)))
        return lock
