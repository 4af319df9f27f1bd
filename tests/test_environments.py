"""Indexes, dependencies, interpreters and the cache."""

import os
import sqlite3
import subprocess
import sys
import threading
import time
import zlib
from datetime import UTC, datetime

import pytest
from packaging.tags import Tag
from packaging.version import Version

from bisect_core.candidates import recipes
from bisect_core.candidates.releases import File, Release, span
from bisect_core.model.errors import MissingPython
from bisect_core.model.request import Request, Target, Workload
from envs.install import bytecode, pythons
from envs.system.file_locks import Claims
from envs.system.home import cache_folder
from envs.system.stopping import Stop
from tests.conftest import BAD, ENDS, GOOD, SCRIPT, WRONG
from tests.index import backend, sdist, wait_until, wheel

SERIES = sorted((python.series for python in pythons.installed()), key=Version)
two_pythons = pytest.mark.skipif(len(SERIES) < 2, reason="needs two interpreters")
OWN_SERIES = f"3.{sys.version_info.minor}"
older_python = pytest.mark.skipif(SERIES[0] == OWN_SERIES, reason="needs an older interpreter")
USES_GEAR = "from gear import spin"
FAILS_ON_OWN = f"import sys\ndef spin():\n    assert sys.version_info[1] != {OWN_SERIES[2:]}\n    return 0"


def packages(firstbad, candidate):
    return firstbad.json("show", "last", candidate)["environments"][0]["packages"]


def saved_text(firstbad):
    """All that is saved of the hunts, unpacked."""
    rows = [
        sqlite3.connect(path).execute("SELECT body FROM entries")
        for path in firstbad.home.glob("hunts/*.sqlite")
    ]
    return b"".join(zlib.decompress(body) for found in rows for (body,) in found).decode()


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


def test_credentials_work_and_are_never_kept(index, firstbad):
    index.login = "me:hunter2secret"
    index.history(GOOD, GOOD, BAD)
    url = f"http://me:hunter2secret@{index.address}/simple"
    script = f"import os\nprint(os.environ['API_TOKEN'], {url!r})\n{SCRIPT}"
    given = ("--index-url", url, "--env", "API_TOKEN=tok-12345678")
    assert firstbad.hunt(*given, "--max-runs", "3", script=script)["status"] == "inconclusive"
    assert "API_TOKEN" in firstbad.refusal("resume", "last", "--max-runs", "100")
    resumed = firstbad("resume", "last", *given)
    assert "1.2 is the first bad" in resumed.stdout
    files = b"".join(
        path.read_bytes() for path in firstbad.home.rglob("*") if path.is_file() and not path.is_symlink()
    )
    said = [saved_text(firstbad), firstbad("report", "last").stdout, resumed.stdout, resumed.stderr]
    everything = "".join(said) + files.decode(errors="ignore")
    assert "hunter2secret" not in everything
    assert "tok-12345678" not in everything


def test_dependencies_are_those_of_a_week_after_each_release(index, firstbad):
    index.publish("gear", "1.0", GOOD, days_ago=300)
    index.publish("gear", "1.5", BAD, days_ago=25)
    index.publish("gear", "2.0", "raise ImportError('too new')", days_ago=1)
    index.history(*[USES_GEAR] * 4, requires=["gear"])
    result = firstbad.hunt()
    assert (result["first_bad"], result["blame"]) == ("1.2", None)
    assert "gear 1.0 → 1.5" in result["message"]
    assert firstbad.hunt("--deps", "latest")["status"] == "no-difference"


def test_a_bug_that_takes_todays_dependencies_is_put_down_to_them(index, firstbad):
    index.publish("gear", "1.0", GOOD, days_ago=300)
    index.publish("gear", "2.0", BAD, days_ago=1)
    index.history(USES_GEAR, USES_GEAR, requires=["gear"])
    result = firstbad.hunt()
    assert result["status"] == "inconclusive"
    assert "Today's dependencies are the difference" in result["message"]
    assert "gear 1.0 → 2.0" in result["message"]


