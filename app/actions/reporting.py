"""The report of a saved hunt: gathers what its text needs, and writes the bundle."""

import getpass
import logging
import os
import re
import shutil
import socket
from collections.abc import Iterable
from pathlib import Path

from app.actions import kept_files, templates
from app.hunt import credentials, loop
from app.hunt.saved_hunts import Hunt
from app.inputs import scripts
from app.inputs.variants.catalogue import with_variant
from app.workers.file_transfer import needed_files
from bisect_core.candidates import links
from bisect_core.findings.sequels import CommitRange
from bisect_core.model.environments import is_variant
from bisect_core.model.errors import Problem
from bisect_core.model.request import Indexes, Request
from bisect_core.model.runs import Conditions, Probe
from bisect_core.model.secrets import redact, secrets_in, without_logins
from bisect_core.report import issue
from bisect_core.report.bundling import bundle
from bisect_core.report.case import BUNDLED_HARNESS, COLLECTING_FACTS, LARGEST_BUNDLED_FILE, Case
from bisect_core.report.forms import Form
from bisect_core.report.issue import Issue
from bisect_core.report.privacy import Scrubber
from bisect_core.report.published_script import Surroundings
from bisect_core.telling.problems import report_problems
from bisect_core.viewing.view import View
from envs import projects
from envs.git.repository import Repository, is_url
from envs.indexes import pip_config
from envs.run.pytest_setup import PytestSetup
from envs.system.files import write_atomically
from envs.system.stopping import Stop
from kernels_bench import ASV_READER, FLAME_GRAPH, HARNESS

logger = logging.getLogger(__name__)

# This runs in the bad environment, before the project's own collector if it has one.
_COLLECT = """
import os, platform, re
def told(path, pattern):
    found = os.path.exists(path) and re.search(pattern, open(path).read())
    return found.group(1) if found else ""
print("OS:", told("/etc/os-release", 'PRETTY_NAME="(.*)"') or platform.platform())
print("CPU:", told("/proc/cpuinfo", "model name.*: (.*)") or platform.processor(), "x", os.cpu_count())
print("Python:", platform.python_version(), platform.python_compiler(), *platform.libc_ver())
print()
# Collectors ask pip for the packages, and our environments have none. This folder is a temporary one.
with open("pip.py", "w") as pip:
    pip.write("import glob, os, sysconfig\\n"
        "for path in sorted(glob.glob(os.path.join(sysconfig.get_path('purelib'), '*.dist-info'))):\\n"
        "    print(os.path.basename(path)[:-10].replace('-', '=='))")
"""
_COLLECTING_SECONDS = 120
_LARGEST_COPIED_BYTES = 200_000
_MACHINE_ADDRESS = re.compile(r"(?:\w+://)?(?:(?P<user>.+)@)?(?P<host>[^:/]+)")


def needs_collecting(hunt: Hunt) -> bool:
    """Tell whether the hunt has a bad environment that has not yet been asked about itself."""
    bad = _case(hunt).bad_side
    return bad is not None and not hunt.log.runs(bad.build.recipe, COLLECTING_FACTS)


def collect(hunt: Hunt, stop: Stop) -> None:
    """Ask the bad environment about itself, once. If that fails, the report does without."""
    if not needs_collecting(hunt):
        return
    case = _case(hunt)
    _, bad = case.sides
    collector = _COLLECT + (projects.known(case.culprit).collector or "")
    conditions = Conditions(inspection=collector, slot=bad.seen.slot)
    probe = Probe(COLLECTING_FACTS, bad.build.recipe, _COLLECTING_SECONDS, conditions=conditions)
    logger.info("Asking the environment of %s about itself", bad.label)
    try:
        request = credentials.reveal(hunt.id, hunt.log.request, pip_config.load())
        with loop.running(hunt, request, stop, lambda _: None) as running:
            running.run_once(probe)
    except Problem as problem:
        logger.info("The environment could not be asked: %s", problem)


def write(hunt: Hunt, template: Path | None = None, *, plain: bool = False, shrunk: bool = True) -> Issue:
    """Write the issue in the given template, or else in the project's own form unless `plain` is set."""
    case = _case(hunt, shrunk=shrunk)
    tracker = _tracker(case)
    if template:
        return issue.write(case, tracker, templates.from_file(template))
    if plain:
        return issue.write(case, tracker)
    return issue.write(case, tracker, _projects_form(case, tracker))


