"""The report of a saved hunt: gathers what the text needs, and writes the bundle."""

import getpass
import os
import re
import shutil
import socket
from contextlib import suppress
from pathlib import Path

from app.actions import templates
from app.hunt import credentials, loop
from app.hunt.saved_hunts import Hunt
from app.workers.file_transfer import needed_files
from bisect_core.candidates import links
from bisect_core.model.errors import Problem
from bisect_core.model.request import Indexes, Request
from bisect_core.model.runs import Conditions, Probe
from bisect_core.model.secrets import redact, secrets_in, without_logins
from bisect_core.report import bundle, issue
from bisect_core.report.case import ENVIRONMENT, Case
from bisect_core.report.forms import Form
from bisect_core.report.issue import Issue
from bisect_core.report.privacy import Scrubber
from envs import projects
from envs.git.repository import Repository, is_url
from envs.indexes import pip_config
from envs.system.stopping import Stop
from kernels_bench import HARNESS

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
_LARGEST_COPIED = 200_000  # bytes


def collect(hunt: Hunt, stop: Stop) -> None:
    """Ask the bad environment about itself, once. The report does without if that cannot be."""
    case, result = _case(hunt), hunt.log.result
    if not case.sides or hunt.log.runs(case.sides[1].build.recipe, ENVIRONMENT):
        return
    errand = _COLLECT + (projects.known(case.culprit).collector or "")
    probe = Probe(
        ENVIRONMENT,
        case.sides[1].build.recipe,
        _COLLECTING_SECONDS,
        conditions=Conditions(errand=errand, slot=case.sides[1].seen.slot),
    )
    with suppress(Problem):
        request = credentials.reveal(hunt.id, hunt.log.request, pip_config.load())
        with loop.running(hunt, request, stop, lambda _: None) as running:
            try:
                running.carry_out([probe])
            finally:
                if result and hunt.log.result is None:
                    hunt.record(result)


def write(hunt: Hunt, template: Path | None = None, *, plain: bool = False, shrunk: bool = True) -> Issue:
    case = _case(hunt, shrunk)
    bad, request = case.sides[1].build if case.sides else None, case.request
    is_own = request.commits.repo is not None and case.culprit == request.project
    name = bad.subject if bad and is_own else case.culprit
    page = (
        (is_own and links.forge(case.repository))
        or (bad and links.repository(bad, name))
        or projects.known(name).repository
    )
    tracker = (bad and links.tracker(bad, name)) or (f"{page}/issues" if page else None)
    form: Form | None = templates.from_file(template) if template else None
    is_slowdown = bool(request.criteria.metric or request.target.versions)
    if not (form or plain) and is_own:
        form = templates.from_clone(Repository(request.commits.repo or ""), is_slowdown=is_slowdown)
    if not (form or plain) and tracker:
        form = templates.from_github(tracker, is_slowdown=is_slowdown)
    return issue.write(case, tracker, form)


def save_bundle(hunt: Hunt, folder: Path, text: str, *, shrunk: bool = True) -> None:
    """`text` is the issue, as the user left it."""
    case = _case(hunt, shrunk)
    script = case.request.workload.script
    written = {"issue.md": text, **_companions(case), **bundle.files(case)}
    originals = {
        path.resolve()
        for path in [*needed_files(case.request), *([Path(script.path)] if script and script.path else [])]
    }
    if any((folder / name).resolve() in originals for name in written):
        raise Problem(f"the bundle would overwrite your own files in {folder}; choose another folder")
    for name, content in written.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8", newline="\n")
    if "reproduce.sh" in written:
        (folder / "reproduce.sh").chmod(0o755)
    if case.request.workload.kernel is not None:
        shutil.copyfile(HARNESS, folder / "harness.py")
    if case.result.kernels or any(cell.values for cell in case.view.cells):
        from kernels_bench import exports

        for suffix in ("png", "svg", *(("csv", "json") if case.result.kernels else ())):
            exports.save(
                case.view,
                folder / f"{'chart' if suffix in ('png', 'svg') else 'kernels'}.{suffix}",
                scrub=case.scrub,
            )


def _case(hunt: Hunt, shrunk: bool = True) -> Case:
    view = hunt.view()
    request, judge = view.request, hunt.planner.inquiry.progress.judge
    assert view.result
    own = _beside(request)
    return Case(
        view,
        view.result,
        hunt.log,
        judge.symptom if judge else None,
        _scrubber(request, hunt.log.slots),
        shrunk,
        _public_repository(request),
        _index_options(request.indexes),
        [path.relative_to(own).as_posix() for path in needed_files(request) if path.is_relative_to(own)],
    )


def _beside(request: Request) -> Path:
    return (
        Path(request.workload.script.path).parent
        if request.workload.script and request.workload.script.path
        else Path(request.workload.folder)
    )


def _companions(case: Case) -> dict[str, str]:
    """The user's own modules go along. Their data may be private, so the issue only names it."""
    paths = {name: _beside(case.request) / name for name in case.needed_files if name.endswith(".py")}
    return {
        name: case.scrub(path.read_text(encoding="utf-8", errors="replace"))
        for name, path in paths.items()
        if path.stat().st_size < _LARGEST_COPIED
    }


def _scrubber(request: Request, slots: set[str]) -> Scrubber:
    users, hosts = [], [socket.gethostname(), socket.gethostname().partition(".")[0]]
    with suppress(KeyError, OSError):
        users.append(getpass.getuser())
    for address in (
        *request.machines.ssh,
        request.machines.cluster or "",
        *(slot for slot in sorted(slots) if "://" in slot),
    ):
        if found := re.match(r"(?:\w+://)?(?:(.+)@)?([^:/]+)", address):
            users.append(found[1] or "")
            hosts.append(found[2])
    return Scrubber(str(Path.home()), users, hosts, secrets_in(os.environ, []))


def _public_repository(request: Request) -> str:
    if request.commits.repo is None:
        return ""
    repository = Repository(request.commits.repo)
    page = repository.page if repository.clone.is_dir() else None
    return page or (
        without_logins(request.commits.repo)
        if is_url(request.commits.repo)
        else Path(request.commits.repo).as_uri()
    )


def _index_options(indexes: Indexes) -> list[str]:
    """Those that were given for this hunt. What pip's configuration gave is this machine's own affair."""
    usual = pip_config.load().complete(Indexes())
    known = {redact(url) for url in (usual.index_url or "", *usual.extra_index_urls, *usual.find_links)}
    given = {
        "--index-url": [indexes.index_url or ""],
        "--extra-index-url": indexes.extra_index_urls,
        "--find-links": indexes.find_links,
    }
    options = ["--no-index"] if indexes.no_index and not usual.no_index else []
    for option, urls in given.items():
        for url in urls:
            options += (
                [option, str(pip_config.local_path(url) or without_logins(url))]
                if url and url not in known
                else []
            )
    return options
