"""Lists a package's releases from simple-API indexes (JSON or HTML) and find-links."""

import json
import re
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import requests
import urllib3
from mousebender import simple
from packaging.tags import Tag
from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from bisect_core.candidates.releases import File, Release
from bisect_core.model.errors import Unavailable
from bisect_core.model.request import Indexes
from bisect_core.model.secrets import redact
from envs.indexes.pip_config import PipConfig, index_urls, local_path, public_index
from envs.system import files
from envs.system.stopping import in_background

Link = Mapping[str, Any]  # a file, as PEP 691 describes it

_PAUSES = (0.3, 1.0)  # between attempts
_PATIENCE = 20  # seconds after which no further attempt is begun
_SLOWEST_PAGE = 60
_SMALL_INDEX = 1_000_000  # bytes; a longer list of projects is not worth loading to correct a typo


def list_releases(name: str, indexes: Indexes, config: PipConfig) -> list[Release]:
    pages = [simple.create_project_url(url, name) for url in index_urls(indexes)]
    listings = [
        in_background(partial(_links, url, config, is_flat=url not in pages))
        for url in [*pages, *indexes.find_links]
    ]
    by_version: dict[Version, list[File]] = defaultdict(list)
    for listing in listings:
        for project, version, file in _files(listing.result()):
            if project == name:
                by_version[version].append(file)
    return [Release(version, tuple(found)) for version, found in sorted(by_version.items())]


def project_names(indexes: Indexes, config: PipConfig) -> set[str]:
    """The names on the user's own small indexes and folders, as far as they are to be had."""
    names: set[str] = set()
    for url in indexes.find_links:
        with suppress(Unavailable):
            names |= {project for project, _, _ in _files(_links(url, config, is_flat=True))}
    for url in index_urls(indexes):
        if folder := local_path(url):
            names |= {entry.name for entry in folder.glob("*")}
        elif urlsplit(url).hostname != urlsplit(public_index()).hostname:
            with suppress(Unavailable, ValueError, KeyError, TypeError):
                text, is_json = _get(url.rstrip("/") + "/", config, _SMALL_INDEX) or ("", False)
                index = json.loads(text) if is_json else simple.from_project_index_html(text)
                names |= {canonicalize_name(project["name"].strip("/ \n")) for project in index["projects"]}
    return names


def _links(url: str, config: PipConfig, *, is_flat: bool) -> list[Link]:
    path = local_path(url)
    page = _get(url, config) if path is None else _read(path / "index.html" if path.is_dir() else path)
    if path and path.is_dir() and (is_flat or page is None):
        return [_local_link(entry) for entry in path.iterdir() if entry.is_file()]
    if page is None:
        return []
    text, is_json = page
    try:
        return list(json.loads(text)["files"]) if is_json else _html_links(text)
    except (ValueError, KeyError, TypeError):
        raise Unavailable(
            f"the index at {redact(url)} sent something that is no list of files", "index"
        ) from None


def _html_links(text: str) -> list[Link]:
    links: list[Link] = []
    for anchor in re.findall(r"(?is)<a\s(?:\"[^\"]*\"|[^>\"])*>", text):
        # Some indexes put upload times in their HTML too, and uv goes by them.
        uploaded = re.search(r'data-upload-time="([^"]+)"', anchor)
        for link in simple.from_project_details_html(anchor, "any")["files"]:
            links.append({**link, "upload-time": uploaded and uploaded[1]})
    return links


def _local_link(path: Path) -> Link:
    status = path.stat()
    return {"filename": path.name, "size": status.st_size, "hashes": {"modified": str(status.st_mtime_ns)}}


def _read(path: Path) -> tuple[str, bool] | None:
    return (files.decode(files.read_bytes(path, "index")), False) if path.is_file() else None


def _files(links: list[Link]) -> Iterator[tuple[str, Version, File]]:
    for link in links:
        try:
            name, tags = link["filename"], frozenset[Tag]()
            if name.endswith(".whl"):
                project, version, _, tags = parse_wheel_filename(name)
            else:
                project, version = parse_sdist_filename(name)
            uploaded = datetime.fromisoformat(link["upload-time"]) if link.get("upload-time") else None
        except (ValueError, KeyError, TypeError):
            continue  # eggs, installers and versions from before PEP 440
        file = File(
            name,
            tags,
            link.get("requires-python"),
            uploaded and uploaded.replace(tzinfo=uploaded.tzinfo or UTC),
            link.get("size"),
            link.get("yanked") not in (None, False),
            "".join((link.get("hashes") or {}).values()),
        )
        yield project, version, file


def _get(url: str, config: PipConfig, most: float = float("inf")) -> tuple[str, bool] | None:
    """A page and whether it is JSON, or None if the index does not have it."""
    began, pauses = time.monotonic(), iter(_PAUSES)
    while True:
        try:
            return _get_once(url, config, most)
        except (requests.RequestException, urllib3.exceptions.HTTPError, OSError) as error:
            pause = next(pauses, None)
            if pause is None or time.monotonic() - began + config.timeout > _PATIENCE:
                raise Unavailable(f"the index at {redact(url)} {_complaint(error)}", "index") from None
            time.sleep(pause)


def _get_once(url: str, config: PipConfig, most: float) -> tuple[str, bool] | None:
    parts = urlsplit(url)
    trusted = not {parts.hostname, parts.netloc.rpartition("@")[2]}.isdisjoint(config.trusted_hosts)
    if trusted:
        warnings.simplefilter("ignore", urllib3.exceptions.InsecureRequestWarning)
    with requests.get(
        url,
        headers={"Accept": simple.ACCEPT_SUPPORTED},
        timeout=config.timeout,
        verify=False if trusted else config.cert or True,
        cert=config.client_cert,
        proxies=dict.fromkeys(("http", "https"), config.proxy) if config.proxy else None,
        stream=True,
    ) as response:
        # An index served from an S3 bucket, as PyTorch's is, says 403 for a page that does not exist.
        is_bucket = response.status_code == 403 and b"<Code>AccessDenied</Code>" in response.content
        if response.status_code in (404, 410) or is_bucket:
            return None
        if response.status_code in (401, 403):
            raise Unavailable(
                f"the index at {redact(url)} wants a valid user name and password "
                f"(HTTP {response.status_code}); put them in its URL or in ~/.netrc",
                "index",
            )
        response.raise_for_status()
        body, deadline = bytearray(), time.monotonic() + _SLOWEST_PAGE
        while chunk := response.raw.read1(65536, decode_content=True):
            body += chunk
            if time.monotonic() > deadline or len(body) > most:
                raise Unavailable(f"the index at {redact(url)} is too slow", "index")
        return body.decode(errors="replace"), "json" in response.headers.get("Content-Type", "")


def _complaint(error: Exception) -> str:
    match error:
        case requests.HTTPError(response=requests.Response(status_code=status)):
            return f"is down (HTTP {status}); try again later"
        case requests.Timeout() | urllib3.exceptions.TimeoutError():
            return "is too slow: it timed out"
        case requests.exceptions.SSLError():
            return "has a certificate that is not trusted; see pip's cert setting"
        case ValueError():
            return "is not a valid URL"
    return "cannot be reached; check the address and the network"
