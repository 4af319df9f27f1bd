"""The cache's size and its limit are in the bytes that `du` counts."""

import os
import subprocess

import pytest

from app.actions import doctor
from envs.cache.environment_cache import USING_UV, Cache
from envs.system.stopping import Stop
from tests.support.building import MEGABYTES, build_all, provider_of_widget
from tests.support.platforms import posix

pytestmark = posix


def du(home):
    printed = subprocess.run(["du", "-sk", home / "cache"], capture_output=True, text=True, check=True)
    return int(printed.stdout.split()[0]) * 1024


def leave(home, path):
    """Put two megabytes in the cache that were last used long ago."""
    file = home / "cache" / path
    file.parent.mkdir(parents=True)
    file.write_bytes(os.urandom(2_000_000))
    os.utime(file, (10**9, 10**9))
    return file


def test_the_size_and_the_limit_agree_with_du(index, folder, home, monkeypatch):
    def hunt(version):
        with provider_of_widget() as provider:
            build_all(provider, version)

    index.publish("gear", "1.0", files={"gear/data.txt": "x" * 2_000_000})
    index.history("", "", "", requires=["gear"], files=MEGABYTES)
    leftovers = [leave(home, "repos/repo-1/used"), leave(home, "uv/archive-v0/unused/data")]
    hunt("1.0")
    hunt("1.1")
    assert doctor.usage().size == pytest.approx(du(home), rel=0.01)
    assert 10_000_000 < du(home) < 12_000_000

    monkeypatch.setenv("FIRSTBAD_CACHE_LIMIT", "8MB")
    hunt("1.2")
    assert 6_000_000 < du(home) <= 8_000_000
    assert not any(file.exists() for file in leftovers)
    titles = [entry.manifest.title.split(" on ")[0] for entry in doctor.usage().environments]
    assert titles == ["widget 1.1", "widget 1.2"]

    assert len(doctor.prune(0)) == 2
    assert du(home) < 100_000


def test_no_wheel_is_taken_from_under_an_install(home):
    wheel = leave(home, "uv/archive-v0/one/data")
    with Cache().claim(USING_UV, Stop()):
        doctor.prune(0)
    assert wheel.exists()
    doctor.prune(0)
    assert not wheel.exists()
