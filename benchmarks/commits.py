"""A search of commits beside `git bisect run` with a fresh virtualenv and `pip install .` at each step.

python -m benchmarks.commits project CLONE GOOD BAD SCRIPT    any project of yours; the script fails when bad
python -m benchmarks.commits cmake                            a generated extension of 60 source files
python -m benchmarks.commits listing                          100,000 commits, beside `git rev-list`

The first two need the public index. Both contenders start with empty caches.
"""

import json
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from app.hunt.saved_hunts import Hunt
from app.inputs.ranges import commit_range
from benchmarks.scaling import seconds_of
from benchmarks.speed import ENTRY_POINT, PYTHON, call
from bisect_core.model.request import Request
from envs.git.repository import Repository as Clone
from envs.system.stopping import Stop
from testbed.repository import Repository

FILES, COMMITS = 60, 64
PART = """#include <algorithm>
#include <map>
#include <string>
#include <vector>
long part{number}() {{
    std::map<std::string, std::vector<long>> table;
    table["{edit}"].push_back({value});
    std::sort(table.begin()->second.begin(), table.begin()->second.end());
    return table.begin()->second[0];
}}
"""
MODULE = """#include <Python.h>
{declarations}
static PyModuleDef module = {{PyModuleDef_HEAD_INIT, "gadget"}};
PyMODINIT_FUNC PyInit_gadget() {{
    PyObject *made = PyModule_Create(&module);
    PyModule_AddIntConstant(made, "total", {total});
    return made;
}}
"""
CMAKE = """cmake_minimum_required(VERSION 3.18)
project(gadget CXX)
find_package(Python COMPONENTS Interpreter Development.Module REQUIRED)
file(GLOB sources *.cpp)
Python_add_library(gadget MODULE ${sources} WITH_SOABI)
install(TARGETS gadget DESTINATION .)
"""
PROJECT = """[build-system]
requires = ["scikit-build-core"]
build-backend = "scikit_build_core.build"
[project]
name = "gadget"
version = "1"
"""


def race(folder, clone, good, bad, script):
    found = {}
    step = f"rm -rf ../venv build && {PYTHON} -m virtualenv ../venv && ../venv/bin/pip install . || exit 125; ../venv/bin/python {shlex.quote(script)}"

    def theirs():
        call(folder, "git", "clone", clone, "work")
        call(folder, "git", "-C", "work", "bisect", "start", bad, good)
        said = call(folder, "git", "-C", "work", "bisect", "run", "sh", "-c", step).stdout.decode()
        found["git"] = re.search(r"(\w{40}) is the first bad commit", said)[1]

    def ours():
        done = call(
            folder,
            PYTHON,
            ENTRY_POINT,
            "run",
            script,
            "--repo",
            clone,
            "--good",
            good,
            "--bad",
            bad,
            "--python",
            PYTHON,
            "--json",
        )
        found["firstbad"] = json.loads(done.stdout)["first_bad"]

    slow, fast = seconds_of(theirs), seconds_of(ours)
    assert found["git"] == found["firstbad"]
    os.environ["FIRSTBAD_HOME"] = str(folder / "FIRSTBAD_HOME")
    with Hunt.open("last") as hunt:
        clean = sum(build.seconds for recipe, build in hunt.log.builds.items() if recipe.clean)
    print(
        f"git bisect run {slow:.1f} s; firstbad {fast - clean:.1f} s, and {clean:.1f} s of clean builds: {slow / (fast - clean):.2f}×"
    )


def cmake(folder):
    """Each commit edits one file."""
    rng, repository = random.Random(0), Repository(folder / "gadget")
    files = {f"part{number}.cpp": PART.format(number=number, edit=0, value=0) for number in range(FILES)}
    declarations = "".join(f"long part{number}();" for number in range(FILES))
    files["module.cpp"] = MODULE.format(
        declarations=declarations, total="+".join(f"part{number}()" for number in range(FILES))
    )
    good = repository.commit(
        files=files | {"CMakeLists.txt": CMAKE, "pyproject.toml": PROJECT, "backend.py": None}
    )
    for edit in range(1, COMMITS + 1):
        number = 0 if edit == 41 else rng.randrange(1, FILES)
        repository.commit(
            files={f"part{number}.cpp": PART.format(number=number, edit=edit, value=int(not number))}
        )
    (folder / "repro.py").write_text("import gadget\nassert gadget.total == 0")
    race(folder, str(repository.path), good, "main", str(folder / "repro.py"))


def listing(folder):
    repository = Repository(folder / "long")
    history = "".join(
        f"commit refs/heads/main\ncommitter A <a@example.invalid> {1_600_000_000 + number} +0000\ndata 1\nx\n"
        for number in range(100_000)
    )
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repository.path, input=history.encode(), check=True)
    os.environ["FIRSTBAD_HOME"] = str(folder / "home")
    clone = Clone(str(repository.path))
    clone.open(Stop())
    head = clone.resolve("HEAD")

    def ours():
        assert (
            len(
                commit_range.candidates(
                    commit_range.path_between(clone, None, head, ())[0], Request(), ("3.11",)
                )
            )
            == 100_000
        )

    theirs = min(seconds_of(lambda: repository.git("rev-list", "main")) for _ in range(5))
    print(
        f"100,000 candidates over `git rev-list` ({theirs:.2f} s): {min(seconds_of(ours) for _ in range(5)) / theirs:.2f}×"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        match sys.argv[1:]:
            case ["project", clone, good, bad, script]:
                race(Path(name), str(Path(clone).resolve()), good, bad, str(Path(script).resolve()))
            case ["cmake"]:
                cmake(Path(name))
            case ["listing"]:
                listing(Path(name))
            case _:
                sys.exit(__doc__)
