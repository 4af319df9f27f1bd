"""Two whole environments as the ends: freeze files, folders, or the same requirements on two days."""

import logging
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

from packaging.version import InvalidVersion, Version

from app.inputs import freezes
from app.inputs.freezes import Freeze, Pin
from app.inputs.interpreters import Interpreters
from bisect_core.candidates import recipes
from bisect_core.candidates.recipes import Python
from bisect_core.candidates.releases import Release, is_day
from bisect_core.model.environments import Candidate, Listing, Noun, Package, Recipe
from bisect_core.model.errors import Unavailable
from bisect_core.model.request import Indexes, Request
from bisect_core.telling.notes import input_notes
from bisect_core.telling.problems import input_problems
from envs import projects
from envs.indexes import pip_config, simple_api

logger = logging.getLogger(__name__)

_ReleasesByName = Mapping[str, Sequence[Release]]

_PARALLEL_LISTINGS = 8
_DAY_FORMAT = "%Y-%m-%d"


def are_ends(good: str | None, bad: str | None, folder: str, has_requirements: bool) -> bool:
    """Return whether the ends are whole environments, so that no package need be named."""
    if good and is_day(good):
        return has_requirements
    return any(freezes.is_one(end, folder) for end in (good, bad) if end)


def listing(request: Request, interpreters: Interpreters) -> tuple[Request, Listing]:
    """Return the request with the indexes that the ends need, and the two ends as candidates."""
    good = request.target.good
    bad = request.target.bad
    if good and is_day(good):
        today = datetime.now(UTC).strftime(_DAY_FORMAT)
        return request, _on_two_days(request, good, bad or today, interpreters.usable())
    if not (good and bad):
        raise input_problems.an_end_is_missing()

    by_side = {
        "good": freezes.read(good, request.workload.folder, "good"),
        "bad": freezes.read(bad, request.workload.folder, "bad"),
    }
    request = replace(request, indexes=_with_their_indexes(request.indexes, list(by_side.values())))
    return request, _from_freezes(by_side, request.indexes, interpreters)


def _on_two_days(request: Request, good: str, bad: str, usable: Sequence[Python]) -> Listing:
    if not (request.setup.requirements or request.setup.imported):
        raise input_problems.days_need_requirements()
    days = [_parse_day(good, "good"), _parse_day(bad, "bad")]
    if days[0] == days[1]:
        raise input_problems.ends_are_one_day()

    pythons = recipes.pythons_for_dates(min(days), max(days), usable)
    candidates = []
    for day in days:
        end_of_day = day + timedelta(days=1)
        recipe = Recipe(version="", pythons=pythons, cutoff=end_of_day, title=day.strftime(_DAY_FORMAT))
        candidates.append(Candidate(recipe, day))
    return Listing(tuple(candidates), noun=Noun.ENVIRONMENT)


def _parse_day(text: str, side: str) -> datetime:
    try:
        return datetime.strptime(text, _DAY_FORMAT).replace(tzinfo=UTC)
    except ValueError:
        raise input_problems.not_a_day(text, side) from None


def _with_their_indexes(indexes: Indexes, ends: Sequence[Freeze]) -> Indexes:
    """Add the indexes that the files name, and those of variants such as torch 2.1.0+cu118."""
    urls = list(indexes.extra_index_urls)
    for freeze in ends:
        urls += map(pip_config.as_url, freeze.index_urls)
    if not indexes.no_index:
        versions = dict.fromkeys((pin.name, pin.version) for freeze in ends for pin in freeze.pins)
        for name, version in versions:
            if url := _index_of_variant(name, version):
                urls.append(url)
    return replace(indexes, extra_index_urls=tuple(dict.fromkeys(urls)))


def _index_of_variant(name: str, version: str) -> str | None:
    """Return the project's own index for this version, if it is a known variant and that index answers."""
    variant = version.partition("+")[2]
    if not variant:
        return None
    project = projects.known(name)
    if variant not in project.variants:
        return None
    url = pip_config.as_url(project.index_of(variant))
    try:
        simple_api.list_releases(name, Indexes(url), pip_config.load())
    except Unavailable as problem:
        logger.info("Doing without the index of %s %s: %s", name, version, problem)
        return None
    return url


