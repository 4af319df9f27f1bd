"""Finds a project's repository, tracker and changelog in the metadata of its packages."""

import re

from bisect_core.model.environments import Build

_FORGE_URL = re.compile(
    r"""
    (?:https?://|ssh://|git@) (?:[^/@]*@)? (?:www\.)?
    (?P<host> github\.com | gitlab\.com | codeberg\.org ) [/:]
    (?P<project> [\w.-]+/[\w.-]+ )
    """,
    re.VERBOSE,
)
_NOT_PROJECTS = ("sponsors/", "orgs/")

# Projects label their links freely, so these are patterns.
_SOURCE_LABEL = "source|repo|code|github"
_TRACKER_LABEL = "tracker|issue|bug"
_HOME_LABEL = "home"
_CHANGELOG_LABEL = "change|release ?notes|news|history|what"
_ANY_LABEL = ""


def forge(url: str) -> str | None:
    """Return the page of the repository that a link or a git remote points into."""
    found = _FORGE_URL.match(url.removeprefix("git+"))
    if found is None or found["project"].startswith(_NOT_PROJECTS):
        return None
    return f"https://{found['host']}/{found['project'].removesuffix('.git')}"


def repository(build: Build, name: str) -> str | None:
    """Return the page of the repository of the package `name`."""
    for label in (_SOURCE_LABEL, _TRACKER_LABEL, _HOME_LABEL, _ANY_LABEL):
        for url in _labelled(build, name, label):
            if page := forge(url):
                return page
    return None


def tracker(build: Build, name: str) -> str | None:
    return _link_or_page(build, name, _TRACKER_LABEL, "issues")


def changelog(build: Build, name: str) -> str | None:
    return _link_or_page(build, name, _CHANGELOG_LABEL, "releases")


def _link_or_page(build: Build, name: str, label: str, page: str) -> str | None:
    """Return the package's own link with such a label, or else that page of its repository."""
    if urls := _labelled(build, name, label):
        return urls[0]
    if home := repository(build, name):
        return f"{home}/{page}"
    return None


def _labelled(build: Build, name: str, pattern: str) -> list[str]:
    if name not in build.metadata:
        return []
    links = build.metadata[name].links
    return [url for label, url in links.items() if re.search(pattern, label) and url.startswith("http")]
