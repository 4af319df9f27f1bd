"""The errors that the user is told about, each in one line."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # `firstbad --help` loads this module, and should load little else
    from bisect_core.model.environments import Package


class Problem(Exception):
    """Something that the user can put right. `field` names the part of the request to blame."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class Unavailable(Problem):
    """An index or the disk let us down. It says nothing about any release, so it is never logged."""


class LoginRefused(Unavailable):
    """An index answered 401 or 403. Some say that of any package that they lack."""


class MissingPython(Problem):
    """No installed interpreter suits, but one could be downloaded."""

    def __init__(
        self,
        message: str,
        version: str,
        *,
        essential: bool,
        release: "Package | None" = None,
        has_wheel: bool = False,
    ) -> None:
        super().__init__(message, "python")
        self.version = version  # of the interpreter to download
        self.essential = essential  # the hunt cannot start without it
        self.release = release  # the one that needs it, or None if the user asked for this version
        self.has_wheel = has_wheel  # the release installs on an interpreter here, though not one of its time


class Cancelled(Exception):
    """The work was stopped on purpose."""
