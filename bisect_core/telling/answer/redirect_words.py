"""Why a hunt has gone on with another package."""

from bisect_core.findings.plan import Redirect, RedirectReason


def why(redirect: Redirect, earlier: str) -> str:
    match redirect.reason:
        case RedirectReason.TRACEBACK:
            return f"The error is raised in {redirect.package}."
        case RedirectReason.ALIKE:
            return f"The releases of {earlier} made no difference."
        case RedirectReason.BLAME:
            return f"A search by date led to {redirect.package}."


def going_on(why: str, package: str) -> str:
    return f"{why} Going on with {package}."
