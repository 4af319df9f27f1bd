"""A search of commits beside `git bisect run` with a fresh virtualenv and `pip install .` at each step.

python -m benchmarks.commits project CLONE GOOD BAD SCRIPT    any project of yours; the script fails when bad
python -m benchmarks.commits cmake                            a generated extension of 60 source files
python -m benchmarks.commits pandas CLONE                     1.1.5 to 1.2.0, with no compiler on PATH
python -m benchmarks.commits releases CLONE PACKAGE GOOD BAD SCRIPT    from two installed releases
python -m benchmarks.commits listing                          100,000 commits, beside `git rev-list`

All but the last need the public index. Both contenders start with empty caches. `releases` takes versions
that are also the names of tags.
"""

import json
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from app.hunt.saved_hunts import Hunt
from app.inputs.ranges import commit_range
from benchmarks.common import call, seconds_of
from bisect_core.model.request import Request
from envs.git.repository import Repository as Clone
from envs.system.stopping import Stop
from testbed import ENTRY_POINT
from testbed.repository import Repository

FILES = 60
COMMITS = 64
CULPRIT = 41
LONG_HISTORY = 100_000
COMPILER = re.compile(
    r"(^|-)(cc|c\+\+|c89|c99|cpp|gcc|g\+\+|clang|clang\+\+|gfortran|nvcc|rustc|ld|as)(-\d+)?$"
)
PANDAS_CULPRIT = "cc957d1b4fdc4f7107ba5eae66f606663399e410"
PANDAS_SCRIPT = """import pandas as pd
codes = pd.Series([4.0, 7.0, 4.0], dtype="category").astype("int32")
assert codes.dtype == "int32", codes.dtype
"""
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


def by_git(folder, clone, good, bad, script):
    install = f"rm -rf ../venv build && {sys.executable} -m virtualenv ../venv && ../venv/bin/pip install ."
    step = f"{install} || exit 125; ../venv/bin/python {shlex.quote(script)}"
    call(folder, "git", "clone", clone, "work")
    call(folder, "git", "-C", "work", "bisect", "start", bad, good)
    done = call(folder, "git", "-C", "work", "bisect", "run", "sh", "-c", step)
    return re.search(r"(\w{40}) is the first bad commit", done.stdout.decode())[1]


def by_firstbad(folder, clone, good, bad, script):
    options = ["--repo", clone, "--good", good, "--bad", bad, "--python", sys.executable, "--json"]
    done = call(folder, sys.executable, ENTRY_POINT, "run", script, *options)
    return json.loads(done.stdout)["first_bad"]


def race(folder, clone, good, bad, script):
    culprits = set()
    seconds = {}
    for search in (by_git, by_firstbad):
        began = time.perf_counter()
        culprits.add(search(folder, clone, good, bad, script))
        seconds[search] = time.perf_counter() - began
    assert len(culprits) == 1

    # git confirms nothing, so the clean builds that confirm our answer are counted apart.
    os.environ["FIRSTBAD_HOME"] = str(folder / "FIRSTBAD_HOME")
    with Hunt.open("last") as hunt:
        clean = sum(build.seconds for recipe, build in hunt.log.builds.items() if recipe.clean)
    theirs = seconds[by_git]
    ours = seconds[by_firstbad] - clean
    print(
        f"git bisect run {theirs:.1f} s; firstbad {ours:.1f} s, "
        f"and {clean:.1f} s of clean builds: {theirs / ours:.2f}×"
    )


def after_releases(folder, clone, package, good, bad, script, *options):
    """Install and run two releases. Return the commit between them, and the seconds that it took then."""
    ends = ["--package", package, "--good", good, "--bad", bad]
    call(folder, sys.executable, ENTRY_POINT, "run", script, *ends, "--quick")
    began = time.perf_counter()
    done = call(folder, sys.executable, ENTRY_POINT, "resume", "last", "--repo", clone, *options, "--json")
    return json.loads(done.stdout)["commit"], time.perf_counter() - began


