"""A damaged record in uv's cache is repaired, and the hunt goes on."""

import hashlib
import shutil
import textwrap
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from bisect_core.model.environments import Recipe
from bisect_core.model.errors import Unavailable
from bisect_core.model.request import Indexes, Request, Target
from envs.indexes import pip_config
from envs.install import pythons, uv_messages
from envs.provider import Provider
from envs.system.processes import ignore
from envs.system.stopping import Stop
from testbed.index import Handler, sdist, wheel
from tests.support.command import verdicts
from tests.support.widget import BAD, GOOD

CUTOFF = datetime.now(UTC) - timedelta(days=1)
WHEEL_NAME, WHEEL_DATA = wheel("widget", "1.0", "")
DIGEST = hashlib.sha256(WHEEL_DATA).digest()


def truncated(data):
    return data[: len(data) // 2]


DAMAGE = {
    "a page's URL": ("simple-*/**/widget.rkyv", lambda data: data.replace(b"http://", b"qqtp://", 1)),
    "a page's hash": ("simple-*/**/widget.rkyv", lambda data: data.replace(DIGEST, DIGEST[::-1])),
    "a truncated page": ("simple-*/**/widget.rkyv", truncated),
    "a downloaded wheel's record": ("wheels-*/**/widget/*.http", truncated),
    "a wheel's metadata": ("wheels-*/**/widget/*.msgpack", truncated),
    "a local wheel's record": ("wheels-*/**/gear/*.rev", truncated),
    "an unpacked wheel": ("archive-*/*/widget-1.0.dist-info/WHEEL", lambda _: b""),
    "an unreadable file": ("archive-*/*/widget-1.0.dist-info/WHEEL", lambda _: b"\xff\xc1"),
    "unreadable metadata": ("archive-*/*/widget-1.0.dist-info/METADATA", lambda _: b"\xff\xc1"),
    "an unreadable list of files": ("archive-*/*/widget-1.0.dist-info/RECORD", lambda _: b"\xff\xc1"),
}


@pytest.fixture
def build(index, folder, monkeypatch):
    """Builds widget 1.0 as a new hunt would. As real indexes do, this one lets uv keep what it has sent."""
    end_headers = Handler.end_headers

    def end_with_leave_to_keep(handler):
        handler.send_header("Cache-Control", "max-age=600")
        end_headers(handler)

    monkeypatch.setattr(Handler, "end_headers", end_with_leave_to_keep)
    index.upload((WHEEL_NAME, WHEEL_DATA))
    name, data = wheel("gear", "1.0", "")
    (folder / name).write_bytes(data)
    config = pip_config.load()
    request = Request(target=Target("widget"), indexes=config.complete(Indexes(find_links=(str(folder),))))
    python = pythons.installed()[0]

    def build():
        recipe = Recipe("1.0", (python.series,), CUTOFF, undeclared=("gear",))
        with closing(Provider(request, {python.series: python}, config)) as provider:
            return provider.build(recipe, Stop(), ignore)

    return build


def damage(home, kind):
    pattern, change = DAMAGE[kind]
    records = list((home / "cache/uv").glob(pattern))
    assert records
    for record in records:
        data = record.read_bytes()
        assert change(data) != data
        record.write_bytes(change(data))
    shutil.rmtree(home / "cache/envs")
    shutil.rmtree(home / "cache/resolutions")


@pytest.mark.parametrize("kind", DAMAGE)
def test_the_next_hunt_repairs_it(build, home, kind):
    assert build().error is None
    damage(home, kind)
    assert build().error is None


@pytest.mark.parametrize("columns", ["30", "70"])
def test_the_width_of_the_terminal_does_not_matter(build, home, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", columns)
    build()
    damage(home, "an unreadable file")
    assert build().error is None


@pytest.mark.parametrize("name", ["WHEEL", "RECORD", "METADATA"])
def test_a_missing_file_is_fetched_again(build, home, name):
    build()
    damage(home, "a truncated page")
    (file,) = home.glob(f"cache/uv/archive-*/*/widget-1.0.dist-info/{name}")
    file.unlink()
    assert build().error is None


@pytest.mark.parametrize("trouble", ["failed to read from file", "failed to open file", "a new wording of"])
@pytest.mark.parametrize("cache", ["/home/ann/firstbad/cache/uv/", "uv/", "C:\\firstbad\\uv\\"])
def test_any_failure_that_names_a_file_of_the_cache_is_damage_however_it_is_wrapped(trouble, cache):
    log = (
        "error: Failed to install: widget-1.0-py3-none-any.whl (widget==1.0)\n"
        f"  cause: {trouble} `{cache}archive-v0/Xy1/widget-1.0.dist-info/WHEEL`: it cannot be"
    )
    for width in range(25, 140):
        lines = [textwrap.fill(line, width, subsequent_indent="    ") for line in log.splitlines()]
        assert uv_messages.cause_of("\n".join(lines)) is uv_messages.Cause.CACHE
        assert uv_messages.corrupt_packages("\n".join(lines)) == {"widget"}


@pytest.mark.parametrize("files", [{"README": "no project"}, {"pyproject.toml": "[build-system"}])
def test_a_broken_source_is_the_releases_fault_though_it_lies_in_the_cache(files, index, firstbad):
    index.upload(sdist("widget", "1.1", "", files))
    index.publish("widget", "1.0", GOOD, days_ago=200)
    index.publish("widget", "1.2", BAD, days_ago=50)
    assert verdicts(firstbad.hunt()) == {"1.0": "good", "1.1": "skip", "1.2": "bad"}


def test_several_hunts_repair_it_side_by_side(build, home):
    build()
    damage(home, "a local wheel's record")
    with ThreadPoolExecutor() as pool:
        builds = [pool.submit(build) for _ in range(3)]
    assert [one.result().error for one in builds] == [None, None, None]


def test_an_index_that_is_really_down_costs_no_wheel(build, home, index, monkeypatch):
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    build()
    unpacked = set(home.glob("cache/uv/archive-*/*"))
    damage(home, "a page's URL")
    index.trouble = lambda path: 503
    with pytest.raises(Unavailable, match="the index is down"):
        build()
    assert set(home.glob("cache/uv/archive-*/*")) == unpacked
