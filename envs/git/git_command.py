"""Runs git, shielded from the user's hooks and from the repository that firstbad was started in."""

import os
import re
import shutil
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from bisect_core.telling.problems import git_problems
from envs.system.processes import Job, Processes, log_command
from envs.system.stopping import Stop

_GIT_SETTINGS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.quotePath=false", "-c", "gc.auto=0")
_GIT_VARIABLES = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"}
# Inside a hook, these would point every command at the user's own repository.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def git(folder: Path, *arguments: str | Path) -> str:
    """Run a quick command and return all of its output, or raise GitRefused."""
    return git_bytes(folder, *arguments).decode(errors="replace").removesuffix("\n")


def git_bytes(folder: Path, *arguments: str | Path, source: BinaryIO | None = None) -> bytes:
    """Return a quick command's output exactly as it was written. `source` is its input."""
    command = _prepare(arguments)
    log_command(command, folder, os.environ)

    from git import Git  # the import is slow, and fails without git

    status, output, errors = Git(folder).execute(
        command,
        istream=source,
        with_extended_output=True,
        with_exceptions=False,
        stdout_as_string=False,
        strip_newline_in_stdout=False,
        env=_GIT_VARIABLES,
    )
    _check(status, errors)
    return bytes(output)


def slow_git(folder: Path, *arguments: str | Path, stop: Stop) -> None:
    """Run a command that may take long. It ends at once when it is stopped, or when firstbad dies."""
    command = _prepare(arguments)
    job = Job(command, str(folder), {**os.environ, **_GIT_VARIABLES})
    with closing(Processes()) as processes:
        ended = processes.run(job, stop)
    _check(ended.status, ended.stderr)


def _prepare(arguments: tuple[str | Path, ...]) -> list[str]:
    if not shutil.which("git"):
        raise git_problems.git_not_installed()
    for name in _HOOK_VARIABLES:
        os.environ.pop(name, None)
    return ["git", *_GIT_SETTINGS, *map(str, arguments)]


def _check(status: int, errors: str) -> None:
    if status != 0:
        raise git_problems.git_failed(re.sub(r"(?m)^(fatal|error): ", "", errors))