def releases(folder, clone, package, good, bad, script):
    began = time.perf_counter()
    culprit = by_git(folder, clone, good, bad, script)
    theirs = time.perf_counter() - began
    commit, ours = after_releases(folder, clone, package, good, bad, script)
    assert commit["sha"] == culprit
    print(f"git bisect run {theirs:.1f} s; firstbad {ours:.1f} s: {theirs / ours:.2f}×")


def pandas(folder, clone):
    """Every program on PATH but the compilers stays, since old interpreters are found there."""
    programs = folder / "programs"
    programs.mkdir()
    for place in filter(Path.is_dir, map(Path, os.get_exec_path())):
        for program in place.iterdir():
            if not (COMPILER.search(program.name) or (programs / program.name).is_symlink()):
                (programs / program.name).symlink_to(program)
    os.environ["PATH"] = str(programs)
    (folder / "repro.py").write_text(PANDAS_SCRIPT)
    commit, seconds = after_releases(folder, clone, "pandas", "1.1.5", "1.2.0", "repro.py", "--no-compile")
    assert commit["sha"] == PANDAS_CULPRIT
    print(f"pandas' commit {commit['sha'][:12]}, with no compiler: {seconds:.1f} s")


def part(number, edit=0, value=0):
    return {f"part{number}.cpp": PART.format(number=number, edit=edit, value=value)}


def cmake(folder):
    """Race on an extension that adds up its parts. Each commit edits one, and the culprit changes the sum."""
    files = {"CMakeLists.txt": CMAKE, "pyproject.toml": PROJECT, "backend.py": None}
    for number in range(FILES):
        files |= part(number)
    calls = [f"part{number}()" for number in range(FILES)]
    declarations = "".join(f"long {one};" for one in calls)
    files["module.cpp"] = MODULE.format(declarations=declarations, total="+".join(calls))

    repository = Repository(folder / "gadget")
    good = repository.commit(files=files)
    rng = random.Random(0)
    for edit in range(1, COMMITS + 1):
        if edit == CULPRIT:
            repository.commit(files=part(0, edit, value=1))
        else:
            repository.commit(files=part(rng.randrange(1, FILES), edit))
    (folder / "repro.py").write_text("import gadget\nassert gadget.total == 0")
    race(folder, str(repository.path), good, "main", str(folder / "repro.py"))


def listing(folder):
    repository = Repository(folder / "long")
    history = "".join(
        f"commit refs/heads/main\ncommitter A <a@example.invalid> {1_600_000_000 + number} +0000\ndata 1\nx\n"
        for number in range(LONG_HISTORY)
    )
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repository.path, input=history.encode(), check=True)
    os.environ["FIRSTBAD_HOME"] = str(folder / "home")
    clone = Clone(str(repository.path))
    clone.open(Stop())
    head = clone.resolve("HEAD")

    def list_candidates():
        commits = commit_range.path_between(clone, None, head, ())[0]
        assert len(commit_range.candidates(commits, Request(), ("3.11",))) == LONG_HISTORY

    theirs = min(seconds_of(repository.git, "rev-list", "main") for _ in range(5))
    ours = min(seconds_of(list_candidates) for _ in range(5))
    print(f"{LONG_HISTORY:,} candidates over `git rev-list` ({theirs:.2f} s): {ours / theirs:.2f}×")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        match sys.argv[1:]:
            case ["project", clone, good, bad, script]:
                race(Path(name), str(Path(clone).resolve()), good, bad, str(Path(script).resolve()))
            case ["releases", clone, package, good, bad, script]:
                releases(
                    Path(name), str(Path(clone).resolve()), package, good, bad, str(Path(script).resolve())
                )
            case ["pandas", clone]:
                pandas(Path(name), str(Path(clone).resolve()))
            case ["cmake"]:
                cmake(Path(name))
            case ["listing"]:
                listing(Path(name))
            case _:
                sys.exit(__doc__)
