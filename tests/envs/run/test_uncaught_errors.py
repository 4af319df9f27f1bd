"""The exceptions that real interpreters report, and the failures that are made of them."""

import os
import sys

import pytest

from bisect_core.evidence.tracebacks import failure_of
from envs.install import pythons
from tests.support.hooked import SECRET, as_text_alone, chain, hooked_environment, observe
from tests.support.platforms import posix

pytestmark = posix

INSTALLED = sorted(pythons.installed(), key=lambda python: python.minor)
TRIED = INSTALLED if os.environ.get("TEST_EVERY_PYTHON") else [INSTALLED[0], INSTALLED[-1]]
HELPER = "def spin(*_):\n    raise ValueError('cannot spin')\nif __name__ == '__main__':\n    spin()"
HEADER = "import os, subprocess, sys, helper\nCHILD = [sys.executable, '-m', 'helper']\n"
SPIN = "ValueError: cannot spin"
CRASH = "import ctypes; ctypes.string_at(0)"
CALLED = "CalledProcessError"


@pytest.fixture(scope="module", params=TRIED, ids=lambda python: python.series)
def environment(request, tmp_path_factory):
    return hooked_environment(tmp_path_factory.mktemp("environment"), request.param.path)


@pytest.fixture
def run(environment, tmp_path):
    def run(script, command=("main.py",), **variables):
        (tmp_path / "helper.py").write_text(HELPER)
        (tmp_path / "main.py").write_text(HEADER + script)
        return observe(environment, tmp_path, command, **variables)

    return run


def names(failure):
    return [link.partition(":")[0] if link.startswith(CALLED) else link for link in chain(failure)]


def in_main(*lines):
    return "if __name__ == '__main__':\n" + "".join(f"    {line}\n" for line in lines)


def process(method, ending):
    start = f"p = multiprocessing.get_context('{method}').Process(target=helper.spin)"
    return in_main("import multiprocessing", start, "p.start(); p.join()", ending)


