"""The state of this machine: `doctor`'s checks, and the cache's use of the disk."""

import shutil
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from app.actions import display
from app.hunt import saved_hunts
from app.workers import pool
from bisect_core.candidates.recipes import Python
from bisect_core.model.cards import Survey
from bisect_core.model.errors import Problem
from bisect_core.model.request import Indexes, Machines, Request
from bisect_core.model.secrets import redact
from bisect_core.telling import wording
from envs import gpus
from envs.cache.environment_cache import Cache, Cached, size_limit, total_size
from envs.indexes import pip_config, simple_api
from envs.install import pythons
from envs.install.installer import Installer, Refused
from envs.system.home import cache_folder, data_folder
from envs.system.processes import Processes
from envs.system.stopping import Stop

_LITTLE_SPACE = 2 * 10**9


@dataclass(frozen=True)
class Check:
    topic: str
    ok: bool
    detail: str


@dataclass(frozen=True)
class Usage:
    folder: str
    size: int
    limit: int
    environments: list[Cached]

    def __str__(self) -> str:
        return f"{wording.size(self.size)} of {wording.size(self.limit)}"


def usage() -> Usage:
    entries = Cache().entries()
    return Usage(str(cache_folder()), total_size(entries), size_limit(), entries)


def prune(limit: int) -> list[Cached]:
    with closing(Processes()) as processes:
        return Cache().prune(limit, Installer(Indexes(), pip_config.load(), processes))


def checks(given: Indexes) -> list[Check]:
    found = [Check("Python", True, f"{python.version} at {python.path}") for python in _by_age()]
    found += _gpu_checks("GPU", gpus.survey())
    if not shutil.which("git"):
        found.append(Check("Git", False, "git is not on PATH; a search of commits needs it"))
    try:
        found += _index_checks(given)
    except (Problem, Refused) as problem:
        found.append(Check("Installer", False, str(problem)))
    cache_folder().mkdir(parents=True, exist_ok=True)
    free = shutil.disk_usage(cache_folder()).free
    found.append(
        Check("Cache", free > _LITTLE_SPACE, f"{usage()} in {cache_folder()}; {wording.size(free)} free")
    )
    saved = saved_hunts.summaries()
    found.append(Check("Hunts", True, f"{len(saved)} saved in {data_folder()}"))
    found += [Check("Hunts", False, summary.damage) for summary in saved if summary.damage]
    obstacle = display.obstacle()
    return [*found, Check("Window", obstacle is None, obstacle or "it can be opened")]


def machines(ssh: Sequence[str], cluster: str | None) -> list[Check]:
    """Connects to each, and installs its worker if need be."""
    asked = [Request(machines=Machines(ssh=(host,))) for host in ssh] + [
        Request(machines=Machines(cluster=cluster))
    ] * bool(cluster)
    found = []
    for request in asked:
        try:
            with pool.connected(request, Stop(), lambda _: None) as workers:
                for worker in workers:
                    series = wording.join([python.series for python in worker.pythons], most=12)
                    found += [
                        Check(worker.name, True, f"{worker.platform}, Python {series}"),
                        *_gpu_checks(worker.name, worker.gpus),
                    ]
        except Problem as problem:
            found.append(Check("Machine", False, str(problem)))
    return found


def _gpu_checks(topic: str, survey: Survey) -> list[Check]:
    cards = [Check(topic, True, f"{card.title}; {card.state}; {card.uuid}") for card in survey.cards]
    return cards or [Check(topic, not survey.is_faulty, survey.absence)]


def _by_age() -> list[Python]:
    return sorted(pythons.installed(), key=lambda python: python.minor)


def _index_checks(given: Indexes) -> list[Check]:
    config = pip_config.load()
    indexes = config.complete(given)
    with closing(Processes()) as processes:
        found = [Check("Installer", True, Installer(indexes, config, processes).run("--version").strip())]
    sources = [(url, Indexes(url)) for url in pip_config.index_urls(indexes)]
    for url, alone in sources + [(url, Indexes(find_links=(url,))) for url in indexes.find_links]:
        path = pip_config.local_path(url)
        try:
            if path and not path.exists():
                raise Problem(f"{path} does not exist")
            releases = simple_api.list_releases("pip", alone, config)
        except Problem as problem:
            found.append(Check("Index", False, str(problem)))
        else:
            undated = releases and not any(release.date for release in releases)
            found.append(
                Check("Index", True, f"{redact(url)} answers{', without upload dates' if undated else ''}")
            )
    return found
