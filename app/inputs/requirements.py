"""Gathers what else a script needs, from --with, requirements files and its own header."""

import logging
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from bisect_core.editing.requirement_lines import (
    ConstraintLine,
    IncludeLine,
    IndexLine,
    IndexOption,
    LocationLine,
    OptionLine,
    PackageLine,
    RequirementLine,
    read_lines,
    read_package,
)
from bisect_core.model.request import Indexes, Request
from bisect_core.telling.problems import input_problems
from envs.system import files

logger = logging.getLogger(__name__)

_OPTIONS_WITHOUT_EFFECT = (
    "--pre",
    "--prefer-binary",
    "--require-hashes",
    "--only-binary",
    "--no-binary",
    "--trusted-host",
)


def gather(request: Request, requirement_files: Iterable[Path], from_header: Iterable[str]) -> Request:
    """Return the request with all of its requirements, constraints and indexes.

    Whatever names the searched package is dropped, since the search sets its version. Its extras are kept.
    """
    collector = Collector(request.indexes)
    folder = Path(request.workload.folder)
    for text in request.setup.requirements:
        collector.add(text, folder, input_problems.WITH_OPTION)
    for text in request.setup.constraints:
        collector.add_constraint(text, folder, input_problems.CONSTRAINT_OPTION)
    for text in from_header:
        collector.add(text, folder, input_problems.SCRIPT_HEADER)
    for path in requirement_files:
        collector.add_file(path)
    if re.search(r"\bpytest\b", request.workload.command or ""):
        collector.requirements.append("pytest")

    requirements = dict.fromkeys(collector.requirements)
    setup = replace(
        request.setup,
        requirements=_without_package(requirements, request.name),
        constraints=_without_package(collector.constraints, request.name),
    )
    target = replace(request.target, package=_package_with_extras(request, requirements))
    return replace(request, target=target, setup=setup, indexes=collector.indexes)


class Collector:
    """Collects requirements in a form that the installer takes from any folder."""

    def __init__(self, indexes: Indexes) -> None:
        self.indexes = indexes
        self.requirements: list[str] = []
        self.constraints: list[str] = []
        self._files_read: set[Path] = set()

    def add(self, text: str, folder: Path, source: str) -> None:
        self.requirements.append(_portable(read_package(text), folder, source))

    def add_constraint(self, text: str, folder: Path, source: str) -> None:
        self.constraints.append(_portable(read_package(text), folder, source))

    def add_file(self, path: Path, *, as_constraints: bool = False) -> None:
        if path.resolve() in self._files_read:
            return
        self._files_read.add(path.resolve())
        logger.debug("Reading requirements from %s", path)

        packages = self.constraints if as_constraints else self.requirements
        text = files.decode(files.read_bytes(path, "requirements"))
        for line in read_lines(text, os.environ):
            match line:
                case IncludeLine():
                    self.add_file(path.parent / line.path)
                case ConstraintLine():
                    self.add_file(path.parent / line.path, as_constraints=True)
                case IndexLine():
                    self.indexes = _with_index(self.indexes, line, path.parent)
                case OptionLine():
                    if line.name not in _OPTIONS_WITHOUT_EFFECT:
                        raise input_problems.unsupported_option(path.name, line.name)
                case _:
                    packages.append(_portable(line, path.parent, path.name))


def _with_index(indexes: Indexes, line: IndexLine, folder: Path) -> Indexes:
    match line.option:
        case IndexOption.INDEX_URL:
            # The command line wins over a file.
            return replace(indexes, index_url=indexes.index_url or line.value)
        case IndexOption.EXTRA_INDEX_URL:
            return replace(indexes, extra_index_urls=(*indexes.extra_index_urls, line.value))
        case IndexOption.FIND_LINKS:
            location = line.value if "://" in line.value else str(folder / line.value)
            return replace(indexes, find_links=(*indexes.find_links, location))
        case IndexOption.NO_INDEX:
            return replace(indexes, no_index=True)


def _portable(line: PackageLine, folder: Path, source: str) -> str:
    """Return the line with any path, which is relative to `folder`, turned into a URL."""
    if isinstance(line, RequirementLine) and not line.options:
        return str(line.requirement)
    if not isinstance(line, LocationLine):
        raise input_problems.not_a_requirement(source, line.text)
    if line.is_url:
        return line.text

    location, bracket, extras = line.text.partition("[")
    path = (folder / Path(location).expanduser()).resolve()
    if not path.exists():
        raise input_problems.no_such_location(source, location)
    return path.as_uri() + bracket + extras


def _package_with_extras(request: Request, requirements: Iterable[str]) -> str:
    if not request.target.package:
        return ""
    extras: set[str] = set()
    for text in [request.target.package, *requirements]:
        if requirement := _requirement_of(text, request.name):
            extras |= requirement.extras
    if not extras:
        return request.name
    return f"{request.name}[{','.join(sorted(extras))}]"


def _without_package(requirements: Iterable[str], name: str) -> tuple[str, ...]:
    return tuple(text for text in requirements if _requirement_of(text, name) is None)


def _requirement_of(text: str, name: str) -> Requirement | None:
    """Return the text as a requirement, if it is one of the package `name`."""
    line = read_package(text)
    if isinstance(line, RequirementLine) and canonicalize_name(line.requirement.name) == name:
        return line.requirement
    return None
