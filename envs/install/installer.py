"""Calls uv, and tells a failure of the release from one of the network or the disk."""

import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import uv

from bisect_core.model.errors import Unavailable
from bisect_core.model.request import Indexes
from bisect_core.model.secrets import redact, secrets_in
from bisect_core.telling import wording
from envs.indexes import simple_api
from envs.indexes.pip_config import PipConfig, index_urls
from envs.system.home import cache_folder
from envs.system.processes import Job, Processes
from envs.system.stopping import Stop

# A worker that was sent over SSH has it beside the packages. The search is not safe in several threads.
UV = str(next(Path(uv.__file__).parents[1].glob("bin/uv"), None) or uv.find_uv_bin())
_UNKNOWN_PACKAGE = re.compile(r"([\w.-]+) was not found in the package registry")
_NO_LOGIN = re.compile(r"\b40[13] (Unauthorized|Forbidden)|authentication credentials|Missing credentials")
_NO_NETWORK = re.compile(
    r"(?i)error sending request|dns error|timed out|network timeout|connection (refused|reset|closed|error)"
    r"|status server error|429 Too Many|error decoding response|error reading a body|invalid peer certificate"
    r"|Failed to (fetch|download)(?! and build)|Could not resolve host"
)
_GONE = re.compile(
    r"404 Not Found|410 Gone|Hash mismatch|(?i:invalid|malformed).*(?i:zip|wheel|archive|header)"
)
_NO_DISK = re.compile(
    r"(?i)No space left|quota exceeded|not enough space|File too large|Read-only file system"
)
_PASSED_ON = (
    "UV_HTTP_",
    "UV_CONCURRENT_",
    "UV_PYTHON_INSTALL_MIRROR",
    "UV_SYSTEM_CERTS",
    "UV_KEYRING_PROVIDER",
)
_OLDEST_SETUPTOOLS = datetime(2019, 2, 6, tzinfo=UTC)  # 40.8.0, the first that uv can build with
# What would make an interpreter see anything but its own environment.
FOREIGN = ("PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV", "PYTHONPYCACHEPREFIX", "PYTHONDONTWRITEBYTECODE")


def as_of(cutoff: datetime, exempt: Collection[str] = ()) -> list[str]:
    """uv's options for the packages of that day."""
    builders = ("setuptools", "wheel") if cutoff < _OLDEST_SETUPTOOLS else ()
    own = dict.fromkeys(builders, _OLDEST_SETUPTOOLS.isoformat()) | dict.fromkeys(exempt, "false")
    each = (f"--exclude-newer-package={name}={date}" for name, date in own.items())
    return ["--exclude-newer", cutoff.isoformat(), *each]


class Refused(Exception):
    """uv cannot resolve or install this, and trying again would not help."""

    verb = "install"

    def __init__(self, log: str) -> None:
        self.log = log

    @property
    def reason(self) -> str:
        error = self.log[max(self.log.find("error:"), 0) :].removeprefix("error:")
        return wording.shorten(re.sub(r"\s*\n\s*cause:", ":", error.partition("\n\n")[0]), 300).rstrip(".")


@dataclass(frozen=True)
class Installer:
    indexes: Indexes
    config: PipConfig
    processes: Processes
    stop: Stop = field(default_factory=Stop)
    on_output: Callable[[str], None] = lambda _: None
    first_index: str = ""  # of a nightly or a variant: it alone serves the packages that it has
    own_variables: Mapping[str, str] = field(default_factory=dict)

    def run(self, *arguments: str | Path) -> str:
        """uv's standard output."""
        folder = cache_folder()
        folder.mkdir(parents=True, exist_ok=True)
        job = Job([UV, *map(str, arguments)], str(folder), self.variables())
        ended = self.processes.run(
            job, self.stop, self.on_output if "compile" not in arguments else lambda _: None
        )
        if ended.status == 0:
            return ended.stdout
        refused = Refused(redact(ended.stderr, secrets_in({}, self._urls)))
        if _NO_DISK.search(refused.log):
            raise Unavailable(
                f"the disk of {folder} is full or read-only; `firstbad cache --clear` frees space"
            )
        # What a build prints is the release's own affair, whatever it mentions.
        own_words = re.split(r"\[std(?:out|err)\]", refused.log)[0]
        if _NO_LOGIN.search(own_words):
            raise Unavailable(f"the index wants a valid user name and password: {refused.reason}", "index")
        if _NO_NETWORK.search(own_words) and not _GONE.search(own_words):
            raise Unavailable(f"the index is down or too slow: {refused.reason}", "index")
        if ended.status not in (1, 2):
            raise Unavailable(f"the installer was ended with status {ended.status}")
        for name in set(_UNKNOWN_PACKAGE.findall(" ".join(own_words.split()))):
            # uv says the same of an index that wants a password. Our own client tells the two apart.
            simple_api.list_releases(name, self.indexes, self.config)
        raise refused

    @property
    def index_options(self) -> Sequence[str]:
        if self.first_index:
            return ["--index-strategy", "first-index"]
        return (
            ["--no-index"] if self.indexes.no_index else ["--index-strategy", "unsafe-best-match"]
        )  # as pip

    @property
    def _urls(self) -> list[str]:
        return [self.first_index, *index_urls(self.indexes), *self.indexes.find_links]

    def variables(self) -> dict[str, str]:
        """The indexes go by variable, since other users of the machine can read a command line."""
        config, urls = self.config, [*filter(None, [self.first_index]), *index_urls(self.indexes)]
        settings = {
            "UV_CACHE_DIR": str(cache_folder() / "uv"),
            "UV_NO_CONFIG": "1",
            "UV_PREVIEW_FEATURES": "pylock",
            "UV_INDEX": " ".join(urls[:-1]),
            "UV_DEFAULT_INDEX": "".join(urls[-1:]),  # uv asks this one last
            "UV_FIND_LINKS": ",".join(self.indexes.find_links),
            "UV_INSECURE_HOST": " ".join(config.trusted_hosts),
            "SSL_CERT_FILE": config.cert,
            "SSL_CLIENT_CERT": config.client_cert,
            "ALL_PROXY": config.proxy,
            "NO_COLOR": "1",
            "GIT_TERMINAL_PROMPT": "0",
        }
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name not in FOREIGN and (not name.startswith("UV_") or name.startswith(_PASSED_ON))
        }
        defaults = {"UV_HTTP_TIMEOUT": str(max(round(2 * config.timeout), 1)), "UV_HTTP_RETRIES": "2"}
        return (
            defaults
            | inherited
            | {name: value for name, value in settings.items() if value}
            | {**self.own_variables}
        )
