"""What all findings have in common."""

from collections.abc import Hashable

import msgspec

from bisect_core.findings.remedies import Remedy


class Finding(msgspec.Struct, frozen=True, tag=True):
    @property
    def remedies(self) -> tuple[Remedy, ...]:
        """What the user can do about it."""
        return ()

    @property
    def topic(self) -> Hashable:
        """A later finding on the same topic takes the place of this one."""
        return type(self)


class PackageChange(msgspec.Struct, frozen=True):
    """A package's versions in two environments. None means that it is absent there."""

    name: str
    old: str | None
    new: str | None


PackageChanges = tuple[PackageChange, ...]
