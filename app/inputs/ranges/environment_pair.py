"""Two whole environments as the ends: freeze files, folders, or the same requirements on two days."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from packaging.version import InvalidVersion, Version

from app.inputs import freezes
from app.inputs.freezes import Freeze, Pin
from app.inputs.interpreters import Interpreters
from bisect_core.candidates import recipes
from bisect_core.candidates.recipes import Python
from bisect_core.candidates.releases import Release
from bisect_core.model.environments import Candidate, Listing, Noun, Package, Recipe
from bisect_core.model.errors import Problem, Unavailable
from bisect_core.model.request import Indexes, Request
from bisect_core.telling import wording
from envs import projects
from envs.indexes import pip_config, simple_api

SIDES = ("good", "bad")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def are_ends(good: str | None, bad: str | None, folder: str, has_requirements: bool) -> bool:
    """Whether no package need be named."""
    if good and _DAY.fullmatch(good):
        return has_requirements
    return any(freezes.is_one(end, folder) for end in (good, bad) if end)


def listing(request: Request, interpreters: Interpreters) -> tuple[Request, Listing]:
    if request.target.good and _DAY.fullmatch(request.target.good):
        return request, _on_two_days(request, interpreters.usable())
    if not (request.target.good and request.target.bad):
        raise Problem(
            "with no package, give both ends: two freeze files, two environments or two dates", "good"
        )
    read = [
        freezes.read(end, request.workload.folder, side)
        for end, side in zip((request.target.good, request.target.bad), SIDES, strict=True)
    ]
    request = replace(request, indexes=_indexes(request.indexes, read))
    names = sorted({pin.name for freeze in read for pin in freeze.pins if not pin.url})
    with ThreadPoolExecutor(8) as pool:
        config = pip_config.load()
        known = dict(
            zip(
                names,
                pool.map(lambda name: simple_api.list_releases(name, request.indexes, config), names),
                strict=True,
            )
        )
    released = [release for freeze in read for pin in freeze.pins if (release := _release(pin, known))]
    usable = sorted(
        interpreters.usable(), key=lambda python: recipes.suitability(python, released), reverse=True
    )
    candidates, notes = [], []
    for freeze, side in zip(read, SIDES, strict=True):
        pythons = sorted(usable, key=lambda python: python.series != freeze.python)
        if freeze.python not in (None, pythons[0].series):
            notes.append(
                f"The {side} environment had Python {freeze.python}, and ran on {pythons[0].series}."
            )
        recipe, said = _recipe(freeze, side, known, pythons)
        candidates.append(Candidate(recipe))
        notes += said
    return request, Listing(tuple(candidates), notes=tuple(dict.fromkeys(notes)), noun=Noun.ENVIRONMENT)


def _on_two_days(request: Request, usable: Sequence[Python]) -> Listing:
    if not request.setup.requirements:
        raise Problem("two dates need the requirements too: add -r FILE, or name a --package", "requirements")
    ends = []
    for text, side in zip(
        (request.target.good, request.target.bad or f"{datetime.now(UTC):%Y-%m-%d}"), SIDES, strict=True
    ):
        try:
            ends.append(datetime.strptime(text or "", "%Y-%m-%d").replace(tzinfo=UTC))
        except ValueError:
            raise Problem(f"{text} is not a day of the calendar", side) from None
    pythons = recipes.pythons_for_dates(min(ends), max(ends), usable)
    made = (
        Candidate(Recipe("", pythons, day + timedelta(days=1), title=f"{day:%Y-%m-%d}"), day) for day in ends
    )
    if ends[0] == ends[1]:
        raise Problem("both ends are the same day", "good")
    return Listing(tuple(made), noun=Noun.ENVIRONMENT)


def _indexes(indexes: Indexes, read: Sequence[Freeze]) -> Indexes:
    """With those that the files name, and those of variants such as torch 2.1.0+cu118 if they answer."""
    urls = [pip_config.as_url(url) for freeze in read for url in freeze.index_urls]
    for name, variant in {
        (pin.name, pin.version.partition("+")[2])
        for freeze in read
        for pin in freeze.pins
        if "+" in pin.version
    }:
        if variant in (project := projects.known(name)).variants and not indexes.no_index:
            with suppress(Unavailable):
                simple_api.list_releases(
                    name, Indexes(url := pip_config.as_url(project.index_of(variant))), pip_config.load()
                )
                urls.append(url)
    return replace(indexes, extra_index_urls=tuple(dict.fromkeys([*indexes.extra_index_urls, *urls])))


def _release(pin: Pin, known: dict[str, list[Release]]) -> Release | None:
    """The pinned one, or else the same without its local version."""
    with suppress(InvalidVersion):
        by_version = {release.version: release for release in known.get(pin.name, [])}
        return by_version.get(Version(pin.version)) or by_version.get(Version(Version(pin.version).public))
    return None


def _recipe(
    freeze: Freeze, side: str, known: dict[str, list[Release]], pythons: Sequence[Python]
) -> tuple[Recipe, list[str]]:
    setting = {"python_version": pythons[0].series, "python_full_version": pythons[0].version, "extra": ""}
    held, free, stand_ins, absent = {}, [], [], list(freeze.unreadable)
    for pin in (pin for pin in freeze.pins if pin.marker is None or pin.marker.evaluate(setting)):
        release = _release(pin, known)
        if pin.url:
            held[pin.name] = Package(pin.name, pin.version, pin.url)
        elif release and any(
            not file.tags or not file.tags.isdisjoint(one.tags) for file in release.files for one in pythons
        ):
            held[pin.name] = Package(pin.name, str(release.version))
            stand_ins += [f"{pin.name} {release.version} for {pin.version}"] * (
                release.version != Version(pin.version)
            )
        elif known[pin.name] and not release:
            free.append(pin.name)
            stand_ins.append(f"another {pin.name} for {pin.version or 'one of no known version'}")
        else:
            absent.append(f"{pin.name} {pin.version}".strip())
    notes = [
        *[f"Left out, as they cannot be installed here: {wording.join(absent, len(absent))}."] * bool(absent),
        *[f"These stood in: {wording.join(stand_ins, len(stand_ins))}."] * bool(stand_ins),
    ]
    series = tuple(python.series for python in pythons)
    return Recipe(
        "", series, undeclared=tuple(free), title=side, held=tuple(held[name] for name in sorted(held))
    ), notes