ALIKE_IN_PRINT = {
    "plain": ("helper.spin()", [SPIN]),
    "paragraph": ("raise OSError('\\none\\ntwo\\n\\nthree')", ["OSError: one\ntwo"]),
    "suggestion": ("os.pth", ["AttributeError: module 'os' has no attribute 'pth'"]),
    "syntax": ("1 +* 2", ["SyntaxError: invalid syntax"]),
    "from": ("try: helper.spin()\nexcept Exception as e: raise OSError('no') from e", ["OSError: no", SPIN]),
    "context": ("try: helper.spin()\nexcept Exception: raise OSError('no')", ["OSError: no", SPIN]),
    "suppressed": ("try: helper.spin()\nexcept Exception: raise OSError('no') from None", ["OSError: no"]),
    "checked": ("subprocess.run(CHILD, check=True)", [CALLED, SPIN]),
    "through a shell": ("subprocess.check_call('python helper.py && true', shell=True)", [CALLED, SPIN]),
    "passed on": ("sys.exit(subprocess.call(CHILD))", [SPIN]),
    "other status": ("subprocess.call(CHILD); sys.exit(3)", ["3", SPIN]),
    "not Python": ("subprocess.check_call('echo no disk >&2; exit 4', shell=True)", [CALLED, "4: no disk"]),
    "killed": (f"subprocess.check_call([sys.executable, '-c', '{CRASH}'])", [CALLED, "SIGSEGV"]),
    "unrelated": ("subprocess.call(CHILD); raise KeyError(1)", ["KeyError: 1"]),
    "fork": ("if not os.fork(): helper.spin()\nos.wait(); sys.exit(2)", ["2", SPIN]),
    "forked process": (process("fork", "sys.exit(2 * p.exitcode)"), ["2", SPIN]),
    "spawned process": (process("spawn", "sys.exit(2 * p.exitcode)"), ["2", SPIN]),
    "pool": (in_main("from multiprocessing import Pool", "Pool(1).map(helper.spin, [1])"), [SPIN, SPIN]),
    "futures": (
        in_main(
            "import concurrent.futures as f",
            "with f.ProcessPoolExecutor(1) as p: p.submit(helper.spin).result()",
        ),
        [SPIN, SPIN],
    ),
    "printed by the script": (
        "import traceback\ntry: helper.spin()\nexcept Exception: traceback.print_exc(); sys.exit(1)",
        [SPIN],
    ),
}
REPORTED_ONLY = {
    "own hook": ("sys.excepthook = lambda *_: print('oops')\nhelper.spin()", [SPIN]),
    "own hook and status": ("sys.excepthook = lambda *_: sys.exit(7)\nhelper.spin()", ["7", SPIN]),
    "captured": ("subprocess.run(CHILD, check=True, stderr=subprocess.DEVNULL)", [CALLED, SPIN]),
    "captured words": (
        "subprocess.run('echo no disk >&2; false', shell=True, check=True, stderr=subprocess.PIPE)",
        [CALLED, "1: no disk"],
    ),
    "asserted status": (process("fork", "assert p.exitcode == 0"), ["AssertionError", SPIN]),
    "said so": ("subprocess.call(CHILD); sys.exit('the step failed')", ["1: the step failed", SPIN]),
    "own reason": ("subprocess.call(CHILD); sys.exit('sums differ')", ["1: sums differ"]),
    "later command": ("subprocess.call(CHILD); subprocess.check_call(['sh', '-c', 'exit 2'])", [CALLED, "2"]),
    "went on": ("subprocess.call(CHILD); subprocess.call(['true']); sys.exit(1)", ["1"]),
    "secret": (f"raise OSError('bad {SECRET}')", ["OSError: bad REDACTED-SECRET"]),
    "surrogate": ("raise OSError('bad \\udc80')", ["OSError: bad \\udc80"]),
    "cycle": ("e = OSError('no'); e.__cause__ = e; raise e", ["OSError: no"]),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", ALIKE_IN_PRINT)
def test_a_failure_is_the_same_whether_reported_or_read_from_an_older_run(run, name):
    script, expected = ALIKE_IN_PRINT[name]
    seen = run(script)
    assert names(failure_of(seen)) == expected
    assert failure_of(as_text_alone(seen)) == failure_of(seen)


@pytest.mark.slow
@pytest.mark.parametrize("name", REPORTED_ONLY)
def test_what_the_output_does_not_show_is_reported(run, name):
    script, expected = REPORTED_ONLY[name]
    assert names(failure_of(run(script))) == expected


@pytest.mark.slow
@pytest.mark.parametrize("name", ["from", "checked", "forked process", "pool"])
def test_the_script_prints_and_exits_as_it_does_unwatched(run, name):
    script = ALIKE_IN_PRINT[name][0] + "\n"
    watched = run(script)
    plain = run(script, FIRSTBAD_REPORT="")
    assert watched.raised or watched.child_raised
    assert (watched.stdout, watched.stderr, watched.exit_status) == (
        plain.stdout,
        plain.stderr,
        plain.exit_status,
    )


def test_a_failure_has_the_users_last_line_and_the_raising_function(run):
    failure = failure_of(run("import json\njson.loads('{')"))
    assert (failure.place, failure.origin, failure.in_library) == ("main.py:4", "raw_decode", True)


def test_a_crash_has_them_too(run):
    failure = failure_of(run(CRASH))
    assert (failure.name, failure.place, failure.origin) == ("SIGSEGV", "main.py:3", "string_at")


def test_a_shell_command_fails_as_its_last_program_does(run):
    assert chain(failure_of(run("", "python helper.py 2>/dev/null"))) == [SPIN]
    assert chain(failure_of(run("", "python helper.py 2>/dev/null || exit 3"))) == ["3", SPIN]
    assert chain(failure_of(run("sys.exit(1)", "python helper.py; python main.py"))) == ["1"]


def test_a_huge_error_is_kept_small(run):
    seen = run("def down(n):\n    if n: down(n - 1)\n    raise OSError('x' * 10**6)\ndown(900)")
    assert len(repr(seen.raised)) < 5000


def test_the_members_of_a_group_are_its_causes_in_any_order(tmp_path):
    environment = hooked_environment(tmp_path / "environment", sys.executable)
    for members in ("KeyError(1), inner", "inner, KeyError(1)"):
        script = f"inner = ExceptionGroup('in', [OSError('no')])\nraise ExceptionGroup('out', [{members}])"
        seen = observe(environment, tmp_path, ["-c", script])
        expected = ["ExceptionGroup: out (2 sub-exceptions)", "ExceptionGroup: in (1 sub-exception)"]
        assert chain(failure_of(seen)) == [*expected, "OSError: no", "KeyError: 1"]
        assert failure_of(as_text_alone(seen)) == failure_of(seen)


def test_a_message_names_the_users_own_folder(index, firstbad, folder):
    index.history("def spin(): pass", "import os\ndef spin(): raise OSError(os.getcwd())")
    assert firstbad.hunt()["symptom"]["summary"] == f"raises OSError: {folder}"
