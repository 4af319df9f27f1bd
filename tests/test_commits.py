"""Commits, nightlies and other builds, in real repositories."""

import shutil
import sys

import pytest

from envs.git.repository import Repository as Clone
from envs.system.stopping import Stop
from tests.conftest import BAD, ENDS, GOOD, WRONG
from tests.index import Index, wheel
from tests.repository import Repository

compiled = pytest.mark.skipif(sys.platform != "linux" or not shutil.which("make"), reason="needs make and cc")


def search(firstbad, repo, good, *more):
    return firstbad.run("--repo", repo.path, "--good", good, *more)


def test_a_commit_is_found_and_the_users_checkout_is_untouched(firstbad, repo):
    first = repo.commit(GOOD)
    last_good = [repo.commit() for _ in range(3)][-1]
    culprit = repo.commit(BAD, "Spin faster (#42)")
    repo.commit()
    repo.git("remote", "add", "origin", "git@github.com:example/widget.git")
    hook = repo.path / ".git/hooks/post-checkout"
    hook.write_text("#!/bin/sh\ntouch " + str(repo.path / "hooked"))
    hook.chmod(0o755)
    repo.write({"widget/__init__.py": "uncommitted"})

    def state():
        return {path: path.stat().st_mtime_ns for path in repo.path.rglob("*")}

    before = state()
    result = search(firstbad, repo, "HEAD~5")
    assert state() == before
    assert (result["last_good"], result["first_bad"], result["probes"][0]["candidate"]) == (
        last_good,
        culprit,
        first,
    )
    assert {
        name: result["commit"][name] for name in ("subject", "author", "pull_request", "files", "link")
    } == {
        "subject": "Spin faster (#42)",
        "author": "Test Author",
        "pull_request": 42,
        "files": ["widget/__init__.py"],
        "link": f"https://github.com/example/widget/commit/{culprit}",
    }
    assert "+    raise ValueError" in firstbad("show", "last", "--diff").stdout
    assert "the widget cannot spin" in firstbad("show", "last", culprit[:7]).stdout
    assert f"git+https://github.com/example/widget@{culprit}" in firstbad("report", "last").stdout


def test_the_search_descends_into_the_merge_that_did_it(firstbad, repo):
    repo.commit(GOOD)
    repo.git("checkout", "-b", "feature")
    parent = repo.commit(files={"notes": "1"})
    culprit = repo.commit(BAD)
    repo.commit(files={"notes": "2"})
    repo.git("checkout", "main")
    good = repo.commit(files={"other": ""})
    repo.merge("feature", "Merge pull request #7 from fork/feature")
    repo.commit()
    result = search(firstbad, repo, good)
    assert (result["last_good"], result["first_bad"], result["commit"]["pull_request"]) == (
        parent,
        culprit,
        7,
    )


def test_a_merge_of_two_good_parents_is_the_culprit(firstbad, repo):
    code = "from . import a, b\ndef spin():\n    assert not (a.on and b.on)"
    good = repo.commit(code, files={"widget/a.py": "on = 0", "widget/b.py": "on = 0"})
    repo.git("checkout", "-b", "feature")
    repo.commit(files={"widget/a.py": "on = 1"})
    repo.git("checkout", "main")
    repo.commit(files={"widget/b.py": "on = 1"})
    merge = repo.merge("feature", "Merge feature")
    assert search(firstbad, repo, good)["first_bad"] == merge


def test_a_submodule_bump_is_the_culprit(firstbad, repo, folder):
    inner = Repository(folder.with_name("engine"))
    inner.commit(files={"__init__.py": GOOD})
    repo.git("submodule", "add", inner.path, "widget/engine")
    good = repo.commit("from .engine import spin")
    repo.commit()
    inner.commit(files={"__init__.py": WRONG})
    repo.git("submodule", "update", "--remote")
    bump = repo.commit(subject="Bump the engine")
    repo.commit()
    assert search(firstbad, repo, good)["first_bad"] == bump


def test_a_broken_stretch_is_left_in_few_probes(firstbad, repo):
    good = repo.commit(GOOD)
    broken = [repo.commit(files={"broken": str(turn)}) for turn in range(24)]
    repo.commit(files={"broken": None})
    culprit = repo.commit(BAD)
    repo.commit()
    result = search(firstbad, repo, good)
    skipped = [probe for probe in result["probes"] if probe["candidate"] in broken]
    assert result["first_bad"] == culprit
    assert 0 < len(skipped) <= 5
    assert "does not build (RuntimeError: this commit does not build)" in skipped[0]["reason"]
    assert "Traceback" in firstbad("show", "last", skipped[0]["candidate"]).stdout


def test_a_culprit_that_does_not_build_gives_a_range(firstbad, repo):
    good = repo.commit(GOOD)
    hidden = [repo.commit(BAD, files={"broken": ""}), repo.commit(files={"broken": None})]
    result = search(firstbad, repo, good)
    assert (result["status"], result["suspects"], result["commit"]) == ("range", hidden, None)


