"""What becomes of a freeze's packages on this machine: which are held, replaced or left out."""

import platform
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from packaging.version import InvalidVersion, Version

from app.inputs import freezes
from app.inputs.freezes.pins import ANY_VERSION, Freeze, Origin, Pin, Scope, series_in
from bisect_core.candidates import recipes
from bisect_core.candidates.recipes import Python
from bisect_core.candidates.releases import Release
from bisect_core.model.environments import Package
from bisect_core.model.request import Request
from bisect_core.telling.problems import freeze_problems

ReleasesByName = Mapping[str, Sequence[Release]]

_ORIGINS_TO_TRUST = (Origin.INDEX, Origin.CONDA)
_ORIGINS_OFF_THE_INDEX = (Origin.OUT_OF_REACH, Origin.CONDA_NATIVE)


@dataclass
class Contents:
    held: dict[str, Package] = field(default_factory=dict)
    unpinned: list[str] = field(default_factory=list)  # requirements, for which the installer chooses
    left_out: list[Package] = field(default_factory=list)
    of_conda: list[Package] = field(default_factory=list)  # left out too, as no index has them
    # Each is a pinned package and the version in its place, which is None if the installer chooses it.
    substitutes: list[tuple[Package, str | None]] = field(default_factory=list)


def chosen_pins(freeze: Freeze, python: str, wanted: Collection[str]) -> list[Pin]:
    """Return what is installed by default, with the smallest extra or group for each other wanted package."""
    scope = Scope(python)
    pins = freeze.select(scope)
    optional = {pin.name for pin in freeze.pins if pin.name in wanted}
    for name in sorted(optional):
        if any(pin.name == name for pin in pins):
            continue
        wider = [Scope(python, scope.groups | {group}) for group in freeze.groups]
        choices = [(one, freeze.select(one)) for one in wider]
        with_it = [choice for choice in choices if any(pin.name == name for pin in choice[1])]
        if with_it:
            scope, pins = min(with_it, key=lambda choice: len(choice[1]))

    # Conda's native library may share its name with a Python package that is there too.
    first_of_each: dict[tuple[str, bool], Pin] = {}
    for pin in pins:
        first_of_each.setdefault((pin.name, pin.origin is Origin.CONDA_NATIVE), pin)
    return list(first_of_each.values())


def version_in(end: str, request: Request, side: str) -> str:
    """Return the version of the request's package in a file or an environment."""
    freeze = freezes.read(end, request.workload.folder, side)
    series = series_in(request.setup.python or "") or freeze.python or freeze.projects_python
    python = f"{series}.99" if series else platform.python_version()
    # A lock for other interpreters than this one still has the package.
    for pin in [*chosen_pins(freeze, python, [request.name]), *freeze.pins]:
        if pin.name == request.name and pin.version and pin.origin is not Origin.CONDA_NATIVE:
            return pin.version
    raise freeze_problems.freeze_lacks_package(end, request.name, side)


def may_be_on_an_index(pin: Pin, wanted: Collection[str]) -> bool:
    """Return whether an index may be asked for it. Conda's own names are not even looked up."""
    if pin.url or pin.origin in _ORIGINS_OFF_THE_INDEX:
        return False
    return pin.origin is not Origin.CONDA_UNLIKELY or pin.name in wanted


def release_of(pin: Pin, known: ReleasesByName) -> Release | None:
    """Return the pinned release, or else the same one without its local version."""
    if pin.url or pin.origin in _ORIGINS_OFF_THE_INDEX:
        return None
    try:
        version = Version(pin.version)
    except InvalidVersion:
        return None
    by_version = {release.version: release for release in known.get(pin.name, [])}
    found = by_version.get(version) or by_version.get(Version(version.public))
    if found or pin.origin is not Origin.CONDA:
        return found
    # The index may add a number of its own, as with opencv-python 4.8.1.78.
    longer = [other for other in by_version if str(other).startswith(f"{pin.version}.")]
    return by_version[max(longer)] if longer else None


def contents_of(
    pins: Sequence[Pin], pythons: Sequence[Python], known: ReleasesByName, vouched: Collection[str]
) -> Contents:
    contents = Contents()
    for pin in pins:
        pinned = Package(pin.name, pin.version, pin.url)
        may_build = not pin.is_condas or pin.name in vouched
        release = release_of(pin, known)
        if pin.url:
            contents.held[pin.name] = pinned
        elif release and _is_installable(release, pythons, may_build=may_build):
            contents.held[pin.name] = Package(pin.name, str(release.version))
            if release.version != Version(pin.version):
                contents.substitutes.append((pinned, str(release.version)))
        elif release is None and _may_be_resolved(pin, known, vouched):
            contents.unpinned.append(_requirement_of_pin(pin))
            if not pin.specifier:
                contents.substitutes.append((pinned, None))
        elif pin.is_condas:
            contents.of_conda.append(pinned)
        else:
            contents.left_out.append(pinned)
    return contents


def _may_be_resolved(pin: Pin, known: ReleasesByName, vouched: Collection[str]) -> bool:
    """Return whether the index's project is surely the same one, though no version says so."""
    releases = known.get(pin.name)
    if not releases or not may_be_on_an_index(pin, vouched):
        return False
    if pin.origin in _ORIGINS_TO_TRUST or pin.name in vouched:
        return True
    is_one_series = pin.specifier.startswith("==")
    return is_one_series and any(recipes.admits(pin.specifier, str(one.version)) for one in releases)


def _requirement_of_pin(pin: Pin) -> str:
    extras = f"[{','.join(pin.extras)}]" if pin.extras else ""
    return pin.name + extras + pin.specifier.removesuffix(ANY_VERSION)


def _is_installable(release: Release, pythons: Sequence[Python], *, may_build: bool) -> bool:
    for file in release.files:
        if may_build and not file.tags:
            return True
        if any(not file.tags.isdisjoint(python.tags) for python in pythons):
            return True
    return False
