"""Bytecode that environments share."""

import os
import subprocess
import sys

from envs.install import bytecode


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
