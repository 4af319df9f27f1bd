"""Hunts between lock files, conda's exports and their kin: on which Python, and with what installed."""

import pytest

from app.inputs.ranges.preparation import prepare
from bisect_core.model.request import Indexes, Request, Script, Setup, Target, Workload
from testbed.index import Index, wheel
from tests.support.command import packages
from tests.support.interpreters import OWN_SERIES, SERIES, older_python
from tests.support.lock_files import commit, uv_lock
from tests.support.widget import BAD, GOOD, SCRIPT


@pytest.fixture
def ends(folder, monkeypatch):
    """Prepares a hunt between two texts, and returns its listing."""
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)

    def ends(good, bad, offer=lambda _: False, indexes=None, **setup):
        (folder / "good").write_text(good)
        (folder / "bad").write_text(bad)
        workload = Workload(folder=str(folder), script=Script("repro.py", SCRIPT))
        request = Request(
            Target(good="good", bad="bad"), workload, Setup(**setup), indexes=indexes or Indexes()
        )
        return prepare(request, offer=offer)[1]

    return ends


def pythons_of(listing):
    return [candidate.recipe.pythons[0] for candidate in listing.candidates]


def test_a_lock_in_the_history_and_a_remedy_after_the_next_commit(index, firstbad, folder):
    index.history(BAD, BAD, GOOD, GOOD)
    index.publish("shop", "0.1", "raise SystemExit('a stranger')")
    old = commit(folder, {"uv.lock": uv_lock({"widget": "1.0"})})
    (folder / "uv.lock").write_text(uv_lock({"widget": "1.3"}))
    swap = firstbad.run("--good", "HEAD:uv.lock", "--quick")["remedies"][0]["args"]
    assert {"uv.lock", f"{old}:uv.lock"} <= set(swap)

    commit(folder, {})
    result = firstbad.json(*swap)
    assert result["blame"] == {"package": "widget", "last_good": "1.2", "first_bad": "1.1"}
    assert packages(firstbad, "good") == {"widget": "1.3"}


def test_condas_own_packages_are_not_looked_up_and_what_a_wheel_needs_is_added(index, firstbad, folder):
    index.history(GOOD, BAD, requires=["runtime"])
    for name in ("tk", "libfoo", "mystery", "runtime", "torch"):
        index.publish(name, "1.0")
    index.publish("gear", "1.0")
    rows = "tk 1.0 h1_0\nlibfoo 1.{0} h1_0\nmystery 7.0 py_0\npytorch 1.0 cpu_0\ngear 1.{0} py_0\nwidget 1.{0} py_0\n"
    (folder / "old").write_text(rows.format(0))
    (folder / "new").write_text(rows.format(1))
    result = firstbad.run("--good", "old", "--bad", "new", "--quick")
    assert result["blame"]["package"] == "widget"
    assert "Conda's own packages were left out, so the change in libfoo was not tested." in result["message"]
    assert packages(firstbad, "bad") == {"gear": "1.0", "runtime": "1.0", "torch": "1.0", "widget": "1.1"}
    assert not [path for path in index.requests if "tk" in path or "libfoo" in path]


def test_an_import_alone_does_not_vouch_for_the_namesake_of_condas_package(index, ends):
    index.publish("widget", "9.0", "raise SystemExit('a stranger')")
    index.history(GOOD, GOOD, name="gear")
    listing = ends("widget 1.0 py_0\ngear 1.0 py_0", "widget 1.1 py_0\ngear 1.1 py_0")
    for candidate in listing.candidates:
        assert [package.name for package in candidate.recipe.held] == ["gear"]
        assert not candidate.recipe.undeclared


def test_a_lock_brings_its_own_index_whose_login_is_not_saved(index, firstbad, folder):
    private = Index()
    private.login = "me:hunter22"
    private.history(GOOD, BAD)
    for name, version in (("old", "1.0"), ("new", "1.1")):
        url = private.url.replace("://", "://me:hunter22@")
        (folder / name).write_text(uv_lock({"widget": version}).replace("../gone", url))
    try:
        assert firstbad.run("--good", "old", "--bad", "new", "--quick")["first_bad"] == "1.1"
    finally:
        private.close()
    assert "hunter22" not in firstbad("report", "last").stdout