def test_the_hunt_goes_on_with_todays_dependencies_where_they_tell_the_ends_apart(index, firstbad):
    index.publish("gear", "1.0", GOOD, days_ago=300)
    index.publish("gear", "2.0", BAD, days_ago=1)
    index.history(GOOD, GOOD, USES_GEAR, USES_GEAR, requires=["gear"])
    result = firstbad.hunt()
    assert result["first_bad"] == "1.2"
    assert "takes today's dependencies" in result["message"]


@pytest.mark.parametrize("requirement", ["tool==2.0", "tool"])
def test_the_cutoff_spares_what_the_user_asks_for_and_what_that_needs(index, firstbad, requirement):
    index.publish("gear", "1.0", days_ago=300)
    index.publish("gear", "2.0", days_ago=1)
    index.publish("bolt", "1.0", days_ago=1)
    index.publish("tool", "2.0", days_ago=1, requires=["bolt"])
    index.history(GOOD, BAD, requires=["gear"])
    assert firstbad.hunt("--with", requirement)["first_bad"] == "1.1"
    assert packages(firstbad, "1.0") == {"widget": "1.0", "gear": "1.0", "tool": "2.0", "bolt": "1.0"}


def test_a_dependency_on_an_index_without_dates_is_still_found(index, firstbad, folder):
    name, data = wheel("gear", "1.0", "")
    (folder / "private/gear").mkdir(parents=True)
    (folder / "private/gear" / name).write_bytes(data)
    (folder / "private/gear/index.html").write_text(f'<a href="{name}">{name}</a>')
    index.history(GOOD, BAD, requires=["gear"])
    result = firstbad.hunt("--extra-index-url", (folder / "private").as_uri())
    assert result["first_bad"] == "1.1"
    assert "no dates for gear" in result["message"]


def test_needs_come_from_a_file_as_powershell_saves_it_and_from_the_header(index, firstbad, folder):
    for name in ("gear", "bolt", "nut"):
        index.publish(name, "1.0", days_ago=300)
    index.history(GOOD, BAD)
    name, data = wheel("local", "1.0", "")
    (folder / name).write_bytes(data)
    (folder / "more.txt").write_text(f"nut\n./{name}")
    text = "# mine\r\nWidget==1.1\r\ngear==1.0 \\\r\n  --hash=sha256:00  # why\r\n-r more.txt\r\n"
    (folder / "needs.txt").write_bytes(text.encode("utf-16"))
    script = (
        '# /// script\n# dependencies = ["bolt", "widget>=1.1"]\n# ///\nimport gear, bolt, nut, local\n'
        + SCRIPT
    )
    assert firstbad.hunt("-r", "needs.txt", script=script)["first_bad"] == "1.1"


def test_a_well_known_package_that_the_good_end_forgot_to_require_is_added(index, firstbad):
    index.publish("six", "1.0", days_ago=300)
    index.history(f"import six\n{GOOD}", f"import six\n{GOOD}", BAD)
    result = firstbad.hunt()
    assert result["first_bad"] == "1.2"
    assert "six was added" in result["message"]


def test_source_is_built_only_where_there_is_no_wheel_even_a_late_one(index, firstbad):
    index.upload(sdist("gear", "1.0", "origin = 'source'"), days_ago=300)
    index.publish("gear", "1.0", "origin = 'wheel'", days_ago=1)
    index.publish("widget", "1.0", f"import gear\nassert gear.origin == 'wheel'\n{GOOD}", requires=["gear"])
    index.upload(sdist("widget", "1.1", BAD))
    result = firstbad.hunt()
    assert (result["last_good"], result["first_bad"]) == ("1.0", "1.1")
    assert "Built from source, for want of a wheel: widget 1.1." in result["message"]


