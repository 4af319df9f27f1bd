"""Adds the user's own project to a request, with all that it needs."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from packaging.utils import canonicalize_name

from app.inputs.interpreters import Say
from app.inputs.project import detection
from app.inputs.project.project_needs import ProjectNeeds, needs_of
from app.inputs.requirements import Collector
from bisect_core.candidates import recipes
from bisect_core.model.request import HuntKind, Request
from bisect_core.telling import own_project_words
from envs.indexes import pip_config
from envs.install import pythons
from envs.install.installer import Installer
from envs.install.pip_compile import name_in
from envs.own_project import own_requirements
from envs.own_project.project_wheels import wheel_of
from envs.own_project.source_tree import DESCRIBING_FILES, SourceTree
from envs.system.processes import Processes
from envs.system.stopping import Stop


def with_project(
    request: Request, requirement_files: Sequence[Path], say: Say, stop: Stop
) -> tuple[Request, list[Path], list[str]]:
    """Return the request with its project, the files of requirements that remain, and notes on it.

    A pyproject.toml among those files is read here too, since it may take a build to learn what it needs.
    """
    request = own_requirements.as_given(request)
    read = partial(
        needs_of, for_tests=detection.runs_tests(request.workload), build=partial(_build, request, say, stop)
    )
    plain_files = [path for path in requirement_files if not _describes_a_project(path)]
    notes = []
    own = None
    if chosen := _chosen(request):
        own = read(*chosen)
        if _is_searched(request, own):
            own = None

    for path in filter(_describes_a_project, requirement_files):
        if own is None or path.resolve().parent not in own.folders.values():
            needs = read(_tree_of(path), ())
            request = _with_needs_alone(request, needs, path)
            notes += needs.notes
    if own:
        request, said = _with_own(request, own)
        notes += said
    return request, plain_files, notes


def _chosen(request: Request) -> tuple[SourceTree, list[str]] | None:
    """Return the project that was asked for with its extras, or else the one that the work imports."""
    setup = request.setup
    if setup.project and setup.no_project:
        raise own_project_words.wanted_and_unwanted()
    if setup.project:
        return _named(setup.project, Path(request.workload.folder))
    if setup.no_project:
        return None
    folder = detection.project_around(request.workload)
    if folder is None or _holds_the_commits(request, folder):
        return None
    tree = SourceTree(folder)
    return (tree, []) if detection.is_imported(tree, request) else None


def _named(text: str, start: Path) -> tuple[SourceTree, list[str]]:
    location = text
    extras = ""
    if text.endswith("]") and not (start / text).exists():
        location, _, extras = text.removesuffix("]").rpartition("[")
    folder = (start / Path(location).expanduser()).resolve()
    if folder.name in DESCRIBING_FILES and folder.is_file():
        folder = folder.parent
    if not folder.is_dir():
        raise own_project_words.no_folder(location)
    if not any((folder / name).is_file() for name in (*DESCRIBING_FILES, "requirements.txt")):
        raise own_project_words.not_a_project(str(folder))
    return SourceTree(folder), extras.replace(",", " ").split()


def _holds_the_commits(request: Request, folder: Path) -> bool:
    """Return whether `--repo` is the checkout that the folder is in, so that the user is its maintainer."""
    repo = request.commits.repo
    return repo is not None and (Path(request.workload.folder) / Path(repo).expanduser()).resolve() == folder


def _is_searched(request: Request, needs: ProjectNeeds) -> bool:
    name = next(iter(needs.folders))
    has_commits = request.kind in (HuntKind.COMMITS, HuntKind.BENCHMARK)
    searched = canonicalize_name(request.project) if has_commits else request.name
    if not name or name != searched:
        return False
    if request.setup.project:
        raise own_project_words.is_what_is_searched(name)
    return True


def _describes_a_project(path: Path) -> bool:
    is_lock = path.name.startswith("pylock.")
    return path.name in DESCRIBING_FILES or (path.suffix.lower() == ".toml" and not is_lock)


def _tree_of(path: Path) -> SourceTree:
    if not path.is_file():
        raise own_project_words.no_file(str(path))
    if path.suffix.lower() == ".toml":
        return SourceTree(path.resolve().parent, path.name)
    return SourceTree(path.resolve().parent)


def _collected(
    request: Request, needs: ProjectNeeds, files: Iterable[Path], lines: Iterable[str]
) -> Collector:
    extra_urls = dict.fromkeys([*request.indexes.extra_index_urls, *needs.index_urls])
    collector = Collector(replace(request.indexes, extra_index_urls=tuple(extra_urls)))
    collector.requirements += lines
    for path in files:
        collector.add_file(path)
    return collector


def _with_needs_alone(request: Request, needs: ProjectNeeds, path: Path) -> Request:
    """Take what a project needs as if it were in a requirements file."""
    (name, _), *others = needs.folders.items()
    lines = [*needs.requirements, *needs.for_tests, *(f"{name} @ {at.as_uri()}" for name, at in others)]
    if not (name or lines or needs.notes):
        raise own_project_words.declares_nothing(str(path))
    collector = _collected(request, needs, (), [*request.setup.requirements, *lines])
    setup = replace(request.setup, requirements=tuple(collector.requirements))
    return replace(request, setup=setup, indexes=collector.indexes)


def _with_own(request: Request, needs: ProjectNeeds) -> tuple[Request, list[str]]:
    projects = {name: str(folder) for name, folder in needs.folders.items()}
    main = _collected(request, needs, needs.files, needs.requirements)
    every = _collected(request, needs, [*needs.files, *needs.files_for_tests], needs.requirements)
    every.requirements += needs.for_tests

    # What the user gives beside the project overrules it.
    overruled = {name_in(line) for line in request.setup.requirements} - {""}
    lines = [line for line in dict.fromkeys(every.requirements) if name_in(line) not in overruled]
    lines = [line for line in lines if not own_requirements.is_one_of(line, projects)]
    constraints = [line for line in every.constraints if line not in request.setup.constraints]
    setup = replace(
        request.setup,
        requirements=(*request.setup.requirements, *lines),
        constraints=(*request.setup.constraints, *constraints),
        of_project=(*lines, *constraints),
        project_python=needs.python,
    )
    workload = replace(request.workload, projects=projects)

    names = list(dict.fromkeys(filter(None, map(name_in, [*main.requirements, *every.requirements]))))
    notes = [own_project_words.installed(list(projects), names, needs.extras), *needs.notes]
    return replace(request, setup=setup, workload=workload, indexes=every.indexes), notes


def _build(request: Request, say: Say, stop: Stop, tree: SourceTree, requires_python: str) -> Path:
    say(own_project_words.reading_by_a_build(tree.declared_name or tree.folder.name))
    # With other machines, --python names an interpreter of theirs.
    chosen = None if request.machines.are_remote else request.setup.python
    available = list(pythons.available(chosen).values())
    admitted = [python for python in available if recipes.admits(requires_python, python.version)]
    config = pip_config.load()
    with closing(Processes()) as processes:
        installer = Installer(
            config.complete(request.indexes),
            config,
            processes,
            stop,
            own_variables=request.workload.variables,
        )
        return wheel_of(tree, (admitted or available)[0], installer)
