"""The errors that the user is told about, each in one line."""


class Problem(Exception):
    """Something that the user can put right. `field` names the part of the request to blame."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class Unavailable(Problem):
    """An index or the disk let us down. It says nothing about any release, so it is never logged."""


class MissingPython(Problem):
    """No installed interpreter suits a release, but one could be downloaded."""

    def __init__(self, reason: str, version: str, *, essential: bool) -> None:
        super().__init__(f"{reason}; add --fetch-python to download Python {version}", "python")
        self.reason = reason
        self.version = version
        self.essential = essential


class Cancelled(Exception):
    """The work was stopped on purpose."""
