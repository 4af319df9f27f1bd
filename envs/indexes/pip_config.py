"""pip's own configuration, which uv does not read."""

import configparser
import logging
import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin, urlsplit
from urllib.request import url2pathname

import platformdirs

from bisect_core.model.request import Indexes
from bisect_core.telling.problems import install_problems
from envs.system import files

logger = logging.getLogger(__name__)

_LONGEST_TIMEOUT = 15.0  # seconds of silence. A setting meant for large downloads would leave a hunt hanging.
_PIP_ALIASES = {"default-timeout": "timeout", "pypi-url": "index-url"}


@dataclass(frozen=True)
class PipConfig:
    """The settings of pip that say where packages are, and how to connect."""

    indexes: Indexes
    cert: str | None
    client_cert: str | None
    trusted_hosts: tuple[str, ...]
    proxy: str | None
    timeout: float

    def complete(self, given: Indexes) -> Indexes:
        """Combine as pip does: a given index URL replaces the configured one, and the other lists add up."""
        configured = self.indexes
        return Indexes(
            index_url=as_url(given.index_url or configured.index_url or public_index()),
            extra_index_urls=_distinct_urls(configured.extra_index_urls + given.extra_index_urls),
            find_links=_distinct_urls(configured.find_links + given.find_links),
            no_index=given.no_index or configured.no_index,
        )


def load() -> PipConfig:
    """Read pip's files and environment variables."""
    settings = _file_settings() | _variable_settings()
    indexes = Indexes(
        index_url=settings.get("index-url") or None,
        extra_index_urls=_locations(settings.get("extra-index-url", "")),
        find_links=_locations(settings.get("find-links", "")),
        no_index=settings.get("no-index", "").lower() in ("1", "true", "yes", "on"),
    )
    return PipConfig(
        indexes=indexes,
        cert=settings.get("cert"),
        client_cert=settings.get("client-cert"),
        trusted_hosts=tuple(settings.get("trusted-host", "").split()),
        proxy=settings.get("proxy"),
        timeout=_timeout(settings.get("timeout")),
    )


def public_index() -> str:
    """Return the index that pip uses by default."""
    from distlib.index import DEFAULT_INDEX

    return urljoin(str(DEFAULT_INDEX), "simple")


def index_urls(indexes: Indexes) -> list[str]:
    """Return the indexes that are asked, the main one first. The find-links are not among them."""
    if indexes.no_index:
        return []
    urls = [indexes.index_url, *indexes.extra_index_urls]
    return list(dict.fromkeys(url for url in urls if url))


def as_url(location: str) -> str:
    """Return a URL as it is, and a path as an absolute file: URL."""
    path = local_path(location)
    if path:
        return path.resolve().as_uri()
    if "://" in location:
        return location
    return Path(location).expanduser().resolve().as_uri()


def local_path(url: str) -> Path | None:
    """Return the path in a file: URL, or None for any other."""
    if not url.startswith("file:"):
        return None
    return Path(url2pathname(urlsplit(url).path))


def _distinct_urls(locations: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(as_url, locations)))


def _timeout(setting: str | None) -> float:
    if setting is None:
        return _LONGEST_TIMEOUT
    try:
        return min(float(setting), _LONGEST_TIMEOUT)
    except ValueError:
        raise install_problems.pip_timeout_is_no_number(setting) from None


def _locations(setting: str) -> tuple[str, ...]:
    """Split a setting at spaces, as pip does. A line that is a folder as it stands is taken whole."""
    locations = []
    for line in map(str.strip, setting.splitlines()):
        if os.path.isdir(line):  # noqa: PTH112 - Path.is_dir raises for a long URL
            locations.append(line)
        else:
            locations += line.split()
    return tuple(locations)


def _setting_name(spelling: str) -> str:
    name = spelling.lower().replace("_", "-").removeprefix("--")
    return _PIP_ALIASES.get(name, name)


def _variable_settings() -> dict[str, str]:
    settings = {}
    for name, value in os.environ.items():
        if name.startswith("PIP_") and value:
            settings[_setting_name(name.removeprefix("PIP_"))] = value
    return settings


def _file_settings() -> dict[str, str]:
    """Return the settings in pip's files. Any file's [install] overrides every file's [global]."""
    parsers = [_parse(path) for path in filter(os.path.isfile, _config_files())]
    settings = {}
    for section in ("global", "install"):
        for parser in parsers:
            if parser.has_section(section):
                settings.update({_setting_name(key): value for key, value in parser.items(section)})
    return settings


def _parse(path: Path) -> configparser.RawConfigParser:
    logger.debug("Reading pip's settings in %s", path)
    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(files.decode(files.read_bytes(path)))
    except configparser.Error:
        # The parser's own message would quote the line, which may hold a password.
        raise install_problems.pip_file_is_not_ini(str(path)) from None
    return parser


def _config_files() -> list[Path]:
    """Return the files in pip's order: each overrides those before it."""
    chosen = os.environ.get("PIP_CONFIG_FILE")
    if chosen == os.devnull:
        return []

    folders = _system_folders()
    replaces_users_files = chosen and Path(chosen).exists()
    if not replaces_users_files:
        folders += _user_folders()
    folders.append(Path(os.environ.get("VIRTUAL_ENV") or sys.prefix))

    filename = "pip.ini" if sys.platform == "win32" else "pip.conf"
    paths = [folder / filename for folder in folders]
    if chosen:
        paths.append(Path(chosen))
    return paths


def _system_folders() -> list[Path]:
    joined = platformdirs.site_config_dir("pip", appauthor=False, multipath=True)
    folders = [Path(folder) for folder in joined.split(os.pathsep)]
    if sys.platform != "win32":
        folders.append(Path("/etc"))
    return folders


def _user_folders() -> list[Path]:
    folders = [Path.home() / ("pip" if sys.platform == "win32" else ".pip")]
    if sys.platform == "darwin":
        folders.append(Path.home() / ".config/pip")
    folders.append(platformdirs.user_config_path("pip", appauthor=False, roaming=True))
    return folders
