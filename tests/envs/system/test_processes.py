"""What is logged of a command."""

import logging
import sys
from contextlib import closing

from envs.system.processes import Job, Processes
from envs.system.stopping import Stop


def test_a_command_is_logged_without_its_credentials(tmp_path, caplog):
    caplog.set_level(logging.DEBUG, logger="envs")
    command = [sys.executable, "-c", "pass", "http://me:hunter2@localhost/simple", "it's secret"]
    with closing(Processes()) as processes:
        processes.run(Job(command, str(tmp_path), {"API_TOKEN": "it's secret"}), Stop())
    assert "-c pass http://REDACTED-SECRET@localhost/simple REDACTED-SECRET" in caplog.text
    assert "hunter2" not in caplog.text
