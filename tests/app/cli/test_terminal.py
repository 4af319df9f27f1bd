"""What a user sees on a real terminal: the live progress, the drawn result, and the questions."""

import re
import time

import pytest

from tests.support.terminal import CTRL_C
from tests.support.widget import BAD, GOOD, RUN, SCRIPT

QUICK = (*RUN, "--quick")
# It holds up the runs between the ends, so that the test can look at the live display.
WAITS = """
import os, time, widget
if widget.__version__ not in ("1.0", "1.4"):
    print("at the gate", flush=True)
    while not os.path.exists(os.environ["OUTSIDE"] + "/open"):
        time.sleep(0.02)
print(widget.spin())
"""
SLEEPS = "import time\ndef spin():\n    time.sleep({})"
SPINNER = re.compile("[⠀-⣿]")


def write_script(folder, text):
    (folder / "repro.py").write_text(text, encoding="utf-8")


def assert_left_tidy(terminal):
    """The live display is gone, and the terminal is as the shell needs it."""
    assert not SPINNER.search(terminal.text), terminal.text
    assert not terminal.screen.cursor.hidden
    assert terminal.screen.cursor.attrs.fg == "default"
    assert terminal.screen.cursor.x == 0


def test_a_hunt_is_live_and_then_drawn(index, folder, on_terminal):
    index.history(GOOD, GOOD, BAD, BAD, BAD)
    write_script(folder, WAITS)
    terminal = on_terminal(*QUICK)
    terminal.wait_for("✓ good", "✗ bad", "at the gate")
    assert re.search(r"✓ +· +· +· +✗", terminal.text), terminal.text

    (folder.parent / "open").touch()
    assert terminal.finish() == 0
    assert terminal.text.count("widget 1.2 is the first bad release") == 1
    assert re.search(r"(?m)^1\.1 +✓ good +0 of \d+ bad", terminal.text)
    assert re.search(r"(?m)^│.*│ ValueError: the widget cannot spin +│$", terminal.text)
    assert (terminal.colour_of("✓ good"), terminal.colour_of("✗ bad")) == ("green", "red")
    assert "firstbad report" in terminal.last_line
    assert_left_tidy(terminal)


def test_a_number_is_drawn_as_bars(index, folder, on_terminal):
    index.history("LOSS = 1", "LOSS = 1", "LOSS = 4")
    write_script(folder, "import widget\nprint('loss:', widget.LOSS)\n")
    terminal = on_terminal(*QUICK, "--metric", "loss")

    assert terminal.finish() == 0
    bars = dict(re.findall(r"(?m)^(1\.\d) +[✓✗] \w+ +(█+)", terminal.text))
    assert len(bars["1.2"]) == 4 * len(bars["1.1"])
    assert_left_tidy(terminal)


def test_a_benchmark_is_live_and_then_a_table(index, folder, on_terminal):
    index.history(SLEEPS.format(0.002), SLEEPS.format(0.02))
    write_script(folder, "import widget\ndef bench_spin():\n    widget.spin()\n")
    terminal = on_terminal("bench", "repro.py", "--versions", "1.0", "1.1")
    terminal.wait_until(lambda: SPINNER.search(terminal.text) and "spin" in terminal.text)

    assert terminal.finish() == 0
    assert len(re.findall(r"(?m)^ +1\.1 .* slower", terminal.text)) == 1
    assert "firstbad run" in terminal.text
    assert_left_tidy(terminal)


def test_two_environments_end_in_the_package_to_blame(index, folder, on_terminal):
    index.history(GOOD, GOOD, BAD)
    index.history("", "", name="gear")
    (folder / "old.txt").write_text("gear==1.0\nwidget==1.0\n")
    (folder / "new.txt").write_text("gear==1.1\nwidget==1.2\n")
    write_script(folder, f"import time\ntime.sleep(0.3)\n{SCRIPT}")
    terminal = on_terminal("run", "repro.py", "--good", "old.txt", "--bad", "new.txt", "--quick")
    terminal.wait_until(lambda: re.search(r"(?m)^gear +1\.0 +1\.1", terminal.text))

    assert terminal.finish() == 0
    assert terminal.text.count("widget 1.2 is the first bad release") == 1
    assert_left_tidy(terminal)


@pytest.mark.parametrize("columns", [40, 12])
def test_a_narrow_terminal_keeps_the_answer_and_both_ends(columns, index, on_terminal):
    index.history(*[GOOD] * 25, *[BAD] * 15)
    terminal = on_terminal(*QUICK, columns=columns)

    assert terminal.finish() == 0
    assert "widget 1.25 is the first bad release" in " ".join(terminal.text.split())
    assert re.search(r"(?m)^✓[✓✗· ]*✗[· ]*\n1\.0 +1\.39$", terminal.text)
    assert_left_tidy(terminal)


