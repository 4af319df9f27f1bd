"""Which of the user's variables count when an environment is made."""

import shlex
import sys
from dataclasses import replace

from envs.install import pythons
from envs.install.environment import Environment
from tests.support.platforms import posix


@posix
def test_an_interpreter_gets_the_variables_that_it_needs_to_start(home, tmp_path, monkeypatch):
    program = tmp_path / "python3"
    program.write_text(
        f'#!/bin/sh\n[ "$LD_LIBRARY_PATH" = /modules/lib ] && exec {shlex.quote(sys.executable)} "$@"'
    )
    program.chmod(0o755)
    monkeypatch.setenv("LD_LIBRARY_PATH", "/modules/lib")
    monkeypatch.setenv("VIRTUALENV_SYSTEM_SITE_PACKAGES", "1")
    python = replace(pythons.named(sys.executable), path=str(program))

    environment = Environment(tmp_path / "made")
    environment.create_empty(python, installer=None)
    assert "include-system-site-packages = false" in (environment.prefix / "pyvenv.cfg").read_text()