def _from_freezes(by_side: Mapping[str, Freeze], indexes: Indexes, interpreters: Interpreters) -> Listing:
    pins = [*by_side["good"].pins, *by_side["bad"].pins]
    known = _list_releases(pins, indexes)
    usable = _best_first(interpreters.usable(), pins, known)

    candidates = []
    notes = []
    for side, freeze in by_side.items():
        # The environment's own interpreter comes first, if it is installed.
        pythons = sorted(usable, key=lambda python: python.series != freeze.python)
        if freeze.python and freeze.python != pythons[0].series:
            notes.append(input_notes.ran_on_another_python(side, freeze.python, pythons[0].series))
        contents = _contents(freeze, known, pythons)
        candidates.append(Candidate(contents.recipe(side, pythons)))
        notes += contents.notes()
    return Listing(tuple(candidates), notes=tuple(dict.fromkeys(notes)), noun=Noun.ENVIRONMENT)


def _list_releases(pins: Sequence[Pin], indexes: Indexes) -> _ReleasesByName:
    names = sorted({pin.name for pin in pins if not pin.url})
    config = pip_config.load()
    with ThreadPoolExecutor(_PARALLEL_LISTINGS) as pool:
        releases = pool.map(lambda name: simple_api.list_releases(name, indexes, config), names)
        return dict(zip(names, releases, strict=True))


def _best_first(pythons: Sequence[Python], pins: Sequence[Pin], known: _ReleasesByName) -> list[Python]:
    """Return the interpreters in order of how many of the pinned releases they suit."""
    matches = [_release_of(pin, known) for pin in pins]
    releases = [release for release in matches if release]
    return sorted(pythons, key=lambda python: recipes.suitability(python, releases), reverse=True)


def _release_of(pin: Pin, known: _ReleasesByName) -> Release | None:
    """Return the pinned release, or else the same one without its local version."""
    try:
        version = Version(pin.version)
    except InvalidVersion:
        return None
    by_version = {release.version: release for release in known.get(pin.name, [])}
    return by_version.get(version) or by_version.get(Version(version.public))


@dataclass
class _Contents:
    """What becomes of a freeze's packages on this machine."""

    unreadable: Sequence[str]
    held: dict[str, Package] = field(default_factory=dict)
    unpinned: list[str] = field(default_factory=list)
    left_out: list[Package] = field(default_factory=list)
    # Each is a pinned package and the version in its place, which is None if the installer chooses it.
    substitutes: list[tuple[Package, str | None]] = field(default_factory=list)

    def recipe(self, title: str, pythons: Sequence[Python]) -> Recipe:
        return Recipe(
            version="",
            pythons=tuple(python.series for python in pythons),
            undeclared=tuple(self.unpinned),
            title=title,
            held=tuple(self.held[name] for name in sorted(self.held)),
        )

    def notes(self) -> list[str]:
        notes = []
        if self.unreadable or self.left_out:
            notes.append(input_notes.packages_left_out(self.unreadable, self.left_out))
        if self.substitutes:
            notes.append(input_notes.stand_ins(self.substitutes))
        return notes


def _contents(freeze: Freeze, known: _ReleasesByName, pythons: Sequence[Python]) -> _Contents:
    contents = _Contents(freeze.unreadable)
    for pin in freeze.pins:
        if not _applies(pin, pythons[0]):
            continue
        pinned = Package(pin.name, pin.version, pin.url)
        release = _release_of(pin, known)
        if pin.url:
            contents.held[pin.name] = pinned
        elif release and _is_installable(release, pythons):
            contents.held[pin.name] = Package(pin.name, str(release.version))
            if release.version != Version(pin.version):
                contents.substitutes.append((pinned, str(release.version)))
        elif release is None and known[pin.name]:
            contents.unpinned.append(pin.name)
            contents.substitutes.append((pinned, None))
        else:
            contents.left_out.append(pinned)
    return contents


def _applies(pin: Pin, python: Python) -> bool:
    if pin.marker is None:
        return True
    environment = {"python_version": python.series, "python_full_version": python.version, "extra": ""}
    return pin.marker.evaluate(environment)


def _is_installable(release: Release, pythons: Sequence[Python]) -> bool:
    for file in release.files:
        is_source = not file.tags
        if is_source or any(not file.tags.isdisjoint(python.tags) for python in pythons):
            return True
    return False
