"""How a failure is read, and when two are the same."""

import os
import subprocess
import sys

import pytest

from bisect_core.evidence.tracebacks import failure_of
from bisect_core.judging.same_failure import is_same
from bisect_core.model.environments import Recipe
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.runs import Observation
from bisect_core.telling import behaviours
from tests.support.histories import raising

RECIPE = Recipe("1.0", ("3.11",))


def failure(fields):
    return failure_of(Observation(RECIPE, Purpose(Stage.ENDS), 1, 10, **fields))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("ValueError: bad shape (3, 4)", "ValueError: bad shape (3, 5), see https://example.org/shapes"),
        (
            "AttributeError: module 'np' has no attribute 'float'",
            "AttributeError: module 'np' has no attribute 'float'.\n`np.float` was an alias.\n    https://example.org",
        ),
        (
            "AttributeError: no attribute 'flat'",
            "AttributeError: no attribute 'flat'. Did you mean: 'float'?",
        ),
        (
            "a.errors.Invalid: cannot parse the version string",
            "a.core.Invalid: could not parse the version string",
        ),
        ("AssertionError", "AssertionError"),
        ("TypeError: __init__() takes no 'a'", "TypeError: Retry.__init__() takes no 'a'"),
        (
            "AttributeError: jax.tree_map was removed in JAX v0.6.0: use jax.tree.map",
            "AttributeError: module 'jax' has no attribute 'tree_map'",
        ),
    ],
)
def test_one_failure_may_change_its_words(first, second):
    assert is_same(failure(raising(first)), failure(raising(second)))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (raising("TypeError: evolve() missing 1 argument"), raising("TypeError: cannot compare an Engine")),
        (
            raising("TypeError: unexpected keyword argument 'a'"),
            raising("TypeError: unexpected keyword argument 'b'"),
        ),
        (raising("KeyError: 'left'"), raising("KeyError: 'right'")),
        (raising("TypeError: Retry.run() takes no 'a'"), raising("TypeError: Pool.run() takes no 'a'")),
        (raising("ValueError: boom"), raising("TypeError: boom")),
        (raising("AssertionError", line=3), raising("AssertionError", line=8)),
        (
            raising("ValueError: cannot read header"),
            raising("ValueError: cannot read config", function="load"),
        ),
        (
            {"exit_status": 1, "stdout": "E   assert 1 == 2"},
            {"exit_status": 1, "stdout": "E   KeyError: 'x'"},
        ),
        (
            raising("AttributeError: widget.turn was removed: use widget.spin"),
            raising("AttributeError: module 'widget' has no attribute 'spin'"),
        ),
        ({"signal": "SIGSEGV"}, {"signal": "SIGABRT"}),
    ],
)
def test_different_failures_are_told_apart(first, second):
    assert not is_same(failure(first), failure(second))


@pytest.mark.parametrize(
    ("link", "wrapper", "is_alike"),
    [
        (
            "The above exception was the direct cause of the following exception:",
            "TypeError: agg failed",
            True,
        ),
        (
            "The above exception was the direct cause of the following exception:",
            "OSError: agg failed",
            False,
        ),
    ],
)
def test_an_error_that_a_later_release_wraps_is_the_same(link, wrapper, is_alike):
    plain, outer = raising("TypeError: could not convert xy to numeric"), raising(wrapper)
    wrapped = failure(outer | {"stderr": f"{plain['stderr']}\n{link}\n\n{outer['stderr']}"})
    assert is_same(failure(plain), wrapped) == is_same(wrapped, failure(plain)) == is_alike


def test_a_summary_leaves_out_where_the_environment_is():
    path = "/env/venv/lib/python3.9/site-packages/w.py"
    assert (
        behaviours.failure(failure(raising(f"ImportError: no 'x' in 'w' ({path}).")))
        == "raises ImportError: no 'x' in 'w'"
    )
    assert (
        behaviours.failure(failure(raising(f"OSError: no {path}")))
        == "raises OSError: no …/site-packages/w.py"
    )


def test_a_traceback_that_rich_drew_is_read():
    script = (
        "import rich.traceback as t; t.install(); raise KeyError('the widget cannot spin; ' * 4 + 'sorry')"
    )
    variables = os.environ | {"COLUMNS": "60", "PYTHONUTF8": "1"}
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, encoding="utf-8", env=variables
    )
    found = failure({"exit_status": done.returncode, "stderr": done.stderr})
    assert (found.name, found.message) == ("KeyError", repr("the widget cannot spin; " * 4 + "sorry"))


def test_the_exception_is_the_last_one_that_ended_the_script():
    cause, effect = raising("KeyError: 'a'")["stderr"], raising("ValueError: no a")["stderr"]
    at_exit = "Exception ignored in: <function X.__del__>\n" + raising("TypeError: late")["stderr"]
    assert (
        failure({"exit_status": 1, "stderr": f"{cause}\nDuring handling:\n\n{effect}{at_exit}"}).name
        == "ValueError"
    )