@pytest.mark.parametrize("judging", [(), ("--by-hand",), ("--verbose",)])
def test_a_scripts_escape_codes_do_not_drive_the_terminal(judging, index, folder, on_terminal):
    codes = r"\x1b[2J\x1b[H\x1b]0;a new title\x07\x1b[?1049h\x1b[45m[bold]"
    index.history(GOOD, f"def spin():\n    raise ValueError('{codes} cannot spin [/oops]')")
    write_script(folder, f"import time\nprint('{codes}', flush=True)\ntime.sleep(0.3)\n{SCRIPT}")
    terminal = on_terminal(*QUICK, *judging)
    terminal.type("b\ng\n" if "--by-hand" in judging else "")

    assert terminal.finish() == 0
    for code in (b"\x1b[2J", b"\x1b]0;", b"\x07", b"\x1b[?1049h", b"\x1b[45m"):
        assert code not in terminal.received
    assert "[/oops]" in terminal.text
    assert_left_tidy(terminal)


def test_ctrl_c_leaves_a_tidy_terminal_and_a_hunt_that_resumes(index, folder, on_terminal):
    index.history(GOOD, GOOD, BAD, BAD, BAD)
    write_script(folder, WAITS)
    terminal = on_terminal(*QUICK)
    terminal.wait_for("at the gate")
    terminal.type(CTRL_C)

    assert terminal.finish() == 130
    assert "Traceback" not in terminal.text
    assert_left_tidy(terminal)

    (folder.parent / "open").touch()
    resumed = on_terminal(*terminal.last_line.partition("go on with: firstbad ")[2].split())
    assert resumed.finish() == 0
    assert "widget 1.2 is the first bad release" in resumed.text


def next_question(terminal, asked_before):
    """Wait for one more question than there has been, and return the release that it is about."""
    terminal.wait_until(lambda: terminal.text.count("[r]un again?") > asked_before)
    return re.fullmatch(r"Is widget (\S+) \[g\]ood.*", terminal.last_line)[1]


def test_a_hunt_by_hand_shows_each_run_and_asks(index, folder, on_terminal):
    index.history("", "", "", "")
    write_script(folder, "import widget\nprint('this is', widget.__version__)\n")
    terminal = on_terminal(*RUN, "--by-hand")
    first = next_question(terminal, 0)
    assert terminal.text.count(f"this is {first}") == 1

    terminal.type("what?\n")
    assert next_question(terminal, 1) == first
    terminal.type("r\n")
    assert next_question(terminal, 2) == first
    assert terminal.text.count(f"this is {first}") == 2

    asked = 2
    while "first bad release" not in terminal.text:
        terminal.type("Good\n" if next_question(terminal, asked) < "1.2" else "b\n")
        asked += 1
        terminal.wait_until(
            lambda asked=asked: terminal.text.count("again?") > asked or "first bad release" in terminal.text
        )
    assert terminal.finish() == 0
    assert "widget 1.2 is the first bad release" in terminal.text


def test_each_question_follows_the_output_of_its_own_release_alone(index, folder, on_terminal):
    index.history("", "", "", "")
    write_script(folder, "import widget\nprint('this is', widget.__version__)\n")
    terminal = on_terminal(*RUN, "--by-hand")
    asked = []
    for key in "bggb":
        asked.append(next_question(terminal, len(asked)))
        assert re.findall(r"this is (\S+)", terminal.text) == asked
        terminal.type(f"{key}\n")
    assert "+ widget==" not in terminal.text


def test_the_labels_of_a_short_strip_stand_under_its_ends(index, on_terminal):
    index.publish("widget", "1.0", GOOD)
    index.publish("widget", "2024.10.1", BAD)
    terminal = on_terminal(*QUICK)

    assert terminal.finish() == 0
    signs, labels = re.search(r"(?m)^(✓ +✗)\n(1\.0 +2024\.10\.1)$", terminal.text).groups()
    assert len(signs) == len(labels)


def test_a_live_benchmark_has_no_verdict_on_a_version_that_has_not_run(index, folder, on_terminal):
    index.history("", "import time\ntime.sleep(99)")
    write_script(folder, "import widget\ndef bench_spin():\n    pass\n")
    terminal = on_terminal("bench", "repro.py", "--versions", "1.0", "1.1")
    terminal.wait_until(lambda: re.search(r"(?m)^ +1\.1 +\S", terminal.text))

    assert re.search(r"(?m)^ +1\.1 +…", terminal.text), terminal.text


@pytest.mark.parametrize("key", [CTRL_C, "\x04"], ids=["Ctrl-C", "Ctrl-D"])
def test_a_question_can_be_left_unanswered(key, index, on_terminal):
    index.history(GOOD, GOOD, BAD)
    terminal = on_terminal(*RUN, "--by-hand")
    next_question(terminal, 0)
    time.sleep(0.2)  # Python misses a signal that comes in the instant before it starts to read
    terminal.type(key)

    assert terminal.finish() == 130
    assert terminal.last_line.startswith("Interrupted. Nothing is lost")
