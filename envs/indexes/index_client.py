"""Fetches a page of an index, with pip's settings for logins, proxies and certificates."""

import logging
import math
import ssl
import time
import warnings
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import requests
import truststore
import urllib3
from requests.adapters import HTTPAdapter

from bisect_core.model.errors import Unavailable
from bisect_core.model.secrets import redact
from bisect_core.telling.problems import install_problems
from envs.indexes.pip_config import PipConfig

logger = logging.getLogger(__name__)

_ACCEPTED_TYPES = (
    "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.01"
)
_PASSING_TROUBLE = frozenset([408, 429, *range(500, 600)])
_SECONDS_FOR_ALL_ATTEMPTS = 20
_SECONDS_FOR_A_BODY = 60


@dataclass(frozen=True)
class IndexPage:
    text: str
    is_json: bool = False


def get_page(url: str, config: PipConfig, most_bytes: float = math.inf) -> IndexPage | None:
    """Return a page, or None if the index does not have it. Raise Unavailable for any other failure."""
    try:
        with _session(url, config) as session:
            try:
                return _get(session, url, config, most_bytes)
            except urllib3.exceptions.ProtocolError as error:
                # Retry covers a request only as far as the headers of its answer.
                logger.debug("The page broke off: %s", redact(str(error)))
                return _get(session, url, config, most_bytes)
    except (urllib3.exceptions.HTTPError, OSError) as error:
        logger.debug("The request failed: %s", redact(str(error)))
        raise _problem(url, error) from None


class SystemTrustAdapter(HTTPAdapter):
    """Trusts the system's certificates as well as those that requests is given, as pip does."""

    def build_connection_pool_key_attributes(self, *args: Any, **kwargs: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*args, **kwargs)
        return host, {**pool, "ssl_context": truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}


def _session(url: str, config: PipConfig) -> requests.Session:
    retry = _retry_until(time.monotonic() + _SECONDS_FOR_ALL_ATTEMPTS - config.timeout)
    session = requests.Session()
    session.mount("http://", HTTPAdapter(max_retries=retry))
    if _is_trusted(url, config):
        warnings.simplefilter("ignore", urllib3.exceptions.InsecureRequestWarning)
        session.mount("https://", HTTPAdapter(max_retries=retry))
    else:
        session.mount("https://", SystemTrustAdapter(max_retries=retry))
    return session


def _retry_until(deadline: float) -> urllib3.Retry:
    """Return a policy of three attempts, of which none begins after the deadline."""

    class Retry(urllib3.Retry):
        def is_exhausted(self) -> bool:
            return super().is_exhausted() or time.monotonic() > deadline

    return Retry(
        total=2,
        backoff_factor=0.6,
        status_forcelist=_PASSING_TROUBLE,
        raise_on_status=False,
        respect_retry_after_header=False,  # it may ask for hours
    )


def _is_trusted(url: str, config: PipConfig) -> bool:
    """Return whether the user has told pip not to check this host's certificate."""
    parts = urlsplit(url)
    host_with_port = parts.netloc.rpartition("@")[2]
    return parts.hostname in config.trusted_hosts or host_with_port in config.trusted_hosts


def _get(session: requests.Session, url: str, config: PipConfig, most_bytes: float) -> IndexPage | None:
    verify: str | bool = config.cert or True
    if _is_trusted(url, config):
        verify = False
    proxies = {"http": config.proxy, "https": config.proxy} if config.proxy else None

    logger.info("GET %s", redact(url))
    with session.get(
        url,
        headers={"Accept": _ACCEPTED_TYPES},
        timeout=config.timeout,
        verify=verify,
        cert=config.client_cert,
        proxies=proxies,
        stream=True,
    ) as response:
        logger.debug("HTTP %d from %s", response.status_code, redact(url))
        if _is_missing(response):
            return None
        if response.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            raise install_problems.index_wants_login(url, response.status_code)
        if not response.ok:
            raise install_problems.index_is_down(url, response.status_code)
        text = _read_body(response, url, most_bytes).decode(errors="replace")
        return IndexPage(text, is_json="json" in response.headers.get("Content-Type", ""))


def _is_missing(response: requests.Response) -> bool:
    if response.status_code == HTTPStatus.FORBIDDEN:
        # An index served from an S3 bucket, as PyTorch's is, says this of a page that does not exist.
        return b"<Code>AccessDenied</Code>" in response.content
    return response.status_code in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)


def _read_body(response: requests.Response, url: str, most_bytes: float) -> bytearray:
    """Read the body as it arrives, since a server that trickles never runs into the timeout."""
    body = bytearray()
    deadline = time.monotonic() + _SECONDS_FOR_A_BODY
    while chunk := response.raw.read1(65536, decode_content=True):
        body += chunk
        if time.monotonic() > deadline or len(body) > most_bytes:
            raise install_problems.index_too_slow(url)
    return body


def _problem(url: str, error: Exception) -> Unavailable:
    if _is_timeout(error):
        return install_problems.index_timed_out(url)
    if isinstance(error, requests.exceptions.SSLError):
        return install_problems.index_not_trusted(url)
    if isinstance(error, ValueError):
        return install_problems.index_url_invalid(url)
    return install_problems.index_unreachable(url)


def _is_timeout(error: Exception) -> bool:
    if isinstance(error, requests.Timeout | urllib3.exceptions.ReadTimeoutError):
        return True
    # When the last retry times out, requests calls it a ConnectionError.
    wrapped = error.args[0] if error.args else None
    return isinstance(getattr(wrapped, "reason", None), urllib3.exceptions.ReadTimeoutError)
