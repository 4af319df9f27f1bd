"""`--verbose` shows the log on standard error, and never a credential."""

import json
import logging
import re

import pytest

from app.cli import verbose
from app.hunt import credentials
from bisect_core.model.options import with_values
from bisect_core.model.request import Request
from bisect_core.model.secrets import HIDDEN
from tests.support.widget import BAD, GOOD, RUN

LOG_LINE = re.compile(r"(?m)^\d\d:\d\d:\d\d\.\d{3} (?:app|envs|bisect_core)\.[\w.]+: (.*)")


def test_each_command_is_logged_without_its_credentials(index, firstbad):
    index.history(GOOD, GOOD, BAD)
    index.login = "ann:open-sesame"
    secrets = ("-i", f"http://{index.login}@{index.address}/simple", "--env", "API_TOKEN=swordfish")
    done = firstbad(*RUN, "--json", "--verbose", *secrets, "--arg", "swordfish")

    assert json.loads(done.stdout)["first_bad"] == "1.2"
    assert [line for line in LOG_LINE.findall(done.stderr) if "repro.py" in line and HIDDEN in line]
    assert "open-sesame" not in done.stderr
    assert "swordfish" not in done.stderr


def test_it_says_why_each_probe_was_chosen(index, firstbad):
    index.history(GOOD, GOOD, GOOD, BAD, BAD)
    done = firstbad(*RUN, "--quick", "--json", "--verbose")

    lines = LOG_LINE.findall(done.stderr)
    probes = [line for line in lines if line.startswith("Probing")]
    assert len(probes) == sum(probe["runs"] for probe in json.loads(done.stdout)["probes"])
    assert all("for the stage" in line for line in probes)
    assert any(line.startswith("1.2 teaches most per second: the step is after 1.0") for line in lines)


def test_nothing_is_logged_without_it(index, firstbad):
    index.history(GOOD, BAD)

    assert not LOG_LINE.search(firstbad(*RUN).stderr)


@pytest.mark.parametrize("words", [("cache", "--prune", "--verbose"), ("--verbose", "cache", "--prune")])
def test_it_may_stand_before_or_after_the_command(words, firstbad):
    assert LOG_LINE.search(firstbad(*words).stderr)


def test_a_traceback_is_cleaned_too_and_the_handler_is_taken_away(capsys, monkeypatch):
    monkeypatch.setenv("SOME_PASSWORD", "from-the-shell")
    credentials.remember("abc123", with_values(Request(), {"variables": {"API_TOKEN": "from-the-hunt"}}))
    logger = logging.getLogger("envs.anything")
    with verbose.logging_to_screen(True):
        logger.debug(
            "failed", exc_info=ValueError("from-the-shell from-the-hunt https://a:b@example.invalid")
        )
        logging.getLogger("urllib3").debug("a library's line")
    with verbose.logging_to_screen(False):
        logger.warning("a later line")

    assert capsys.readouterr().err.splitlines()[1:] == [
        f"ValueError: {HIDDEN} {HIDDEN} https://{HIDDEN}@example.invalid"
    ]


def test_the_log_scrolls_above_the_live_display(index, folder, on_terminal):
    index.history(GOOD, GOOD, BAD)
    (folder / "repro.py").write_text("import time, widget\ntime.sleep(0.3)\nwidget.spin()\n")
    terminal = on_terminal(*RUN, "--quick", "--verbose", columns=120)

    assert terminal.finish() == 0
    log, _, result = terminal.text.partition("widget 1.2 is the first bad release")
    # Each line that was sent is still there, at the left edge, and no frame of the display is stuck between.
    sent = re.findall(rb"\d\d:\d\d:\d\d\.\d{3} (?:app|envs|bisect_core)\.", terminal.received)
    assert len(LOG_LINE.findall(terminal.text)) == len(sent) > 5
    assert "✓" not in log
    assert "✓" in result


def test_the_window_logs_too(index, on_terminal):
    index.history(GOOD, BAD)
    terminal = on_terminal("repro.py", "--verbose", columns=300)

    # It lists the releases of the package that the script imports.
    terminal.wait_for("/simple/widget")
    assert LOG_LINE.search(terminal.text)