def test_source_from_before_any_usable_setuptools_is_built_with_the_oldest_one(index, firstbad):
    def days_since(*date):
        return (datetime.now(UTC) - datetime(*date, tzinfo=UTC)).days

    legacy = backend("widget", "1.0", GOOD) + "import sys; __legacy__ = sys.modules[__name__]"
    index.publish(
        "setuptools", "40.8.0", "", days_since(2019, 2, 5), files={"setuptools/build_meta.py": legacy}
    )
    index.publish("setuptools", "46.0.0", "raise ImportError('Feature is gone')")
    index.upload(sdist("widget", "1.0", GOOD, {"setup.py": ""}), days_since(2017, 3, 7))
    index.publish("widget", "1.1", BAD)
    assert firstbad.hunt("--python", sys.executable)["last_good"] == "1.0"


@two_pythons
def test_a_step_between_two_interpreters_with_none_in_common_is_inconclusive(index, firstbad):
    index.publish("widget", "1.0", GOOD, python=f"=={SERIES[0]}.*")
    index.publish("widget", "1.1", BAD, python=f"=={SERIES[-1]}.*")
    result = firstbad.hunt()
    assert (result["status"], result["first_bad"]) == ("inconclusive", None)
    assert "no interpreter here installs both" in result["message"]


@two_pythons
@pytest.mark.parametrize("is_the_release", [True, False])
def test_a_step_between_two_interpreters_is_checked_on_a_common_one(index, firstbad, is_the_release):
    old, new = SERIES[0], SERIES[-1]
    on_new = f"import sys\ndef spin():\n    assert sys.version_info[1] != {new[2:]}"
    index.publish("gear", "1.0", days_ago=300, tag=f"cp3{old[2:]}-none-any")
    index.publish("widget", "1.0", GOOD if is_the_release else on_new, requires=["gear"])
    index.publish("widget", "1.1", BAD if is_the_release else on_new)
    result = firstbad.hunt()
    assert result["status"] == ("found" if is_the_release else "inconclusive")
    assert f"on Python {old}" in result["message"]


@two_pythons
def test_a_step_that_was_confirmed_on_one_interpreter_can_be_tried_on_others(index, firstbad):
    old, new = SERIES[0], SERIES[-1]
    born = recipes.release_date_of_python(int(old[2:]))
    index.publish("widget", "1.0", GOOD, (datetime.now(UTC) - born).days - 100)
    index.publish("widget", "1.1", BAD, days_ago=1, python=f">={SERIES[1]}")
    assert "confirmed on Python" in firstbad.hunt()["message"]
    tried = dict.fromkeys([old, SERIES[1], new])
    rows = firstbad.json("grid", "last", "--vary", "python=" + ",".join(tried))["rows"]
    assert [row["bad"] for row in rows] == ["skip", *["bad"] * (len(tried) - 1)]


def old_releases(index, *codes):
    """Of a time before the interpreter of the tests, and with a dependency that has since dropped the old one."""
    index.publish("gear", "1.0", GOOD, days_ago=4000)
    index.publish("gear", "2.0", BAD, days_ago=1, python=f">={OWN_SERIES}")
    born = recipes.release_date_of_python(int(SERIES[0][2:]))
    for minor, code in enumerate(codes):
        days_ago = (datetime.now(UTC) - born).days - 100 - minor
        index.publish("widget", f"1.{minor}", code, days_ago, requires=["gear"])


@older_python
def test_a_dependency_that_the_old_interpreter_holds_back_is_found_on_the_users(index, firstbad):
    old_releases(index, USES_GEAR, USES_GEAR)
    result = firstbad.run(*ENDS, "--timeout", "20")
    assert result["blame"] == {"package": "gear", "last_good": "1.0", "first_bad": "2.0"}


@older_python
def test_the_hunt_goes_on_with_the_users_interpreter_where_that_tells_the_ends_apart(index, firstbad):
    old_releases(index, GOOD, GOOD, FAILS_ON_OWN, FAILS_ON_OWN)
    result = firstbad.hunt()
    assert result["first_bad"] == "1.2"
    assert f"on Python {OWN_SERIES}" in result["message"]


