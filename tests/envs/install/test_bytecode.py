"""Bytecode that environments share."""

import os
import subprocess
import sys

from envs.install import bytecode
from envs.system.processes import ignore
from envs.system.stopping import Stop
from testbed.index import wait_until
from tests.support.building import build_all, provider_of_widget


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
    assert set(bytecode.borrow(new, old, sys.version_info.minor)) == {new / "other.py", new / "edited.py"}
    assert [path.name.partition(".")[0] for path in new.glob("__pycache__/*")] == ["same"]
    command = [sys.executable, "-Bv", "-c", "import same; print(same.f.__code__.co_filename)"]
    done = subprocess.run(command, cwd=new, capture_output=True, text=True)
    assert done.stdout == f"{new / 'same.py'}\n"
    assert f"matches {new / 'same.py'}" in done.stderr


def test_what_another_release_imported_is_compiled_before_the_first_run(index, folder):
    names = [f"part{number}" for number in range(25)]
    for version in ("1.0", "1.1"):
        modules = {f"widget/{name}.py": f"value = {version}" for name in [*names, "unused"]}
        modules["widget/warns.py"] = f"{version} is 1"
        index.publish("widget", version, f"from . import {', '.join(names)}, warns", files=modules)

    with provider_of_widget() as provider:
        first, _ = build_all(provider, "1.0", "1.1")
        with provider.open(first, Stop(), ignore) as (environment, _):
            subprocess.run([environment.python, "-W", "ignore", "-c", "import widget"], check=True)
        (record,) = environment.folder.parent.glob("*/venv/[Ll]ib/**/widget-1.1.dist-info")
        package = record.with_name("widget")

        def compiled():
            return {path.name.partition(".")[0] for path in package.glob("__pycache__/*.pyc")}

        wait_until(lambda: compiled() >= {"__init__", *names})
    assert compiled() == {"__init__", *names}
