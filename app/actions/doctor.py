"""The state of this machine and of others: the checks of `doctor`, and the cache's use of the disk."""

import logging
import shutil
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from app.actions import display
from app.hunt import saved_hunts
from app.workers import pool
from bisect_core.model.cards import Survey
from bisect_core.model.errors import Problem
from bisect_core.model.request import Indexes, Machines, Request
from bisect_core.telling.notes import gpu_notes, machine_notes
from envs import gpus
from envs.cache import eviction
from envs.cache.environment_cache import Cache, size_limit
from envs.cache.eviction import Cached
from envs.indexes import pip_config, simple_api
from envs.indexes.pip_config import PipConfig
from envs.install import pythons
from envs.install.installer import Installer, Refused
from envs.system.home import cache_folder, data_folder
from envs.system.processes import Processes
from envs.system.stopping import Stop

logger = logging.getLogger(__name__)

_LITTLE_SPACE = 2 * 10**9


@dataclass(frozen=True)
class Check:
    """One row of what `doctor` prints."""

    topic: str
    ok: bool
    detail: str


@dataclass(frozen=True)
class Usage:
    """How much of the disk the cache takes, in bytes."""

    folder: str
    size: int
    limit: int
    environments: list[Cached]

    def __str__(self) -> str:
        return machine_notes.cache_use(self.size, self.limit)


def usage() -> Usage:
    size, environments = eviction.survey(Cache())
    return Usage(folder=str(cache_folder()), size=size, limit=size_limit(), environments=environments)


def prune(limit: int) -> list[Cached]:
    """Shrink the cache to `limit` bytes, and return what was evicted."""
    logger.info("Pruning the cache to %d bytes", limit)
    return eviction.prune(Cache(), limit)


def checks(given: Indexes) -> list[Check]:
    """Check this machine, with the `given` indexes besides those that pip is configured with."""
    return [
        *_python_checks(),
        *_gpu_checks("GPU", gpus.survey()),
        *_git_checks(),
        *_install_checks(given),
        _cache_check(),
        *_hunt_checks(),
        _window_check(),
    ]


def machines(ssh: Sequence[str], cluster: str | None) -> list[Check]:
    """Connect to each of the other machines, and install its worker if need be."""
    found = []
    for host in ssh:
        found += _worker_checks(Machines(ssh=(host,)))
    if cluster:
        found += _worker_checks(Machines(cluster=cluster))
    return found


def _worker_checks(one_place: Machines) -> list[Check]:
    found = []
    try:
        with pool.connected(Request(machines=one_place), Stop(), lambda _: None) as workers:
            for worker in workers:
                series = [python.series for python in worker.pythons]
                found.append(Check(worker.name, True, machine_notes.worker_state(worker.platform, series)))
                found += _gpu_checks(worker.name, worker.gpus)
    except Problem as problem:
        found.append(Check("Machine", False, str(problem)))
    return found


def _python_checks() -> list[Check]:
    by_age = sorted(pythons.installed(), key=lambda python: python.minor)
    return [Check("Python", True, machine_notes.interpreter(one.version, one.path)) for one in by_age]


def _gpu_checks(topic: str, survey: Survey) -> list[Check]:
    if not survey.cards:
        return [Check(topic, not survey.is_faulty, survey.absence)]
    found = []
    for card in survey.cards:
        facts = [gpu_notes.title(card), gpu_notes.state(card), card.uuid]
        found.append(Check(topic, True, "; ".join(facts)))
    if survey.withheld:
        found.append(Check(topic, True, gpu_notes.withheld(survey)))
    return found


def _git_checks() -> list[Check]:
    if shutil.which("git"):
        return []
    return [Check("Git", False, machine_notes.no_git())]


def _install_checks(given: Indexes) -> list[Check]:
    try:
        config = pip_config.load()
        indexes = config.complete(given)
        with closing(Processes()) as processes:
            version = Installer(indexes, config, processes).run("--version")
    except (Problem, Refused) as problem:
        return [Check("Installer", False, str(problem))]

    found = [Check("Installer", True, version.strip())]
    for url in pip_config.index_urls(indexes):
        found.append(_index_check(url, Indexes(index_url=url), config))
    for url in indexes.find_links:
        found.append(_index_check(url, Indexes(find_links=(url,)), config))
    return found


def _index_check(url: str, alone: Indexes, config: PipConfig) -> Check:
    """Ask one index for a package that nearly all of them have."""
    path = pip_config.local_path(url)
    if path and not path.exists():
        return Check("Index", False, machine_notes.index_is_missing(str(path)))
    try:
        releases = simple_api.list_releases("pip", alone, config)
    except Problem as problem:
        return Check("Index", False, str(problem))
    is_undated = bool(releases) and not any(release.date for release in releases)
    return Check("Index", True, machine_notes.index_answers(url, is_undated=is_undated))


def _cache_check() -> Check:
    cache_folder().mkdir(parents=True, exist_ok=True)
    free = shutil.disk_usage(cache_folder()).free
    used = usage()
    detail = machine_notes.cache_state(used.size, used.limit, used.folder, free)
    return Check("Cache", free > _LITTLE_SPACE, detail)


def _hunt_checks() -> list[Check]:
    saved = saved_hunts.summaries()
    count = Check("Hunts", True, machine_notes.hunts_saved(len(saved), str(data_folder())))
    damaged = [Check("Hunts", False, summary.damage) for summary in saved if summary.damage]
    return [count, *damaged]


def _window_check() -> Check:
    if obstacle := display.obstacle():
        return Check("Window", False, obstacle)
    return Check("Window", True, machine_notes.window_can_open())