@older_python
def test_a_failure_that_comes_with_the_users_interpreter_alone_blames_no_package(index, firstbad):
    old_releases(index, FAILS_ON_OWN, FAILS_ON_OWN)
    result = firstbad.run(*ENDS)
    assert (result["status"], result["blame"]) == ("no-difference", None)
    assert f"But on Python {OWN_SERIES}, with today's dependencies, 1.1 raises" in result["message"]


def python(minor):
    return recipes.Python(
        f"3.{minor}.0", frozenset({Tag("py3", "none", "any"), Tag(f"cp3{minor}", "abi", "os")})
    )


def release(version, year, requires=None, minors=()):
    tags = [Tag(f"cp3{minor}", "abi", "os") for minor in minors] or [Tag("py3", "none", "any")]
    uploaded = datetime(year, 6, 1, tzinfo=UTC)
    return Release(
        Version(version), tuple(File(str(tag), frozenset({tag}), requires, uploaded) for tag in tags)
    )


@pytest.mark.parametrize(
    ("releases", "expected"),
    [
        ([release("1", 2020), release("2", 2024, ">=3.7")], ["3.8", "3.8"]),
        ([release("1", 2019), release("2", 2021), release("3", 2024, ">=3.8")], ["3.7", "3.8", "3.8"]),
        ([release("1", 2020, minors=[7, 8]), release("2", 2024, minors=[10, 12])], ["3.8", "3.12"]),
        ([release("1", 2012), release("2", 2013)], ["3.7", "3.7"]),
    ],
)
def test_each_release_gets_an_interpreter_of_its_time_and_the_range_as_few_as_can_be(releases, expected):
    listing = recipes.make_listing(
        releases,
        Request(target=Target(package="w", good="1"), workload=Workload(folder=".")),
        list(map(python, (12, 10, 8, 7))),
    )
    assert [candidate.recipe.pythons[0] for candidate in listing.candidates] == expected


def test_a_missing_interpreter_is_offered():
    releases = [release("1", 2021, minors=[8, 9]), release("2", 2022, minors=[9, 12])]
    with pytest.raises(MissingPython, match=r"--fetch-python to download Python 3\.9") as caught:
        recipes.check_pythons(
            releases,
            Request(target=Target(package="w", good="1"), workload=Workload(folder=".")),
            [python(12)],
            [python(8), python(9)],
        )
    assert caught.value.essential


def test_an_end_may_be_a_date():
    releases = [release(str(year), year) for year in range(2019, 2025)]
    chosen = span(
        releases,
        Request(
            target=Target(package="w", good="2020-12-31", bad="2023-05-31"), workload=Workload(folder=".")
        ),
    )
    assert [str(one.version) for one in chosen] == ["2020", "2021", "2022"]


def test_a_second_hunt_reuses_the_environments(index, firstbad):
    index.history(GOOD, GOOD, WRONG, WRONG)
    firstbad.hunt()
    index.requests.clear()
    assert firstbad.hunt(script="import widget\nassert widget.spin() == 0")["first_bad"] == "1.2"
    assert index.requests == ["/simple/widget/"]


def test_a_script_that_changes_its_environment_leaves_no_trace_in_any_other(index, firstbad):
    index.publish("gear", "1.0", "state = 'clean'", days_ago=300)
    index.history(GOOD, GOOD, GOOD, BAD, requires=["gear"])
    vandal = (
        "import gear, os\nassert gear.state == 'clean'\n"
        "open(gear.__file__, 'a').write('state = None')\n"
        "open(os.path.dirname(gear.__file__) + '/extra.py', 'x')\n"
    )
    assert firstbad.hunt(script=vandal + SCRIPT)["first_bad"] == "1.3"
    assert firstbad.hunt(script="import gear\nassert gear.state == 'clean'\n" + SCRIPT)["first_bad"] == "1.3"


