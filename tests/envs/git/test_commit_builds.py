"""How a commit becomes an environment: built in part, by a command, or downloaded."""

import shutil
import sys

import pytest

from testbed.index import wheel
from tests.support.command import search
from tests.support.widget import BAD, GOOD

compiled = pytest.mark.skipif(sys.platform != "linux" or not shutil.which("make"), reason="needs make and cc")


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


def test_wheels_by_url_come_first_and_only_the_rest_is_built(index, firstbad, repo):
    codes = [GOOD, GOOD, GOOD, BAD, BAD, BAD]
    shas = [repo.commit(code) for code in codes]
    for place in (0, 1, 4, 5):
        name, data = wheel("widget", "0", codes[place])
        index.pages[f"/ci/{shas[place]}/{name}"] = data
    result = search(firstbad, repo, shas[0], "--wheel-url", f"http://{index.address}/ci/{{commit}}/{name}")
    assert result["first_bad"] == shas[3]
    assert not list(firstbad.home.glob(f"cache/repos/*/wheels/{shas[0]}*"))


def test_a_benchmark_of_revisions(firstbad, repo, folder):
    for tag, seconds in (("old", 0.002), ("new", 0.006)):
        repo.commit(f"import time\ndef spin():\n    time.sleep({seconds})", tag=tag)
    (folder / "bench.py").write_text("import widget\ndef bench_spin():\n    widget.spin()")
    (kernel,) = firstbad.json("bench", "bench.py", "--repo", repo.path, "--versions", "old", "new")["kernels"]
    assert [(one["candidate"], one["verdict"]) for one in kernel["results"]] == [
        ("old", "baseline"),
        ("new", "slower"),
    ]
