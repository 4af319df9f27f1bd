"""Retries, timeouts and certificates, against real servers."""

import json
import shutil
import ssl
import subprocess
import sys
import threading
import time
from dataclasses import replace
from functools import partial

import pytest

from bisect_core.model.errors import Unavailable
from bisect_core.model.request import Indexes
from envs.indexes import pip_config
from envs.indexes.index_client import IndexPage, get_page
from envs.indexes.index_pages import files_on_page
from envs.indexes.simple_api import list_releases
from testbed.index import Handler, Server


def test_passing_trouble_is_retried(index, home):
    index.publish("widget", "1.0")
    statuses = iter([503, 429])
    index.trouble = lambda path: next(statuses, None)
    (release,) = list_releases("widget", Indexes(index.url), pip_config.load())
    assert str(release.version) == "1.0"
    assert len(index.requests) == 3


def test_a_silent_index_is_said_to_time_out(index, home):
    index.trouble = lambda path: time.sleep(1)
    with pytest.raises(Unavailable, match="it timed out"):
        get_page(index.url, replace(pip_config.load(), timeout=0.1))


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("openssl"), reason="needs OpenSSL's store")
def test_the_systems_certificates_are_trusted(index, home, tmp_path, monkeypatch):
    certificate = tmp_path / "certificate.pem"
    key = tmp_path / "key.pem"
    options = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1".split()
    subprocess.run(
        ["openssl", *options, "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    index.publish("widget", "1.0")
    config = pip_config.load()

    with Server(("127.0.0.1", 0), partial(Handler, index)) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}/simple/widget/"
        try:
            with pytest.raises(Unavailable, match="certificate that is not trusted"):
                get_page(url, config)
            assert get_page(url, replace(config, trusted_hosts=("127.0.0.1",)))
            assert get_page(url, replace(config, cert=str(certificate)))
            # This moves OpenSSL's store, which requests alone does not read.
            monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
            assert get_page(url, config)
        finally:
            server.shutdown()


def test_a_link_is_named_by_its_address_and_keeps_its_date():
    anchor = '<a href="a/widget-1.0%2Bcpu-py3-none-any.whl#sha256=ab" data-upload-time="2024-05-06T07:08:09Z" data-yanked>widget-1..&gt;</a>'
    (listed,) = files_on_page(IndexPage(anchor))
    assert str(listed.version) == "1.0+cpu"
    assert (listed.file.digest, listed.file.uploaded.year, listed.file.yanked) == ("ab", 2024, True)


def test_a_flaw_in_an_unused_part_of_an_entry_costs_no_release():
    entry = {
        "filename": "widget-1.0.tar.gz",
        "url": "x",
        "size": 7,
        "yanked": None,
        "provenance": "/relative",
    }
    (listed,) = files_on_page(IndexPage(json.dumps({"files": [entry]}), is_json=True))
    assert (listed.file.size, listed.file.yanked) == (7, False)
