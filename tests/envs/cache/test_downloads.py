"""Each file is fetched and unpacked once, from an index without caching headers, ranges or metadata."""

import hashlib
from collections import Counter

import pytest

from bisect_core.model.errors import Unavailable
from testbed.index import Handler, wheel
from tests.support.building import MEGABYTES, build_all, provider_of_widget, source_in

GEAR = "/files/gear-1.0-py3-none-any.whl"


@pytest.fixture
def fetched(index, folder, monkeypatch):
    """Publishes four releases that share gear, and counts how often each file is sent."""
    counts = Counter()
    do_get = Handler.do_GET

    def count(handler):
        counts[handler.path] += 1
        do_get(handler)

    monkeypatch.setattr(Handler, "do_GET", count)
    index.publish("gear", "1.0", "first = 1", files=MEGABYTES)
    index.history("", "", "", "", requires=["gear"])
    return counts


def unpacked(home, name):
    return len(list(home.glob(f"cache/uv/archive-*/*/{name}")))


@pytest.mark.parametrize("source", ["index", "find-links"])
def test_workers_and_later_hunts_share_one_download(index, fetched, home, source):
    indexes = {}
    if source == "find-links":
        digests = {name: hashlib.sha256(upload.data).hexdigest() for name, upload in index.files.items()}
        links = [f'<a href="/files/{name}#sha256={digest}">{name}</a>' for name, digest in digests.items()]
        index.pages["/links.html"] = "".join(links)
        indexes = {"no_index": True, "find_links": (f"http://{index.address}/links.html",)}

    with provider_of_widget(**indexes) as provider:
        builds = build_all(provider, "1.0", "1.1", "1.2")
    with provider_of_widget(**indexes) as provider:
        (later,) = build_all(provider, "1.3")

    assert fetched[GEAR] == 2  # the resolver has nowhere else to read what it requires
    assert unpacked(home, "gear") == 1
    assert sum(build.downloaded for build in builds) == pytest.approx(2_000_000, rel=0.05)
    assert later.downloaded == 0


def test_a_file_without_a_hash_is_read_once_in_each_hunt_to_see_whether_it_has_changed(index, fetched, home):
    index.pages["/links.html"] = "".join(f'<a href="/files/{name}">{name}</a>' for name in index.files)
    indexes = {"no_index": True, "find_links": (f"http://{index.address}/links.html",)}
    with provider_of_widget(**indexes) as provider:
        builds = build_all(provider, "1.0", "1.1", "1.2")
        assert provider.try_resolving(["gear"], *provider.pythons) == {"gear": "1.0"}
    assert [package.name for build in builds for package in build.packages] == ["gear", "widget"] * 3
    assert fetched[GEAR] == 3  # to unpack it, to hash it, and to read what it requires
    assert unpacked(home, "gear") == 1

    index.publish("gear", "1.0", "second = 1")
    with provider_of_widget(**indexes) as provider:
        (build,) = build_all(provider, "1.0")
        assert "second" in source_in(provider, build, "gear")


@pytest.mark.parametrize("needed_before", [[], ["nonexistent"]])
def test_a_file_that_was_replaced_is_fetched_again_with_its_new_needs(index, fetched, needed_before):
    index.publish("gear", "1.0", "first = 1", requires=needed_before)
    with provider_of_widget() as provider:
        if needed_before:
            assert provider.try_resolving(["gear"], *provider.pythons) is None
        else:
            build_all(provider, "1.0")

    index.publish("cog", "1.0")
    index.publish("gear", "1.0", "second = 1", requires=["cog"])
    with provider_of_widget() as provider:
        (build,) = build_all(provider, "1.0")
        assert "second" in source_in(provider, build, "gear")
    assert "cog" in [package.name for package in build.packages]


def test_two_indexes_with_one_file_name_stay_apart(index, feed, fetched):
    feed.upload(wheel("widget", "1.0", "cuda = 13"))
    for url, is_thirteen in ((index.url, False), (feed.url, True), (index.url, False)):
        with provider_of_widget(index_url=url) as provider:
            (build,) = build_all(provider, "1.0")
            assert ("cuda = 13" in source_in(provider, build, "widget")) is is_thirteen


def test_a_download_that_broke_off_is_not_kept(index, fetched, monkeypatch):
    def break_off(handler):
        body = handler._begin_response()
        is_install = handler.path == GEAR and fetched[GEAR] > 0
        fetched[handler.path] += 1
        handler.wfile.write(body[: len(body) // 2] if is_install else body)

    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    with monkeypatch.context() as patch, provider_of_widget() as provider:
        patch.setattr(Handler, "do_GET", break_off)
        with pytest.raises(Unavailable):
            build_all(provider, "1.0")
    with provider_of_widget() as provider:
        (build,) = build_all(provider, "1.0")
        assert "first" in source_in(provider, build, "gear")
