"""Real git repositories of a project that builds without an index."""

import os
import subprocess
from datetime import UTC, datetime, timedelta

BACKEND = """
import glob, os, subprocess, sys, sysconfig, zipfile

def build_wheel(folder, *args, **options):
    if os.path.exists("broken"):
        raise RuntimeError("this commit does not build")
    tag, files = "py3-none-any", glob.glob("widget/**/*.py", recursive=True)
    if os.path.exists("Makefile"):
        subprocess.run(["make", "INCLUDE=" + sysconfig.get_path("include")], check=True)
        tag, files = "py3-none-" + sysconfig.get_platform().replace("-", "_"), files + ["widget/native.so"]
    needs = "".join("Requires-Dist: " + line for line in open("needs")) if os.path.exists("needs") else ""
    name = "widget-0-%s.whl" % tag
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        for file in files:
            wheel.write(file)
        wheel.writestr("widget-0.dist-info/METADATA", "Metadata-Version: 2.1\\nName: widget\\nVersion: 0\\n" + needs)
        wheel.writestr("widget-0.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: %s\\n" % tag)
        wheel.writestr("widget-0.dist-info/RECORD", "".join(file + ",,\\n" for file in files))
    return name
"""
PROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'


class Repository:
    def __init__(self, path):
        self.path, self._day = path, datetime.now(UTC) - timedelta(days=90)
        path.mkdir()
        self.git("init", "-b", "main")
        self.write({"pyproject.toml": PROJECT, "backend.py": BACKEND})

    def git(self, *arguments):
        self._day += timedelta(hours=1)
        who = {"NAME": "Test Author", "EMAIL": "author@example.invalid", "DATE": self._day.isoformat()}
        variables = {
            f"GIT_{role}_{name}": value for role in ("AUTHOR", "COMMITTER") for name, value in who.items()
        }
        command = ["git", "-c", "protocol.file.allow=always", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=self.path, env=os.environ | variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """A text of None removes the file."""
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).unlink() if text is None else (self.path / name).write_text(text)

    def commit(self, code=None, subject="Tidy up", files=None, tag=None):
        self.write({**({"widget/__init__.py": code} if code else {}), **(files or {})})
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", subject)
        if tag:
            self.git("tag", tag)
        return self.git("rev-parse", "HEAD")

    def merge(self, branch, subject):
        self.git("merge", "--no-ff", "-m", subject, branch)
        return self.git("rev-parse", "HEAD")
