"""The command that makes a run: the user's script, their shell command, or a harness around the script."""

import json
import logging
import os
import re
import shlex
import shutil
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from bisect_core.editing.cells import runnable, script_cells
from bisect_core.model.request import Request, Script, ScriptKind
from bisect_core.model.runs import Conditions
from bisect_core.telling.problems import system_problems
from envs.install.environment import Environment
from envs.run.mirror.private_view import InPlace
from envs.system.processes import INSIDE

logger = logging.getLogger(__name__)

CELL_RUNNER = INSIDE / "run_cells.py"

_INTERPRETER_NAME = re.compile(r"python[\d.]*(\.exe)?")
# `#!/usr/bin/env python` is harmless, since it finds the tested environment's interpreter.
_SHEBANG_OF_FIXED_PYTHON = re.compile(rb"#!(?!\S*/env )\S*python")


@dataclass(frozen=True)
class CommandLine:
    """Makes the commands of one slot."""

    request: Request
    scratch: Path
    harness: Path  # the program that times a file of kernels
    expects_gpu: bool
    view: InPlace

    def for_run(self, environment: Environment, conditions: Conditions, search_path: str) -> list[str] | str:
        """Return the arguments of a process, or a string for the shell. `search_path` is the run's PATH."""
        workload = self.request.workload
        python = str(environment.python)
        if conditions.inspection:
            return [python, "-c", conditions.inspection]
        if workload.script is None:
            command = workload.command or ""
            _refuse_outside_program(command, environment, search_path, workload.folder)
            return self.view.with_paths_inside(command)

        script = workload.script
        if conditions.script:
            script = replace(script, text=conditions.script)
        return [python, *self._program(script, conditions), *map(self.view.with_paths_inside, workload.args)]

    def _program(self, script: Script, conditions: Conditions) -> list[str]:
        """Return what goes between the interpreter and the script's own arguments."""
        if self.request.workload.kernel is not None:
            return [str(self.harness), *self._copy(script), self._harness_options(conditions)]
        if script.kind is ScriptKind.TESTS:
            return self._pytest(script)
        if script.has_cells:
            return self._cells(script)
        if script.path and _holds(Path(script.path), script.text):
            return [self.view.inside(script.path)]
        # This script was pasted in the window, or is one that was edited or removed since the hunt began.
        return [str(INSIDE / "launcher.py"), *self._copy(script)]

    def _pytest(self, script: Script) -> list[str]:
        if script.path is None:
            copy = self._save(script.module_file, script.text)
            return ["-m", "pytest", *script.pytest_arguments(str(copy)), f"--rootdir={copy.parent}"]

        path = Path(script.path).with_name(script.module_file)
        inside = str(Path(self.view.inside(str(path.parent)), path.name))
        # pytest takes a bracket for the start of parameters, even in the name of a folder.
        folder = self.request.workload.folder
        named = str(path.relative_to(folder)) if path.is_relative_to(folder) else inside
        if _holds(path, script.text):
            return ["-m", "pytest", *script.pytest_arguments(named)]
        copy = self._save(script.module_file, script.text)
        return [str(INSIDE / "saved_tests.py"), str(copy), inside, *script.pytest_arguments(named)]

    def _cells(self, script: Script) -> list[str]:
        notebook = self._save("cells.ipynb", runnable.notebook(script))
        folder = str(Path(script.path).parent) if script.path else self.request.workload.folder
        return [str(CELL_RUNNER), "--beside", self.view.inside(folder), str(notebook)]

    def _save(self, name: str, text: str) -> Path:
        # A traceback is stripped of this path by the names of its last two folders.
        copy = self.scratch / "firstbad-copy" / "script" / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(text, encoding="utf-8")
        return copy

    def _copy(self, script: Script) -> list[str]:
        """Save the script's text, and return the copy, the file that it poses as, and that one's folder."""
        copy = self._save(Path(script.name).with_suffix(".py").name, script_cells.line_for_line(script))
        if not script.path:
            return [str(copy), str(copy), self.view.inside(self.request.workload.folder)]
        path = self.view.inside(script.path)
        original = path if path.endswith(".py") else str(copy)
        return [str(copy), original, str(Path(path).parent)]

    def _harness_options(self, conditions: Conditions) -> str:
        options = {
            "only": self.request.workload.kernel,
            "skipped": conditions.skipped_kernels,
            "check": conditions.checks_kernels,
            "memory": self.request.criteria.metric == "memory",
            "strict": not self.request.target.versions,
            "summed": not (self.request.target.versions or self.request.workload.kernel),
            "expects_gpu": self.expects_gpu,
        }
        return json.dumps(options)


def _holds(path: Path, text: str) -> bool:
    try:
        return path.read_text(encoding="utf-8-sig") == text
    except (OSError, UnicodeDecodeError):
        return False


def _refuse_outside_program(command: str, environment: Environment, search_path: str, folder: str) -> None:
    """Refuse a Python program from elsewhere, which would test the user's own installation every time."""
    try:
        name = shlex.split(command, posix=sys.platform != "win32")[0]
        program = _find_program(name, search_path, folder)
        if program is None or program.is_relative_to(environment.prefix):
            return
        with program.open("rb") as file:
            first_line = file.readline(500)
    except (ValueError, IndexError, OSError) as error:
        logger.debug("Cannot tell which program the command starts: %s", error)
        return

    if _INTERPRETER_NAME.fullmatch(program.name):
        raise system_problems.interpreter_outside_environment(name)
    if _SHEBANG_OF_FIXED_PYTHON.match(first_line) or program.match("*pyenv*/shims/*"):
        raise system_problems.program_outside_environment(name)


def _find_program(name: str, search_path: str, folder: str) -> Path | None:
    if os.sep in name:
        name = str(Path(folder, name))
    found = shutil.which(name, path=search_path)
    return Path(found) if found else None
