"""Real git repositories of a project that builds without an index."""

import os
import subprocess
from datetime import UTC, datetime, timedelta

# A build backend. A file called "broken" fails the build, "needs" lists dependencies, and a Makefile is run.
BACKEND = r"""
import glob, os, subprocess, sysconfig, zipfile

def build_wheel(folder, *args, **options):
    if os.path.exists("broken"):
        raise RuntimeError("this commit does not build")
    tag = "py3-none-any"
    files = glob.glob("widget/**/*.py", recursive=True)
    if os.path.exists("Makefile"):
        subprocess.run(["make", "INCLUDE=" + sysconfig.get_path("include")], check=True)
        tag = "py3-none-" + sysconfig.get_platform().replace("-", "_")
        files.append("widget/native.so")
    metadata = "Metadata-Version: 2.1\nName: widget\nVersion: 0\n"
    if os.path.exists("needs"):
        metadata += "".join("Requires-Dist: " + line for line in open("needs"))
    name = "widget-0-%s.whl" % tag
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        for file in files:
            wheel.write(file)
        wheel.writestr("widget-0.dist-info/METADATA", metadata)
        wheel.writestr("widget-0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: %s\n" % tag)
        wheel.writestr("widget-0.dist-info/RECORD", "".join(file + ",,\n" for file in files))
    return name
"""
PROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'


class Repository:
    def __init__(self, path):
        self.path = path
        self._now = datetime.now(UTC) - timedelta(days=90)
        path.mkdir()
        self.git("init", "-b", "main")
        self.write({"pyproject.toml": PROJECT, "backend.py": BACKEND})

    def git(self, *arguments):
        """Run git, an hour after the last time, so that the commits' dates are in order."""
        self._now += timedelta(hours=1)
        variables = dict(os.environ)
        for role in ("AUTHOR", "COMMITTER"):
            variables[f"GIT_{role}_NAME"] = "Test Author"
            variables[f"GIT_{role}_EMAIL"] = "author@example.invalid"
            variables[f"GIT_{role}_DATE"] = self._now.isoformat()
        command = ["git", "-c", "protocol.file.allow=always", *map(str, arguments)]
        done = subprocess.run(command, cwd=self.path, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Write texts by their paths. A text of None removes the file."""
        for name, text in files.items():
            path = self.path / name
            if text is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)

    def commit(self, code=None, subject="Tidy up", files=None, tag=None):
        """Commit the package's code and other files, and return the hash."""
        if code:
            self.write({"widget/__init__.py": code})
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", subject)
        if tag:
            self.git("tag", tag)
        return self.git("rev-parse", "HEAD")

    def merge(self, branch, subject):
        self.git("merge", "--no-ff", "-m", subject, branch)
        return self.git("rev-parse", "HEAD")