def save_bundle(hunt: Hunt, folder: Path, text: str, *, shrunk: bool = True) -> None:
    """Write the bundle into a folder. `text` is the issue, as the user left it."""
    case = _case(hunt, shrunk=shrunk)
    texts = {"issue.md": text, **_own_modules(case), **bundle.files(case)}
    written = _symptom_files(case)
    _refuse_to_overwrite(case.request, folder, [*texts, *written])
    logger.info("Writing the bundle to %s", folder)
    for name, content in texts.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8", newline="\n")
    for name, data in written.items():
        write_atomically(folder / name, data)
    if bundle.REPRODUCER in texts:
        (folder / bundle.REPRODUCER).chmod(0o755)
    if case.uses_harness:
        shutil.copyfile(HARNESS, folder / BUNDLED_HARNESS)
    if case.is_asv_file:
        shutil.copyfile(ASV_READER, folder / ASV_READER.name)
    _save_numbers(case, folder)
    _save_flame_graph(case, folder)


def _case(hunt: Hunt, *, shrunk: bool = True) -> Case:
    view = hunt.view()
    assert view.result
    request = view.request
    return Case(
        view=view,
        result=view.result,
        log=hunt.log,
        scrub=_scrubber(request, hunt.log.slots),
        use_shrunk=shrunk,
        repository=_public_repository(request),
        index_options=_index_options(_indexes_of_the_sides(view)),
        needed_files=_files_beside_script(request),
        surroundings=_surroundings(request),
        is_asv_file=_is_asv_file(request),
        file_difference=next(iter(kept_files.differences(hunt, view, only_the_symptom=True)), None),
    )


def _blames_given_repository(case: Case) -> bool:
    """Tell whether the culprit is the project of `--repo`, and not another package."""
    ranges = [one for one in case.view.conclusion.findings.sequels if isinstance(one, CommitRange)]
    owner = next((one.package for one in ranges if one.package), case.request.project)
    return case.request.commits.repo is not None and case.culprit == owner


def _tracker(case: Case) -> str | None:
    """Return the address of the culprit's issues, from its metadata or else from its repository."""
    name = case.culprit
    page = None
    if _blames_given_repository(case):
        page = links.forge(case.repository)
    if case.bad_side:
        build = case.bad_side.build
        if _blames_given_repository(case):
            name = build.subject
        declared = links.tracker(build, name)
        if declared:
            return declared
        page = page or links.repository(build, name)
    page = page or projects.known(name).repository
    return f"{page}/issues" if page else None


def _projects_form(case: Case, tracker: str | None) -> Form | None:
    request = case.request
    is_slowdown = bool(case.view.metric or request.target.versions)
    form = None
    if request.commits.repo and _blames_given_repository(case):
        form = templates.from_clone(Repository(request.commits.repo), is_slowdown=is_slowdown)
    if form is None and tracker:
        form = templates.from_github(tracker, is_slowdown=is_slowdown)
    return form


def _refuse_to_overwrite(request: Request, folder: Path, names: Iterable[str]) -> None:
    originals = {path.resolve() for path in needed_files(request)}
    script = request.workload.script
    if script and script.path:
        originals.add(Path(script.path).resolve())
    if any((folder / name).resolve() in originals for name in names):
        raise report_problems.bundle_would_overwrite(str(folder))


def _symptom_files(case: Case) -> dict[str, bytes]:
    """Return each side's version of the file that is the symptom. Text is scrubbed."""
    if case.file_difference is None:
        return {}
    files = {}
    for name, data in kept_files.symptom_contents(case.file_difference).items():
        if len(data) > LARGEST_BUNDLED_FILE:
            continue
        try:
            files[name] = case.scrub(data.decode()).encode()
        except UnicodeDecodeError:
            files[name] = data
    return files


def _save_numbers(case: Case, folder: Path) -> None:
    """Add the chart of a hunt that measured something, and the table of a benchmark."""
    is_benchmark = bool(case.result.kernels)
    has_values = any(cell.values for cell in case.view.cells)
    if not is_benchmark and not has_values:
        return
    # This imports matplotlib, which is slow.
    from kernels_bench import exports

    names = ["chart.png", "chart.svg"]
    if is_benchmark:
        names += ["kernels.csv", "kernels.json"]
    for name in names:
        exports.save(case.view, folder / name, scrub=case.scrub)