NATIVE = """#include <Python.h>
#include "value.h"
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "native"};
PyMODINIT_FUNC PyInit_native(void) {
    PyObject *made = PyModule_Create(&module);
    PyModule_AddIntConstant(made, "value", VALUE);
    return made;
}
"""


@compiled
@pytest.mark.parametrize("headers", ["value.h", ""], ids=["honest", "stale"])
def test_a_compiled_extension_is_rebuilt_in_part_and_confirmed_clean(firstbad, repo, folder, headers):
    """A Makefile that forgets a header makes incremental builds lag behind."""
    rule = f"widget/native.so: native.c {headers}\n\techo >> '{folder}/compiled'; cc -shared -fPIC -I$(INCLUDE) $< -o $@\n"
    files = {"native.c": NATIVE, "value.h": "#define VALUE 0", "Makefile": rule}
    good = repo.commit("from .native import value\nspin = lambda: value", files=files)
    repo.commit()
    culprit = repo.commit(files={"value.h": "#define VALUE 2"})
    for _ in range(2):
        repo.commit()
    repo.commit(files={"native.c": NATIVE + "\n"})
    result = search(firstbad, repo, good, "--python", sys.executable)
    assert result["first_bad"] == culprit
    assert sum(probe["stage"] == "clean" for probe in result["probes"]) == 2 or not headers


def test_a_build_command_and_paths(firstbad, repo):
    good = repo.commit(GOOD, files={"pyproject.toml": None})
    culprit = repo.commit(BAD)
    for turn in range(3):
        repo.commit(files={"docs/page": str(turn)})
    copy = "import shutil, sysconfig; shutil.copytree('widget', sysconfig.get_path('purelib') + '/widget')"
    # The paths leave out the culprit, which must not shift the blame to the next commit.
    assert (
        search(firstbad, repo, good, "--build", f'python -c "{copy}"', "--path", "docs")["first_bad"]
        == culprit
    )


def test_the_commit_with_a_fix(firstbad, repo):
    bad = repo.commit(BAD)
    last_bad, fix = repo.commit(), repo.commit(GOOD)
    result = search(firstbad, repo, repo.commit(), "--bad", bad)
    assert (result["last_bad"], result["first_fixed"], result["commit"]["sha"], result["first_bad"]) == (
        last_bad,
        fix,
        fix,
        None,
    )


def test_dependencies_are_held_still_across_commits(index, firstbad, repo):
    index.publish("gear", "1.0", days_ago=200)
    index.publish("gear", "2.0", "raise SystemExit(3)", days_ago=89.6)
    good = repo.commit("import gear\n" + GOOD, files={"needs": "gear\n"})
    for _ in range(3):
        repo.commit()
    culprit = repo.commit("import gear\n" + BAD)
    assert search(firstbad, repo, good)["first_bad"] == culprit


def test_a_script_that_does_not_use_the_build_blames_no_commit(firstbad, repo):
    good = repo.commit(GOOD)
    repo.commit(BAD)
    script = "import sysconfig\nassert 'raise' not in open(sysconfig.get_path('purelib') + '/widget/__init__.py').read()"
    result = firstbad.run("--repo", repo.path, "--good", good, script=script)
    assert (result["status"], result["commit"]) == ("inconclusive", None)
    assert "does not import what the commit builds" in result["message"]


def test_from_releases_to_the_commit(index, firstbad, repo):
    index.history(GOOD, BAD)
    old = repo.commit(GOOD, tag="widget-1.0")
    culprit = repo.commit(BAD)
    new = repo.commit(tag="oddly-named")
    assert firstbad.hunt()["commit"] is None
    result = firstbad.json("resume", "last", "--repo", repo.path)
    assert (result["first_bad"], result["commit"]) == ("1.1", None)
    assert "no tag for 1.1" in result["message"]
    result = firstbad.json("resume", "last", "--bad-commit", "oddly-named", "--no-build")
    assert (result["commit_range"], result["commit"]) == ([old, new], None)
    result = firstbad.hunt("--repo", repo.path, "--bad-commit", "oddly-named")
    assert (result["first_bad"], result["commit"]["sha"]) == ("1.1", culprit)


def test_a_change_on_the_older_branch_is_said_to_be_there(index, firstbad, repo):
    index.history(GOOD, BAD)
    repo.commit(BAD)
    repo.git("checkout", "-b", "maintenance")
    fix = repo.commit(GOOD, "Mend it here alone")
    repo.commit(tag="v1.0")
    repo.git("checkout", "main")
    repo.commit(tag="v1.1")
    result = firstbad.hunt("--repo", repo.path)
    assert (result["first_bad"], result["commit"]) == ("1.1", None)
    assert "on the older branch" in result["message"]
    assert fix[:12] in result["message"]


