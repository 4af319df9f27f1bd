"""Where a project lives, by its packages' metadata."""

import re

from bisect_core.model.environments import Build

_FORGE = re.compile(
    r"(?:https?://|ssh://|git@)(?:[^/@]*@)?(?:www\.)?((?:github|gitlab)\.com|codeberg\.org)[/:]([\w.-]+/[\w.-]+)"
)


def forge(url: str) -> str | None:
    """The page of the repository that a link or a git remote is within."""
    found = _FORGE.match(url.removeprefix("git+"))
    is_project = found and not found[2].startswith(("sponsors/", "orgs/"))
    return f"https://{found[1]}/{found[2].removesuffix('.git')}" if found and is_project else None


def repository(build: Build, name: str) -> str | None:
    found = (
        forge(url)
        for url in _labelled(build, name, "source|repo|code|github", "tracker|issue|bug", "home", "")
    )
    return next(filter(None, found), None)


def tracker(build: Build, name: str) -> str | None:
    home = repository(build, name)
    return next(iter(_labelled(build, name, "tracker|issue|bug")), home and f"{home}/issues")


def changelog(build: Build, name: str) -> str | None:
    home = repository(build, name)
    return next(
        iter(_labelled(build, name, "change|release ?notes|news|history|what")), home and f"{home}/releases"
    )


def _labelled(build: Build, name: str, *labels: str) -> list[str]:
    known = build.metadata[name].links if name in build.metadata else {}
    return [
        url
        for label in labels
        for own, url in known.items()
        if re.search(label, own) and url.startswith("http")
    ]
