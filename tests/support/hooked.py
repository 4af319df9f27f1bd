"""Runs programs in a real environment with firstbad's hooks, without a hunt around them."""

import signal
import site
import subprocess
import sys
from dataclasses import replace

from bisect_core.model.environments import Recipe
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.runs import Observation
from envs.install import hooks
from envs.install.environment import Environment
from envs.run.run_report import RunReport

SECRET = "correct-horse-battery"


def hooked_environment(folder, python=sys.executable):
    """An environment of our own interpreter also sees our packages, such as pytest and matplotlib."""
    environment = Environment(folder)
    subprocess.run([python, "-m", "venv", "--without-pip", environment.prefix], check=True)
    hooks.install(environment.site)
    if python == sys.executable:
        (environment.site / "ours.pth").write_text("\n".join(site.getsitepackages()))
    return environment


def observe(environment, folder, command, limit=60, **variables):
    """Run a shell command, or else the interpreter with a list of arguments."""
    report = folder / "report"
    report.write_bytes(b"")
    own = {"FIRSTBAD_REPORT": str(report), "PYTHONFAULTHANDLER": "1", "PYTHONUTF8": "1"} | variables
    is_shell = isinstance(command, str)
    libraries = (str(environment.folder), sys.prefix)
    base = environment.python.resolve().parents[1]
    seen = Observation(
        Recipe("1.0", ("3.11",)), Purpose(Stage.ENDS), 1, limit, folders=(*libraries, str(base))
    )
    try:
        done = subprocess.run(
            command if is_shell else [environment.python, *command],
            shell=is_shell,
            cwd=folder,
            env=environment.variables(own),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=limit,
        )
    except subprocess.TimeoutExpired:
        seen = replace(seen, exit_status=None, timed_out=True)
    else:
        seen = replace(seen, exit_status=done.returncode, stdout=done.stdout, stderr=done.stderr)
        if done.returncode < 0:
            seen = replace(seen, exit_status=None, signal=signal.Signals(-done.returncode).name)
    return RunReport(report).with_outcomes(seen, [SECRET])


def as_text_alone(seen):
    """The same run as the first saved format holds it."""
    return replace(
        seen, raised=None, child_raised=None, survived_errors=False, tests=(), found_no_tests=False
    )


def chain(failure):
    """The name and the message of a failure and of each of its causes."""
    if failure is None:
        return []
    return [f"{failure.name}: {failure.message}".rstrip(": "), *chain(failure.cause)]
