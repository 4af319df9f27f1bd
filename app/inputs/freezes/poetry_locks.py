"""Reads poetry.lock. From format 2.1 each package has its markers; before, only its dependants have them."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import msgspec
from packaging.utils import canonicalize_name
from packaging.version import Version

from app.inputs.freezes.end_files import EndFile
from app.inputs.freezes.pins import Freeze, Pin, Scope, checkout_url, pin_at, with_subfolder
from app.inputs.project.poetry_tables import standard_specifier
from bisect_core.candidates.recipes import admits


class _Source(msgspec.Struct):
    type: str = ""
    url: str = ""
    reference: str = ""
    resolved_reference: str = ""
    subdirectory: str = ""


class _Dependency(msgspec.Struct):
    version: str = "*"
    markers: str = ""


class _Entry(msgspec.Struct, rename="kebab"):
    name: str
    version: str
    optional: bool = False
    python_versions: str = "*"
    groups: list[str] = []
    markers: str | dict[str, str] = ""  # by group, where they differ
    marker: str = ""  # of Poetry 1.0
    source: _Source = msgspec.field(default_factory=_Source)
    dependencies: dict[str, str | _Dependency | list[_Dependency]] = {}


class _PoetryMetadata(msgspec.Struct, rename="kebab"):
    python_versions: str = "*"


class _PoetryLock(msgspec.Struct):
    package: list[_Entry] = []
    extras: dict[str, list[str]] = {}
    metadata: _PoetryMetadata = msgspec.field(default_factory=_PoetryMetadata)


@dataclass
class _OldPoetryGraph(Freeze):
    entries: Mapping[str, list[tuple[_Entry, Pin]]] = field(default_factory=dict)  # by name, newest first
    roots: list[str] = field(default_factory=list)
    extras: Mapping[str, list[str]] = field(default_factory=dict)

    def select(self, scope: Scope) -> list[Pin]:
        on_request = [name for group in sorted(scope.groups) for name in self.extras.get(group, [])]
        # Each is a name, the versions that are allowed, and whether an extra asks for it.
        waiting = [(name, "*", False) for name in self.roots] + [(name, "*", True) for name in on_request]
        chosen: dict[str, Pin] = {}
        for name, versions, is_for_extra in waiting:  # it grows meanwhile
            found = self._fitting(name, versions, scope)
            if name in chosen or found is None:
                continue
            entry, pin = found
            if entry.optional and not is_for_extra:
                continue
            chosen[name] = pin
            for other, dependency in _dependencies(entry):
                # The extra of a dependency is in the lock only if something asks for it.
                if scope.admits(re.sub(r'extra == "[^"]*"', 'os_name != ""', dependency.markers)):
                    waiting.append((other, dependency.version, is_for_extra))
        return list(chosen.values())

    def _fitting(self, name: str, versions: str, scope: Scope) -> tuple[_Entry, Pin] | None:
        entries = self.entries.get(name, [])
        for entry, pin in entries:
            fits = _allows(versions, entry.version) and _allows(entry.python_versions, scope.python)
            if scope.admits(pin.marker) and (fits or len(entries) == 1):
                return entry, pin
        return None


def read_poetry_lock(table: object, file: EndFile) -> Freeze:
    lock = msgspec.convert(table, _PoetryLock)
    pins = [_pin_of_entry(entry, file) for entry in lock.package]
    has_markers = any(entry.groups for entry in lock.package)
    freeze = Freeze() if has_markers else _old_graph(lock, pins, file)
    freeze.pins = pins
    freeze.groups = list(map(canonicalize_name, lock.extras))
    freeze.index_urls = [entry.source.url for entry in lock.package if entry.source.type == "legacy"]
    freeze.requires_python = standard_specifier(lock.metadata.python_versions)
    return freeze


def _old_graph(lock: _PoetryLock, pins: list[Pin], file: EndFile) -> _OldPoetryGraph:
    entries: dict[str, list[tuple[_Entry, Pin]]] = defaultdict(list)
    for entry, pin in zip(lock.package, pins, strict=True):
        entries[pin.name].append((entry, pin))
    for alike in entries.values():
        if len(alike) > 1:
            alike.sort(key=lambda pair: Version(pair[0].version), reverse=True)

    # The lock does not say what the project itself asks for: that is what nothing else needs, or it names.
    needs = {name: dict(_dependencies(alike[0][0])) for name, alike in entries.items()}
    # Two that need each other may have no other dependant.
    needed = {other for name in needs for other in needs[name] if name not in needs.get(other, {})}
    project = file.beside("pyproject.toml")
    if project.exists():
        needed -= set(map(canonicalize_name, re.findall(r"[\w.-]+", project.text())))

    extras: dict[str, list[str]] = {}
    for extra, lines in lock.extras.items():
        extras[canonicalize_name(extra)] = [canonicalize_name(line.split()[0]) for line in lines if line]
    roots = [name for name in entries if name not in needed]
    return _OldPoetryGraph(entries=entries, roots=roots, extras=extras)


def _dependencies(entry: _Entry) -> list[tuple[str, _Dependency]]:
    found: list[tuple[str, _Dependency]] = []
    for name, wanted in entry.dependencies.items():
        if isinstance(wanted, str):
            wanted = _Dependency(wanted)
        if isinstance(wanted, _Dependency):
            wanted = [wanted]
        found += [(canonicalize_name(name), one) for one in wanted]
    return found


def _pin_of_entry(entry: _Entry, file: EndFile) -> Pin:
    source = entry.source
    marker = _marker_of_entry(entry)
    if source.type == "git":
        commit = source.resolved_reference or source.reference
        url = checkout_url("git", source.url, commit, source.subdirectory)
    elif source.type in ("directory", "file", "url"):
        url = with_subfolder(file.url_of(source.url), source.subdirectory)
    else:
        return Pin(canonicalize_name(entry.name), entry.version, marker=marker)
    return pin_at(url, entry.name, entry.version, marker)


def _marker_of_entry(entry: _Entry) -> str:
    if isinstance(entry.markers, str):
        return entry.markers or entry.marker
    if not entry.markers.keys() >= set(entry.groups):
        return ""  # one of its groups needs it everywhere
    return " or ".join(f"({marker})" for marker in entry.markers.values())


def _allows(constraint: str, version: str) -> bool:
    return any(admits(standard_specifier(choice), version) for choice in re.split(r"\|+", constraint))
