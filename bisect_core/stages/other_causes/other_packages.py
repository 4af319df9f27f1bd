"""Which other of the script's packages may be the one to search."""

from collections.abc import Sequence

from bisect_core.candidates.distributions import distribution_of
from bisect_core.evidence.log import Log
from bisect_core.model.failures import Failure


def raised_in(failure: Failure | None, names: Sequence[str]) -> str | None:
    """Return the one of these packages that the script was calling when it failed."""
    while failure:
        for module in failure.libraries:
            usual = distribution_of(module)
            # opencv-python-headless provides what opencv-python does.
            found = [name for name in names if name == usual or name.startswith(f"{usual}-")]
            if found:
                return min(found, key=len)
        failure = failure.cause
    return None


def not_cleared(log: Log, names: Sequence[str], *, all_fail: bool) -> list[str]:
    """Return those that may still be the cause, though all the environments so far are alike.

    Passes clear a package whose version varied. Failures clear none, since an older version may be good.
    Nor is a package cleared before the version that the user has installed was among them.
    """
    if all_fail:
        return list(names)
    versions: dict[str, set[str]] = {name: set() for name in names}
    for build in log.builds.values():
        for package in build.packages:
            if package.name in versions:
                versions[package.name].add(package.version.partition("+")[0])
    users = log.listing.imports.users_versions
    untried = {name for name in names if name in users and users[name] not in versions[name]}
    return [name for name in names if len(versions[name]) <= 1 or name in untried]
