"""Indexes of every kind, and indexes that fail."""

import time

import pytest

from testbed.index import wheel
from tests.support.widget import BAD, ENDS, GOOD


def test_an_html_index_without_dates_works_and_says_so(index, firstbad):
    index.html = True
    index.history(GOOD, GOOD, BAD)
    result = firstbad.hunt()
    assert result["first_bad"] == "1.2"
    assert "no release dates" in result["message"]


def test_find_links_from_pips_configuration_and_a_rebuilt_wheel(firstbad, folder, monkeypatch):
    def put(version, code):
        name, data = wheel("widget", version, code)
        (folder / "my wheels" / name).write_bytes(data)

    (folder / "my wheels").mkdir()
    (folder / "pip.conf").write_text(
        f"[global]\nno-index = true\nfind-links = {folder / 'my wheels'}\n", "utf-8-sig"
    )
    monkeypatch.setenv("PIP_CONFIG_FILE", str(folder / "pip.conf"))
    monkeypatch.setenv("HOME", str(folder))
    for version, code in [("1.0", GOOD), ("1.1", GOOD), ("1.2", BAD)]:
        put(version, code)
    assert firstbad.hunt()["first_bad"] == "1.2"
    put("1.1", BAD)
    assert firstbad.hunt()["first_bad"] == "1.1"


def test_a_local_variant_is_not_installed_in_place_of_the_plain_release(index, firstbad):
    index.history(GOOD, GOOD, BAD)
    index.publish("widget", "1.1+cpu", BAD)
    assert firstbad.hunt()["first_bad"] == "1.2"


@pytest.mark.parametrize(("status", "words"), [(503, "is down"), (401, "password")])
def test_an_index_that_refuses_gets_a_bounded_retry_and_a_clear_line(index, firstbad, status, words):
    index.trouble = lambda path: status
    assert words in firstbad.refusal("run", "repro.py", *ENDS)
    assert len(index.requests) <= 3


def test_a_slow_index_and_one_that_is_gone(index, firstbad, monkeypatch):
    monkeypatch.setenv("PIP_TIMEOUT", "0.2")
    index.trouble = lambda path: time.sleep(1)
    assert "too slow" in firstbad.refusal("run", "repro.py", *ENDS)
    index.close()
    assert "cannot be reached" in firstbad.refusal("run", "repro.py", *ENDS)


@pytest.mark.parametrize(
    ("path", "status"), [("/files/widget-1.2", 503), ("/simple/gear", 500), ("/simple/gear", 401)]
)
def test_an_index_that_fails_in_mid_hunt_is_no_verdict(index, firstbad, monkeypatch, path, status):
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    index.publish("gear", "1.0", days_ago=300)
    index.history(GOOD, GOOD, GOOD, BAD, BAD, requires=["gear"])
    index.trouble = lambda asked: status if asked.startswith(path) else None
    assert "firstbad resume" in firstbad.refusal("run", "repro.py", *ENDS)
    index.trouble = lambda path: None
    result = firstbad.json("resume", "last")
    assert result["first_bad"] == "1.3"
    assert all(probe["verdict"] != "skip" for probe in result["probes"])