def test_nightlies_narrow_the_commits_and_companions_keep_in_step(index, firstbad, repo):
    """In the shape of PyTorch's: no dates, a variant, and a generated commit that names the real one."""
    nightly = Index()
    nightly.html = True
    index.history(GOOD, BAD)
    index.publish("sidekick", "0.9", days_ago=300)
    repo.commit(GOOD, tag="v1.0")
    shas = [repo.commit(GOOD if day < 5 else BAD) for day in range(8)]
    repo.commit(tag="v1.1")
    repo.git("checkout", "-b", "nightly")
    for day in (1, 3, 5, 7):
        generated = repo.commit(subject=f"2024-11-0{day} nightly release ({shas[day]})")
        version = f"1.1.dev2024110{day}+cpu"
        nightly.publish("widget", version, f"built_from = {generated!r}\n{GOOD if day < 5 else BAD}")
        nightly.publish("sidekick", f"1.0.dev2024110{day}", requires=[f"widget=={version.partition('+')[0]}"])
    (firstbad.home / "projects").mkdir(parents=True)
    (firstbad.home / "projects/widget.toml").write_text(
        f'nightly_index = "{nightly.url}"\ncommit = "import widget; print(widget.built_from)"\ncompanions = ["sidekick>=0.dev0"]'
    )
    try:
        result = firstbad.hunt("--repo", repo.path, "--with", "sidekick")
    finally:
        nightly.close()
    assert result["nightlies"] == ["1.1.dev20241103+cpu", "1.1.dev20241105+cpu"]
    assert (result["commit_range"], result["commit"]["sha"]) == ([shas[3], shas[5]], shas[5])
    (built,) = firstbad.json("show", "last", "1.1.dev20241105+cpu")["environments"]
    assert built["packages"]["sidekick"] == "1.0.dev20241105"


def test_builds_named_after_their_commit_go_by_date(index, firstbad):
    for age, (local, code) in enumerate([("c", BAD), ("f", BAD), ("a", GOOD), ("d", GOOD)]):
        index.publish("widget", f"3.0+git{local * 8}", code, days_ago=20 + age)
    result = firstbad.run("--package", "widget", "--good", "3.0+gitdddddddd", "--bad", "3.0+gitcccccccc")
    assert (result["last_good"], result["first_bad"]) == ("3.0+gitaaaaaaaa", "3.0+gitffffffff")


def test_wheels_by_url_come_first_and_only_the_rest_is_built(index, firstbad, repo):
    codes = [GOOD, GOOD, GOOD, BAD, BAD, BAD]
    shas = [repo.commit(code) for code in codes]
    for place in (0, 1, 4, 5):
        name, data = wheel("widget", "0", codes[place])
        index.pages[f"/ci/{shas[place]}/{name}"] = data
    result = search(firstbad, repo, shas[0], "--wheel-url", f"http://{index.address}/ci/{{commit}}/{name}")
    assert result["first_bad"] == shas[3]
    assert not list(firstbad.home.glob(f"cache/repos/*/wheels/{shas[0]}*"))


@pytest.mark.parametrize(
    "tag", ["v1.2", "1.2", "1.2.0", "widget-1.2", "Widget_v1.2", "rel_1_2", "release/1.2"]
)
def test_the_usual_spellings_of_a_tag(repo, tag):
    repo.commit(GOOD, tag="other-1.2")
    tagged = repo.commit(tag=tag)
    repo.commit(tag="v1.20")
    clone = Clone(str(repo.path))
    clone.open(Stop())
    assert clone.tagged("widget", "1.2") == tagged


def test_what_is_wrong_with_a_repository_is_one_line(firstbad, repo, folder, monkeypatch):
    def refusal(path, good):
        return firstbad.refusal("run", "repro.py", "--repo", path, "--good", good)

    repo.commit(GOOD)
    repo.commit(BAD)
    repo.git("clone", "--depth", "1", repo.path.as_uri(), folder / "shallow")
    repo.git("checkout", "--orphan", "alien")
    repo.commit(GOOD, "Start over")
    assert "no revision nonesuch" in refusal(repo.path, "nonesuch")
    assert "unrelated histories" in refusal(repo.path, "main")
    assert "git fetch --unshallow" in refusal("shallow", "HEAD")
    assert "no repository at" in refusal("nowhere", "HEAD")
    assert "need --repo" in firstbad.refusal("run", "repro.py", *ENDS, "--build", "make")
    monkeypatch.setenv("PATH", "")
    assert "git is not installed" in refusal(repo.path, "main")


def test_a_benchmark_of_revisions(firstbad, repo, folder):
    for tag, seconds in (("old", 0.002), ("new", 0.006)):
        repo.commit(f"import time\ndef spin():\n    time.sleep({seconds})", tag=tag)
    (folder / "bench.py").write_text("import widget\ndef bench_spin():\n    widget.spin()")
    (kernel,) = firstbad.json("bench", "bench.py", "--repo", repo.path, "--versions", "old", "new")["kernels"]
    assert [(one["candidate"], one["verdict"]) for one in kernel["results"]] == [
        ("old", "baseline"),
        ("new", "slower"),
    ]
