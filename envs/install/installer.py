"""Calls uv, and tells a failure of the release from one of the network, the disk or uv's cache."""

import logging
import os
import sys
import threading
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NoReturn

import uv

from bisect_core.model.request import Indexes
from bisect_core.model.secrets import redact, secrets_in
from bisect_core.telling import wording
from bisect_core.telling.notes import install_notes
from bisect_core.telling.problems import install_problems
from envs.indexes import simple_api, uv_config
from envs.indexes.pip_config import PipConfig, index_urls, local_path, public_index
from envs.install import uv_cache, uv_messages
from envs.install.uv_messages import Cause
from envs.system import certificates
from envs.system.file_locks import locked
from envs.system.files import name_for
from envs.system.home import cache_folder
from envs.system.processes import Ended, Job, OnOutput, Processes, ignore
from envs.system.scratch import scratch_folder
from envs.system.stopping import Stop

logger = logging.getLogger(__name__)

# A worker that was sent over SSH has it beside the packages. The search is not safe in several threads.
UV = str(next(Path(uv.__file__).parents[1].glob("bin/uv"), None) or uv.find_uv_bin())

# These would make an interpreter see something besides its own environment.
FOREIGN = ("PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV", "PYTHONPYCACHEPREFIX", "PYTHONDONTWRITEBYTECODE")
# The user's settings of uv that are about the connection. Any other could change what is installed.
_INHERITED_UV_SETTINGS = (
    "UV_HTTP_",
    "UV_CONCURRENT_",
    "UV_PYTHON_INSTALL_MIRROR",
    "UV_SYSTEM_CERTS",
    "UV_KEYRING_PROVIDER",
)
_UV_ERROR_STATUSES = (1, 2)
_OLDEST_SETUPTOOLS = datetime(2019, 2, 6, tzinfo=UTC)  # 40.8.0, the first that uv can build with


def as_of(cutoff: datetime, exempt: Collection[str] = ()) -> list[str]:
    """Return uv's options for the packages of that day. The exempt packages may be of any day."""
    own_dates = {}
    if cutoff < _OLDEST_SETUPTOOLS:
        own_dates["setuptools"] = _OLDEST_SETUPTOOLS.isoformat()
        own_dates["wheel"] = _OLDEST_SETUPTOOLS.isoformat()
    for name in exempt:
        own_dates[name] = "false"
    exceptions = [f"--exclude-newer-package={name}={date}" for name, date in own_dates.items()]
    return ["--exclude-newer", cutoff.isoformat(), *exceptions]


class Refused(Exception):
    """uv cannot resolve or install this, and trying again would not help."""

    def __init__(self, log: str) -> None:
        self.log = log

    @property
    def reason(self) -> str:
        """The gist of the log, on one line."""
        return _gist(self.log)

    @property
    def build_error(self) -> str:
        """What a Build records of this failure."""
        return install_notes.does_not_install(self.reason)


