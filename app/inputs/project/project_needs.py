"""All that must be installed for a project: its dependencies, some extras, and the projects beside it."""

import logging
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from app.inputs.project import declarations
from app.inputs.project.declarations import Declaration
from app.inputs.project.package_sources import PackageSources
from bisect_core.telling import own_project_words
from envs.git.commit_build import Unbuildable
from envs.indexes.pip_config import local_path
from envs.own_project.source_tree import SourceTree

logger = logging.getLogger(__name__)

Build = Callable[[SourceTree, str], Path]  # makes a project's wheel, given its requires-python

# The first of these that the project has is taken. Those for development often bring much besides.
_EXTRAS_FOR_TESTS = (("test", "tests", "testing"), ("dev", "develop", "development"))
_FILES_FOR_TESTS = (
    "requirements-test.txt",
    "test-requirements.txt",
    "requirements/test.txt",
    "tests/requirements.txt",
    "requirements-dev.txt",
    "requirements_dev.txt",
    "dev-requirements.txt",
    "requirements/dev.txt",
)


@dataclass
class ProjectNeeds:
    folders: dict[str, Path] = field(default_factory=dict)  # by name, with the project itself first
    requirements: list[str] = field(default_factory=list)
    for_tests: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)  # of requirements, for a project that declares none
    files_for_tests: list[Path] = field(default_factory=list)
    index_urls: list[str] = field(default_factory=list)
    python: str = ""
    extras: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def needs_of(
    tree: SourceTree, extras: Collection[str], *, for_tests: bool, build: Build | None
) -> ProjectNeeds:
    """Without `build`, dependencies that are computed stay unknown."""
    try:
        return _Reader(build).read(tree, extras, for_tests)
    except (AttributeError, TypeError, ValueError) as error:
        # A tool's table has a value of another kind than the tool itself would take.
        raise own_project_words.unreadable(str(tree.folder / tree.pyproject_name), str(error)) from None


class _Reader:
    def __init__(self, build: Build | None) -> None:
        self._build = build
        self._needs = ProjectNeeds()
        self._declarations: dict[Path, Declaration] = {}
        self._taken: set[tuple[Path, str]] = set()

    def read(self, tree: SourceTree, extras: Collection[str], for_tests: bool) -> ProjectNeeds:
        needs = self._needs
        declaration = self._declaration(tree)
        logger.info("Reading the project at %s, whose modules are in %s", tree.folder, tree.roots)
        needs.python = declaration.python
        needs.extras = [canonicalize_name(extra) for extra in extras]
        for extra in needs.extras:
            if extra not in declaration.extras and not declaration.needs_a_build:
                raise own_project_words.no_such_extra(declaration.name, extra, list(declaration.extras))
        self._take(tree, ["", *needs.extras], needs.requirements)
        if not declaration.dependencies:
            needs.files = _first_existing(tree.folder, ["requirements.txt"])

        if for_tests:
            offered = ([name for name in names if name in declaration.extras] for names in _EXTRAS_FOR_TESTS)
            chosen = next(filter(None, offered), [])
            needs.extras += [extra for extra in chosen if extra not in needs.extras]
            self._take(tree, chosen, needs.for_tests)
            if not chosen:
                needs.files_for_tests = _first_existing(tree.folder, _FILES_FOR_TESTS)
        return needs

    def _declaration(self, tree: SourceTree) -> Declaration:
        if tree.folder not in self._declarations:
            declaration = declarations.declared_in(tree)
            if declaration.needs_a_build and self._build:
                try:
                    declaration = declarations.completed_by(
                        self._build(tree, declaration.python), declaration
                    )
                except Unbuildable as unbuildable:
                    name = declaration.name or tree.folder.name
                    self._needs.notes.append(own_project_words.needs_unknown(name, unbuildable.reason))
            self._declarations[tree.folder] = declaration
            self._needs.folders.setdefault(declaration.name, tree.folder)
        return self._declarations[tree.folder]

    def _take(self, tree: SourceTree, extras: Iterable[str], into: list[str]) -> None:
        """Add what these extras of a project need. The empty one stands for its plain dependencies."""
        declaration = self._declaration(tree)
        lines = []
        for extra in map(canonicalize_name, extras):
            if (tree.folder, extra) not in self._taken:
                self._taken.add((tree.folder, extra))
                lines += declaration.extras.get(extra, []) if extra else declaration.dependencies

        sources = PackageSources(tree)
        names = set()
        for line in lines:
            requirement = _requirement(line, tree.folder)
            name = canonicalize_name(requirement.name)
            names.add(str(name))
            url = requirement.url or sources.url_of(name)
            path = local_path(url) if url else None
            if name == declaration.name:
                self._take(tree, sorted(requirement.extras), into)
            elif path and path.is_dir():
                self._take(SourceTree(path.resolve()), ["", *sorted(requirement.extras)], into)
            elif path and not path.exists():
                raise own_project_words.local_dependency_missing(name, str(tree.folder))
            else:
                into.append(_at(url, requirement) if url else str(requirement))
        self._needs.index_urls += sources.index_urls(names)


def _requirement(line: str, folder: Path) -> Requirement:
    # These are hatch's and PDM's ways to name a path from the project's folder.
    for placeholder in ("{root:uri}", "file:///${PROJECT_ROOT}"):
        line = line.replace(placeholder, folder.as_uri())
    try:
        return Requirement(line)
    except InvalidRequirement:
        raise own_project_words.unfit_dependency(str(folder), line) from None


def _at(url: str, requirement: Requirement) -> str:
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    marker = f" ; {requirement.marker}" if requirement.marker else ""
    return f"{requirement.name}{extras} @ {url}{marker}"


def _first_existing(folder: Path, names: Iterable[str]) -> list[Path]:
    return [folder / name for name in names if (folder / name).is_file()][:1]
