"""Locks as uv writes them."""

import pytest

from bisect_core.model.environments import Package
from envs.install.pylock import Lock

HEADER = 'lock-version = "1.0"\ncreated-by = "uv"\n'


@pytest.mark.parametrize("filename", ["Twisted-1.0.post1.tar.bz2", "Twisted-1.0-1.tar.gz"])
def test_an_old_source_archive_that_the_standard_forbids(filename):
    entry = f"""
        [[packages]]
        name = "twisted"
        version = "1.0.post1"
        sdist = {{ url = "http://localhost/{filename}", size = 7, hashes = {{ sha256 = "00" }} }}
    """
    lock = Lock("3.11", HEADER + entry)
    assert lock.built == [Package("twisted", "1.0.post1")]


def test_a_lock_of_nothing():
    assert Lock("3.11", HEADER).packages == ()
