"""`pin`: keeps a user's requirements file off the releases that a hunt found to be bad."""

import difflib
import shutil
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

from app.hunt import credentials
from app.hunt.saved_hunts import Hunt
from app.workers.local import provider_for
from bisect_core.candidates import links
from bisect_core.editing import requirement_patches
from bisect_core.editing.requirement_patches import Bar
from bisect_core.model.errors import Problem, Unavailable
from bisect_core.viewing.view import View
from envs import projects
from envs.indexes import pip_config, simple_api
from envs.provider import Provider
from envs.system import files

_MOST_COMPANION_RELEASES = 12


@dataclass(frozen=True)
class Pinning:
    path: Path
    diff: str
    warnings: list[str]
    data: bytes

    def apply(self) -> None:
        if self.diff:
            target = self.path.resolve()
            draft = target.with_name(f".{target.name}.firstbad")
            draft.write_bytes(self.data)
            shutil.copymode(target, draft)
            draft.replace(target)


def plan(hunt: Hunt, path: Path) -> Pinning:
    view = hunt.view()
    bar, data = _bar(hunt, view), files.read_bytes(path)
    mark, encoding = files.encoding_of(data)
    text, is_toml = data[len(mark) :].decode(encoding, "surrogateescape"), path.suffix == ".toml"
    others = requirement_patches.patch(text, [], is_toml=is_toml).found - {bar.name}
    companions, warnings = list[Bar](), list[str]()
    try:
        if others and view.sides:
            request = credentials.reveal(hunt.id, hunt.log.request, pip_config.load())
            with closing(provider_for(request)) as provider, ThreadPoolExecutor(8) as pool:
                python = view.sides[1].build.python_series
                companions = list(
                    filter(
                        None, pool.map(lambda name: _companion(provider, python, bar, name), sorted(others))
                    )
                )
    except Unavailable as problem:
        warnings.append(f"Packages that require the bad releases were not looked for: {problem}.")
    made = requirement_patches.patch(text, [bar, *companions], is_toml=is_toml)
    lines = difflib.unified_diff(text.splitlines(), made.text.splitlines(), path.name, path.name, lineterm="")
    diff = "".join(f"{line}\n" for line in lines)
    return Pinning(path, diff, made.warnings + warnings, mark + made.text.encode(encoding, "surrogateescape"))


def _bar(hunt: Hunt, view: View) -> Bar:
    result = view.result
    assert result
    blame, name, specifier = result.blame, view.request.name, result.specifier
    if blame and not (name and specifier):
        name = blame.package
        specifier = specifier or (f"<{blame.first_bad}" if blame.first_bad and blame.last_good else None)
    if result.first_fixed and not specifier:
        specifier = f">={result.first_fixed}"
    if not (name and specifier):
        raise Problem(f"hunt {hunt.id} has found no bad release to keep off")
    searches = (search for search in hunt.planner.inquiry.shared.searches if search.name == name)
    versions = _versions(
        search.exact(place) for search in searches for place in range(len(search.candidates))
    )
    link = (result.commit and result.commit.link) or (
        view.sides and links.changelog(view.sides[1].build, name)
    )
    if not link and (repository := projects.known(name).repository):
        link = f"{repository}/releases"
    first_bad = result.first_bad or (blame and blame.first_bad)
    what = f"Regression in {name} {first_bad}" if first_bad else f"Fixed in {name} {result.first_fixed}"
    return Bar(name, specifier, f"{what}: {link or f'see `firstbad report {hunt.id}`'}", versions)


def _versions(labels: Iterable[str]) -> list[Version]:
    found = set()
    for label in labels:
        with suppress(InvalidVersion):
            found.add(Version(label))
    return sorted(found)


def _companion(provider: Provider, python: str, bar: Bar, name: str) -> Bar | None:
    """The releases of another package that can be installed with a bad release alone."""
    if bar.name not in (provider.try_resolving([name], python) or {bar.name: ""}):
        return None
    bad = [
        version for version in bar.versions if version not in SpecifierSet(bar.specifier, prereleases=True)
    ]
    is_open_ended, tied = "<" in bar.specifier, list[Version]()
    for version in bad[:_MOST_COMPANION_RELEASES]:
        while len(tied) < _MOST_COMPANION_RELEASES:
            wanted = name + ",".join(f"!={one}" for one in tied)
            own = (provider.try_resolving([wanted, f"{bar.name}=={version}"], python) or {}).get(name)
            if not own or provider.try_resolving([f"{name}=={own}", bar.name + bar.specifier], python):
                break
            tied.append(Version(Version(own).public))
        if tied and is_open_ended and "," not in bar.specifier:
            break
    if not tied:
        return None
    specifier = (
        f"<{min(tied)}"
        if is_open_ended and "," not in bar.specifier
        else ",".join(f"!={one}" for one in sorted(tied))
    )
    known = [
        one.version for one in simple_api.list_releases(name, provider.request.indexes, pip_config.load())
    ]
    return Bar(name, specifier, f"Some {name} releases require a bad {bar.name}. {bar.reason}", known)