def _save_flame_graph(case: Case, folder: Path) -> None:
    if case.view.profile and case.view.profile.flames:
        from kernels_bench import exports

        for name in ("flames.png", "flames.svg"):
            exports.save(case.view, folder / name, FLAME_GRAPH, scrub=case.scrub)


def _is_asv_file(request: Request) -> bool:
    workload = request.workload
    return bool(workload.kernel is not None and workload.script and not scripts.kernels(workload.script))


def _pytest_setup(request: Request) -> PytestSetup | None:
    workload = request.workload
    return PytestSetup.of(workload.script, workload.folder) if workload.kernel is None else None


def _surroundings(request: Request) -> Surroundings:
    setup = _pytest_setup(request)
    if setup is None:
        return Surroundings()
    return Surroundings("/".join(setup.test_file.parent.relative_to(setup.root).parts), setup.settings)


def _script_folder(request: Request) -> Path:
    """Return the folder for which the bundle stands."""
    if setup := _pytest_setup(request):
        return setup.root
    script = request.workload.script
    if script and script.path:
        return Path(script.path).parent
    return Path(request.workload.folder)


def _files_beside_script(request: Request) -> list[str]:
    folder = _script_folder(request)
    setup = _pytest_setup(request)
    rewritten = (setup.test_file, setup.configuration) if setup else ()
    beside = [path for path in needed_files(request) if path.is_relative_to(folder) and path not in rewritten]
    return [path.relative_to(folder).as_posix() for path in beside]


def _own_modules(case: Case) -> dict[str, str]:
    """Return the user's modules that the script needs. Data may be private, so the issue only names it."""
    modules = {}
    for name in case.needed_files:
        path = _script_folder(case.request) / name
        if name.endswith(".py") and path.stat().st_size < _LARGEST_COPIED_BYTES:
            modules[name] = case.scrub(path.read_text(encoding="utf-8", errors="replace"))
    return modules


def _scrubber(request: Request, slots: set[str]) -> Scrubber:
    """Return a scrubber that knows this machine and every other that took part."""
    own_host = socket.gethostname()
    hosts = [own_host, own_host.partition(".")[0]]
    users = [_own_user()]
    cluster_workers = [slot for slot in sorted(slots) if "://" in slot]
    for address in (*request.machines.ssh, request.machines.cluster or "", *cluster_workers):
        machine = _MACHINE_ADDRESS.match(address)
        if machine:
            users.append(machine["user"] or "")
            hosts.append(machine["host"])
    return Scrubber(home=str(Path.home()), users=users, hosts=hosts, secrets=secrets_in(os.environ, []))


def _own_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError) as error:
        # In a container, the user's ID often has no name.
        logger.debug("This user has no name: %s", error)
        return ""


def _public_repository(request: Request) -> str:
    """Return the address from which other people can install a commit."""
    location = request.commits.repo
    if location is None:
        return ""
    repository = Repository(location)
    if repository.clone.is_dir() and repository.page:
        return repository.page
    if is_url(location):
        return without_logins(location)
    return Path(location).as_uri()


def _indexes_of_the_sides(view: View) -> Indexes:
    """In a hunt through several variants, the step may lie in one whose index the request lacks."""
    request = view.request
    indexes = request.indexes
    own = dict.fromkeys(side.build.recipe.index for side in view.sides or ())
    for variant in filter(is_variant, own):
        indexes = with_variant(indexes, request.name, variant)
    return indexes


def _index_options(indexes: Indexes) -> list[str]:
    """Return pip's options for the indexes of this hunt, less those that pip's configuration gave.

    Those belong to this machine, and would mean nothing to a maintainer.
    """
    configured = pip_config.load().complete(Indexes())
    configured_urls = (configured.index_url or "", *configured.extra_index_urls, *configured.find_links)
    left_out = {redact(url) for url in configured_urls}
    options = []
    if indexes.no_index and not configured.no_index:
        options.append("--no-index")
    given = [("--index-url", indexes.index_url)]
    given += [("--extra-index-url", url) for url in indexes.extra_index_urls]
    given += [("--find-links", url) for url in indexes.find_links]
    for option, url in given:
        if url and url not in left_out:
            options += [option, str(pip_config.local_path(url) or without_logins(url))]
    return options