def test_an_install_that_was_killed_is_not_trusted(index, firstbad):
    index.history(GOOD, GOOD, BAD)
    index.trouble = lambda path: (
        time.sleep(30) if path.startswith("/files") and list(cache_folder().glob("envs/*")) else None
    )
    process = firstbad.start("run", "repro.py", *ENDS)
    wait_until(lambda: list(cache_folder().glob("envs/*/pylock.toml")))
    process.kill()
    index.trouble = lambda path: None
    assert firstbad.json("resume", "last")["first_bad"] == "1.2"


@pytest.mark.skipif(os.name != "posix", reason="needs ulimit")
def test_a_full_disk_is_no_verdict(index, firstbad, monkeypatch):
    index.history(GOOD, GOOD, BAD)
    index.publish("widget", "1.1", GOOD + "\n#" + "x" * 3_000_000)
    with monkeypatch.context() as patch:
        patch.setattr(
            firstbad,
            "command",
            ("sh", "-c", 'trap "" XFSZ; ulimit -f 2000; exec "$@"', "sh", *firstbad.command),
        )
        assert "firstbad resume" in firstbad.refusal("run", "repro.py", *ENDS)
    assert firstbad.json("resume", "last")["first_bad"] == "1.2"


def test_two_hunts_at_once_share_the_cache(index, firstbad):
    index.history(GOOD, GOOD, GOOD, BAD, BAD)
    hunts = [firstbad.start("run", "repro.py", *ENDS) for _ in range(2)]
    assert all(hunt.communicate()[0].startswith("widget 1.3 is the first bad") for hunt in hunts)


def test_the_cache_evicts_the_least_recently_used_and_never_what_is_in_use(index, firstbad, folder):
    def titles():
        return [entry["title"].split(" on ")[0] for entry in firstbad.json("cache")["environments"]]

    for name in ("older", "widget"):
        index.history(*(f"{code}\n#{'x' * 10**6}" for code in (GOOD, BAD)), name=name)
        firstbad.hunt("--package", name, script=SCRIPT.replace("widget", name))
    firstbad("cache", "--limit", "2.5MB")
    assert sorted(titles()) == ["widget 1.0", "widget 1.1"]

    (folder / "wait.py").write_text("import time, widget\nopen('running', 'w')\ntime.sleep(60)")
    firstbad.start("run", "wait.py", *ENDS)
    wait_until((folder / "running").exists)
    firstbad("cache", "--clear")
    assert titles() == ["widget 1.0"]


def test_a_timed_run_has_the_machine_to_itself(tmp_path):
    machine, order = Claims(tmp_path), []

    def timed():
        with machine.alone(Stop()):
            order.append("timed")

    with machine.claim("install", Stop()):
        (thread := threading.Thread(target=timed)).start()
        thread.join(0.2)
        order.append("installed")
    thread.join()
    assert order == ["installed", "timed"]


def test_bytecode_is_borrowed_only_for_the_same_source(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    for site, value, age in ((old, 1, 0), (new, 2, 5000)):
        site.mkdir()
        for name, text in {
            "same": "def f(): pass",
            "other": f"value = {value}",
            "edited": "value = 1",
        }.items():
            (site / f"{name}.py").write_text(text)
            os.utime(site / f"{name}.py", (10**9 + age,) * 2)
    (old / "edited.py").write_text("value = 333")
    subprocess.run([sys.executable, "-c", "import same, other, edited"], cwd=old, check=True)
    (old / "edited.py").write_text("value = 1")
    bytecode.borrow(new, old, sys.version_info.minor)
    assert [path.name.partition(".")[0] for path in new.glob("__pycache__/*")] == ["same"]
    command = [sys.executable, "-Bv", "-c", "import same; print(same.f.__code__.co_filename)"]
    done = subprocess.run(command, cwd=new, capture_output=True, text=True)
    assert done.stdout == f"{new / 'same.py'}\n"
    assert f"matches {new / 'same.py'}" in done.stderr