def test_what_a_past_file_leaves_open_is_of_its_day(index, firstbad, folder):
    index.history(GOOD, GOOD, BAD, BAD)
    day = f"{index.files['widget-1.1-py3-none-any.whl'].uploaded:%F}"
    commit(folder, {"requirements.txt": "widget>=1"}, date=day)
    assert firstbad.run("--good", "HEAD:requirements.txt", "--quick")["first_bad"] == "1.2"


def test_with_a_package_the_files_give_its_versions(index, firstbad, folder):
    index.history(GOOD, GOOD, BAD, GOOD)
    commit(folder, {"uv.lock": uv_lock({"widget": "1.0"})})
    commit(folder, {"uv.lock": uv_lock({"widget": "1.2"})})
    assert firstbad.run("--package", "widget", "--good", "HEAD~:uv.lock", "--quick")["first_bad"] == "1.2"


def test_freezes_with_old_pure_packages_run_on_the_users_python(index, ends):
    index.history(GOOD, BAD)
    index.publish("six", "1.0", days_ago=3000)
    assert pythons_of(ends("widget==1.0\nsix==1.0", "widget==1.1\nsix==1.0")) == [OWN_SERIES] * 2


@older_python
def test_a_backport_tells_the_python_by_being_there_or_not(index, ends):
    oldest = SERIES[0]
    index.history(GOOD, BAD, requires=[f"backport; python_version <= '{oldest}'"])
    index.publish("backport", "1.0")
    assert pythons_of(ends("widget==1.0\nbackport==1.0", "widget==1.1")) == [oldest, OWN_SERIES]


@older_python
def test_wheels_in_a_folder_tell_it_too(ends, folder):
    needs = [f"backport; python_version <= '{SERIES[0]}'"]
    for name, version, requires in (
        ("widget", "1.0", needs),
        ("widget", "1.1", needs),
        ("backport", "1.0", []),
    ):
        file_name, content = wheel(name, version, "", requires)
        (folder / file_name).write_bytes(content)
    indexes = Indexes(find_links=(str(folder),), no_index=True)
    assert pythons_of(ends("widget==1.0\nbackport==1.0", "widget==1.1", indexes=indexes)) == [
        SERIES[0],
        OWN_SERIES,
    ]


@older_python
def test_an_end_that_says_nothing_shares_the_others_python(index, ends, folder):
    index.history(GOOD, BAD)
    conda = f"python {SERIES[0]}.1 h1_0\nwidget 1.0 py_0"
    assert pythons_of(ends(conda, "widget==1.1")) == [SERIES[0]] * 2
    assert pythons_of(ends(conda, uv_lock({"widget": "1.1"}, f"=={OWN_SERIES}.*"))) == [SERIES[0], OWN_SERIES]
    chosen = ends(conda, "widget==1.1", python=OWN_SERIES)
    assert chosen.notes == (f"The good environment had Python {SERIES[0]}, and ran on {OWN_SERIES}.",)
    (folder / ".python-version").write_text(SERIES[0])
    assert pythons_of(ends("widget==1.0", "widget==1.1")) == [SERIES[0]] * 2


def test_a_missing_python_is_offered(index, ends):
    missing = next((f"3.{minor}" for minor in range(8, 15) if f"3.{minor}" not in SERIES), None)
    if missing is None:
        pytest.skip("needs an interpreter to be missing")
    index.history(GOOD, BAD)
    offered = []
    lock = uv_lock({"widget": "1.0"}, f"=={missing}.*")
    listing = ends(lock, lock.replace('"1.0"', '"1.1"'), offer=lambda wish: offered.append(wish.version))
    assert offered == [missing]
    assert f"add --fetch-python to download Python {missing}" in listing.notes[0]
