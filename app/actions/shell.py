"""A shell in a candidate's environment."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from app.hunt.saved_hunts import Hunt
from app.workers.local import provider_for
from bisect_core.model.errors import Problem
from bisect_core.model.request import Request
from envs.install.environment import Environment
from envs.install.installer import Refused
from envs.system.home import cache_folder
from envs.system.stopping import Stop

_ENTRY_POINT = Path(__file__).resolve().parents[2] / "firstbad.py"
_TERMINALS = {
    "x-terminal-emulator": ["-e"],
    "gnome-terminal": ["--"],
    "konsole": ["-e"],
    "xfce4-terminal": ["-x"],
    "kitty": [],
    "alacritty": ["-e"],
    "xterm": ["-e"],
}


def enter(hunt: Hunt, candidate: str, request: Request, say: Callable[[str], None]) -> int:
    """The shell gets a copy of the environment, so nothing done in it can reach a later verdict."""
    label, stop = hunt.label(candidate), Stop()
    recipe = hunt.recipe(label)
    cache_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(
        prefix="shell-", dir=cache_folder(), ignore_cleanup_errors=True
    ) as folder:
        environment = Environment(Path(folder, "copy"))
        with closing(provider_for(request)) as provider:
            build = hunt.log.builds.get(recipe) or provider.build(recipe, stop, lambda _: None)
            if build.error:
                raise Problem(f"{request.project} {label} has no environment: {build.error}")
            try:
                modules = provider.copy(build, environment, stop)
            except Refused as refused:
                raise Problem(f"{request.project} {label} no longer installs: {refused.reason}") from None
        say(
            f"This shell has {request.project} {label} on Python {build.python}, in a copy that goes with it."
        )
        variables = environment.variables(
            {**request.workload.variables, "FIRSTBAD_MODULES": " ".join(modules)}
        )
        shell = (
            os.environ.get("COMSPEC", "cmd.exe")
            if sys.platform == "win32"
            else os.environ.get("SHELL", "/bin/sh")
        )
        start = request.workload.folder if Path(request.workload.folder).is_dir() else None
        with subprocess.Popen(
            _keeping_path(shell, environment, Path(folder), label), cwd=start, env=variables
        ) as process:
            while True:
                try:
                    return process.wait()
                except KeyboardInterrupt:
                    continue  # Ctrl-C is for what runs in the shell


def open_in_terminal(hunt_id: str, label: str) -> None:
    command = [sys.executable, str(_ENTRY_POINT), "shell", hunt_id, label]
    if sys.platform == "win32":
        subprocess.Popen(command, creationflags=subprocess.CREATE_NEW_CONSOLE)
        return
    if sys.platform == "darwin":
        home = [f"FIRSTBAD_HOME={os.environ['FIRSTBAD_HOME']}"] if "FIRSTBAD_HOME" in os.environ else []
        script = 'on run argv\ntell app "Terminal"\nactivate\ndo script item 1 of argv\nend tell\nend run'
        subprocess.Popen(["osascript", "-e", script, shlex.join(["env", *home, *command])])
        return
    preferred = {os.environ["TERMINAL"]: ["-e"]} if os.environ.get("TERMINAL") else {}
    for terminal, options in (preferred | _TERMINALS).items():
        if shutil.which(terminal):
            subprocess.Popen([terminal, *options, *command], start_new_session=True)
            return
    raise Problem(f"no terminal program was found; in one of your own, run: firstbad shell {hunt_id} {label}")


def _keeping_path(shell: str, environment: Environment, folder: Path, label: str) -> list[str]:
    """Start-up files often put pyenv or conda first on PATH, so the environment goes in after them."""
    programs = shlex.quote(str(environment.programs))
    activate = f'export PATH={programs}:"$PATH"; PS1="({label}) $PS1"'
    match Path(shell).name:
        case "bash":
            (folder / "bashrc").write_text(f"[ -f ~/.bashrc ] && . ~/.bashrc\n{activate}\n", encoding="utf-8")
            return [shell, "--rcfile", str(folder / "bashrc")]
        case "zsh":
            return [shell, "--no-rcs"]
        case "fish":
            return [shell, "--init-command", f"set -x PATH {programs} $PATH"]
    return [shell]
