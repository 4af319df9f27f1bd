"""pip's own configuration, which uv does not read."""

import configparser
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urljoin, urlsplit
from urllib.request import url2pathname

import platformdirs

from bisect_core.model.errors import Problem
from bisect_core.model.request import Indexes
from envs.system import files

_LONGEST_TIMEOUT = 15.0  # seconds of silence. A setting meant for large downloads would leave a hunt hanging.


@dataclass(frozen=True)
class PipConfig:
    indexes: Indexes
    cert: str | None
    client_cert: str | None
    trusted_hosts: tuple[str, ...]
    proxy: str | None
    timeout: float

    def complete(self, given: Indexes) -> Indexes:
        """As in pip: an index URL replaces the configured one, and the others add to theirs."""
        ours = self.indexes
        return Indexes(
            as_url(given.index_url or ours.index_url or public_index()),
            tuple(dict.fromkeys(map(as_url, ours.extra_index_urls + given.extra_index_urls))),
            tuple(dict.fromkeys(map(as_url, ours.find_links + given.find_links))),
            given.no_index or ours.no_index,
        )


def load() -> PipConfig:
    settings = _file_settings()
    settings |= {
        _key(name[4:]): value for name, value in os.environ.items() if name.startswith("PIP_") and value
    }
    try:
        timeout = min(float(settings.get("timeout", _LONGEST_TIMEOUT)), _LONGEST_TIMEOUT)
    except ValueError:
        raise Problem(f"pip's timeout setting is {settings['timeout']!r}, which is not a number") from None
    return PipConfig(
        Indexes(
            settings.get("index-url") or None,
            _locations(settings.get("extra-index-url", "")),
            _locations(settings.get("find-links", "")),
            settings.get("no-index", "").lower() in ("1", "true", "yes", "on"),
        ),
        settings.get("cert"),
        settings.get("client-cert"),
        tuple(settings.get("trusted-host", "").split()),
        settings.get("proxy"),
        timeout,
    )


def public_index() -> str:
    """pip's default."""
    from distlib.index import DEFAULT_INDEX

    return urljoin(str(DEFAULT_INDEX), "simple")


def index_urls(indexes: Indexes) -> list[str]:
    urls = [] if indexes.no_index else [indexes.index_url, *indexes.extra_index_urls]
    return list(dict.fromkeys(url for url in urls if url))


def as_url(location: str) -> str:
    if location.startswith("file:"):
        return Path(url2pathname(urlsplit(location).path)).resolve().as_uri()
    return location if "://" in location else Path(location).expanduser().resolve().as_uri()


def local_path(url: str) -> Path | None:
    return Path(url2pathname(urlsplit(url).path)) if url.startswith("file:") else None


def _locations(value: str) -> tuple[str, ...]:
    """pip splits at spaces. A line that is a folder as it stands is taken whole."""
    lines = [line.strip() for line in value.splitlines() if line.strip()]
    return tuple(part for line in lines for part in ([line] if os.path.isdir(line) else line.split()))  # noqa: PTH112


def _key(name: str) -> str:
    key = name.lower().replace("_", "-").removeprefix("--")
    return {"default-timeout": "timeout", "pypi-url": "index-url"}.get(key, key)


def _file_settings() -> dict[str, str]:
    sections: dict[str, dict[str, str]] = {"global": {}, "install": {}}
    for path in filter(os.path.isfile, _config_files()):
        parser = configparser.RawConfigParser(strict=False)
        try:
            parser.read_string(files.decode(files.read_bytes(path)))
        except configparser.Error:
            # The parser's own message would quote the line, which may hold a password.
            raise Problem(f"pip's configuration file {path} is not in INI format") from None
        for name, settings in sections.items():
            if parser.has_section(name):
                settings |= {_key(key): value for key, value in parser.items(name)}
    return sections["global"] | sections["install"]


def _config_files() -> list[Path]:
    """In pip's order: each overrides those before it."""
    chosen = os.environ.get("PIP_CONFIG_FILE")
    if chosen == os.devnull:
        return []
    windows = sys.platform == "win32"
    system = platformdirs.site_config_dir("pip", appauthor=False, multipath=True).split(os.pathsep)
    folders = [*map(Path, system), *([] if windows else [Path("/etc")])]
    if not (chosen and Path(chosen).exists()):
        folders += [Path.home() / "pip"] if windows else [Path.home() / ".pip"]
        folders += [Path.home() / ".config/pip"] if sys.platform == "darwin" else []
        folders += [platformdirs.user_config_path("pip", appauthor=False, roaming=True)]
    folders.append(Path(os.environ.get("VIRTUAL_ENV") or sys.prefix))
    return [folder / ("pip.ini" if windows else "pip.conf") for folder in folders] + (
        [Path(chosen)] if chosen else []
    )
