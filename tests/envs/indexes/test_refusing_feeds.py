"""Feeds that answer 401 for a package that they lack, beside those that want a password."""

import pytest

from bisect_core.model.errors import LoginRefused, Unavailable
from bisect_core.model.request import Indexes
from envs.indexes import pip_config
from envs.indexes.simple_api import list_releases, list_releases_of_each


@pytest.fixture
def both(index, feed):
    index.publish("gear", "1.0")
    index.publish("widget", "1.0")
    feed.publish("widget", "2.0")
    return Indexes(index.url, (feed.url,))


def test_a_feed_that_serves_one_package_only_lacks_another(both):
    found = list_releases_of_each(["gear", "typo", "widget"], both, pip_config.load())
    assert [len(releases) for releases in found.values()] == [1, 0, 2]


def test_so_does_one_that_lists_its_packages(both, feed):
    feed.trouble = lambda path: 401 if "gear" in path else None
    assert len(list_releases("gear", both, pip_config.load())) == 1


def test_a_bad_password_is_not_hidden_by_a_namesake_elsewhere(both, feed):
    assert len(list_releases("widget", both, pip_config.load())) == 2
    feed.login = "ann:changed"
    for name in ("widget", "gear"):
        with pytest.raises(LoginRefused):
            list_releases(name, both, pip_config.load())


def test_a_feed_that_is_the_only_index_is_said_to_lack_the_package(both, feed):
    with pytest.raises(Unavailable, match="lacks gear"):
        list_releases_of_each(["gear", "widget"], Indexes(feed.url), pip_config.load())