@dataclass(frozen=True)
class Installer:
    """uv, set up with a hunt's indexes. Use `dataclasses.replace` to adapt it to one recipe."""

    indexes: Indexes
    config: PipConfig
    processes: Processes
    stop: Stop = field(default_factory=Stop)
    on_output: OnOutput = ignore
    first_index: str = ""  # of a nightly or a variant: it is asked before the others
    subject: str = ""  # the package under test
    never_from_an_index: Sequence[str] = ()  # the user's own projects, whose namesakes are strangers
    own_variables: Mapping[str, str] = field(default_factory=dict)
    repairs: uv_cache.Repairs = field(default_factory=uv_cache.Repairs)
    has_met_scripts: threading.Event = field(default_factory=threading.Event)  # in a package of this hunt
    locked_before: dict[str, dict[str, str]] = field(default_factory=dict)  # `Compiler` keeps tables here
    kept_under: Sequence[str] = ()  # indexes that are never asked, under which uv files its downloads
    downloads: list[int] = field(default_factory=list)  # gets the bytes that each command has downloaded

    def run(self, *arguments: str | Path) -> str:
        """Run uv and return its standard output.

        Raise Refused if the packages are at fault, and Unavailable if something else is.
        """
        self.repairs.drop_pages_of_earlier_hunts()
        while True:
            repairs_before = self.repairs.count
            ended = self._run_once(arguments)
            self.downloads.append(uv_messages.downloaded_bytes(ended.stderr))
            if ended.status == 0:
                return ended.stdout

            log = redact(ended.stderr, self._secrets())
            logger.debug("uv failed: %s", _gist(log))
            if ended.status in _UV_ERROR_STATUSES:
                self.repairs.attempt(log, self.clean_cache)
            if self.repairs.count == repairs_before:
                self._raise_failure(ended.status, log)

    def clean_cache(self, packages: Collection[str]) -> None:
        """Remove these packages from uv's cache. uv waits until no other uv uses it."""
        ended = self._run_once(["cache", "clean", *sorted(packages)])
        if ended.status != 0:
            logger.info("uv's cache was not cleaned: %s", _gist(redact(ended.stderr)))

    @property
    def index_options(self) -> Sequence[str]:
        """The options that say how the indexes are combined."""
        if self.first_index:
            # first-index would stop at a 401, which is what some feeds say of a package that they lack.
            return ["--index-strategy", "unsafe-first-match"]
        if self.indexes.no_index:
            return ["--no-index"]
        return ["--index-strategy", "unsafe-best-match"]  # as pip does

    @property
    def sources(self) -> list[str]:
        """The indexes and find-links that are on the network."""
        return [url for url in (*self._index_urls(), *self.indexes.find_links) if not local_path(url)]

    def taking_turns(self) -> AbstractContextManager[None]:
        """Keep out of the block whoever else takes turns on the same servers."""
        if all(url.rstrip("/") == public_index() for url in self.sources):  # it serves metadata apart
            return nullcontext()
        return locked(cache_folder() / "locks" / f"indexes-{name_for(self.sources)}", self.stop)

    def on_first_index_alone(self) -> "Installer":
        return replace(self, indexes=Indexes(self.first_index), first_index="")

    def variables(self) -> dict[str, str]:
        """Return the environment variables with which a command of the user's may run uv."""
        urls = self._index_urls()
        indexes = {"UV_INDEX": " ".join(urls[:-1]), "UV_DEFAULT_INDEX": " ".join(urls[-1:])}
        return {name: value for name, value in indexes.items() if value} | self._variables_without_indexes()

    def _variables_without_indexes(self) -> dict[str, str]:
        variables = {
            "UV_HTTP_TIMEOUT": str(max(round(2 * self.config.timeout), 1)),
            "UV_HTTP_RETRIES": "2",
        }
        if _system_has_certificates():
            variables["UV_SYSTEM_CERTS"] = "1"
        variables.update({name: value for name, value in os.environ.items() if _is_inherited(name)})
        variables.update({name: value for name, value in self._settings().items() if value})
        variables.update(self.own_variables)
        return variables

    def _settings(self) -> dict[str, str | None]:
        """Return uv's settings. None is an argument, since other users can read a command line."""
        return {
            "UV_CACHE_DIR": str(uv_cache.folder()),
            "UV_NO_CONFIG": "1",
            "UV_NO_WRAP": "1",
            "UV_PREVIEW_FEATURES": "pylock",
            "UV_FIND_LINKS": ",".join(self.indexes.find_links),
            "UV_INSECURE_HOST": " ".join(self.config.trusted_hosts),
            **certificates.settings_for_uv(self.config.cert),
            "SSL_CLIENT_CERT": self.config.client_cert,
            "ALL_PROXY": self.config.proxy,
            "NO_COLOR": "1",
            "GIT_TERMINAL_PROMPT": "0",
        }

    def _index_urls(self) -> list[str]:
        urls = index_urls(self.indexes)
        if self.first_index:
            urls.insert(0, self.first_index)
        return urls

    def _secrets(self) -> list[str]:
        return secrets_in({}, [*self._index_urls(), *self.indexes.find_links])

    def _run_once(self, arguments: Sequence[str | Path]) -> Ended:
        folder = cache_folder()
        folder.mkdir(parents=True, exist_ok=True)
        # What `pip compile` prints is its result, not progress for the user to watch.
        on_output = ignore if "compile" in arguments else self.on_output
        with scratch_folder() as scratch:
            config = scratch / "uv.toml"
            settings = uv_config.text(self._index_urls(), [*self.indexes.find_links, *self.kept_under])
            config.write_text(settings, encoding="utf-8")
            variables = self._variables_without_indexes() | {"UV_CONFIG_FILE": str(config)}
            job = Job([UV, *map(str, arguments)], str(folder), variables)
            return self.processes.run(job, self.stop, on_output)

    def _raise_failure(self, status: int, log: str) -> NoReturn:
        refused = Refused(log)
        match uv_messages.cause_of(log):
            case Cause.DISK:
                raise install_problems.disk_is_full(str(cache_folder()))
            case Cause.CACHE:
                raise install_problems.cache_is_damaged(refused.reason) from refused
            case Cause.LOGIN:
                raise install_problems.installer_wants_login(refused.reason) from refused
            case Cause.TIMEOUT | Cause.NETWORK:
                raise install_problems.installer_has_no_network(refused.reason) from refused
        if status not in _UV_ERROR_STATUSES:
            raise install_problems.installer_was_ended(status)
        if unknown := uv_messages.unknown_packages(log):
            # uv says the same of an index that wants a password. Our own client raises if that is so.
            # An index that serves the subject has taken the password, whatever else it refuses.
            names = sorted({self.subject, *unknown} - {""})
            indexes = replace(self.indexes, extra_index_urls=tuple(self._index_urls()))
            simple_api.list_releases_of_each(names, indexes, self.config)
        raise refused


def _gist(log: str) -> str:
    return wording.shorten(uv_messages.first_error(log), 300).rstrip(".")


def _is_inherited(name: str) -> bool:
    if name.startswith("UV_"):
        return name.startswith(_INHERITED_UV_SETTINGS)
    return name not in FOREIGN


def _system_has_certificates() -> bool:
    """uv trusts the system's certificates in place of its own, and a bare container has none."""
    return sys.platform != "linux" or any(Path("/etc/ssl/certs").glob("*"))
