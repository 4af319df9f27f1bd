"""What pytest and unittest report of each test."""

import pytest

from bisect_core.evidence.tracebacks import failure_of
from bisect_core.evidence.tracebacks import tests_of as results_of
from bisect_core.judging.same_failure import is_same
from bisect_core.model.failures import FailureKind
from tests.support.hooked import as_text_alone, chain, hooked_environment, observe
from tests.support.platforms import posix

SUITE = """import pytest
@pytest.fixture
def broken(): raise OSError('no set-up')
@pytest.fixture
def untidy():
    yield
    raise OSError('no tear-down')
def test_passes(): pass
@pytest.mark.skip(reason='not here')
def test_skipped(): pass
def test_asserts(): assert len([1]) == 2
def test_set_up(broken): pass
def test_tear_down(untidy): pass
@pytest.mark.xfail(reason='known')
def test_expected(): 1 / 0
def test_cause():
    try: {}['a']
    except KeyError as error: raise ValueError('no a') from error
"""
RESULTS = {
    "test_x.py::test_passes": [],
    "test_x.py::test_skipped": ["skipped: not here"],
    "test_x.py::test_asserts": ["AssertionError: assert 1 == 2"],
    "test_x.py::test_set_up": ["OSError: no set-up"],
    "test_x.py::test_tear_down": ["OSError: no tear-down"],
    "test_x.py::test_expected": ["skipped: known"],
    "test_x.py::test_cause": ["ValueError: no a", "KeyError: 'a'"],
}
PYTEST = ["-m", "pytest"]


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    return hooked_environment(tmp_path_factory.mktemp("environment"))


@pytest.fixture
def run(environment, tmp_path):
    def run(suite, command=PYTEST, limit=60):
        (tmp_path / "test_x.py").write_text(suite)
        return observe(environment, tmp_path, command, limit, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")

    return run


def results(seen):
    return [(name, chain(failure)) for name, failure in results_of(seen).items()]


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        [*PYTEST, "-q", "-p", "no:cacheprovider", "-W", "error"],
        ["-c", "import pytest; pytest.main([])"],
        [*PYTEST, "-p", "xdist.plugin", "-n", "2"],
    ],
)
def test_each_test_is_reported_in_order(run, command):
    seen = run(SUITE, command)
    assert results(seen) == list(RESULTS.items())
    failure = failure_of(seen)
    assert (failure.test, failure.place) == ("test_x.py::test_asserts", "test_x.py:11")
    assert seen.raised is None


def test_a_test_that_is_not_reached_is_absent_and_an_older_run_fails_alike(run):
    seen = run(SUITE, [*PYTEST, "-x", "-rf"])
    assert results(seen) == list(RESULTS.items())[:3]
    older = failure_of(as_text_alone(seen))
    assert (older.test, older.place) == ("test_x.py::test_asserts", "test_x.py:11")
    assert is_same(older, failure_of(seen))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "expected"),
    [
        ("import nowhere", "ModuleNotFoundError: No module named 'nowhere'"),
        ("raise OSError('no')", "OSError: no"),
        ("import pytest; pytest.skip('not here', allow_module_level=True)", "skipped: not here"),
    ],
)
def test_a_module_that_is_not_collected_has_an_entry(run, module, expected):
    assert results(run(module)) == [("test_x.py", [expected])]


def test_a_broken_conftest_is_the_cause(run, tmp_path):
    (tmp_path / "conftest.py").write_text("raise OSError('no')")
    assert chain(failure_of(run(SUITE)))[-1] == "OSError: no"


@pytest.mark.slow
@pytest.mark.parametrize("suite", ["", "import pytest\ndef test_a(): pytest.skip('no')"])
def test_a_run_that_tests_nothing_is_no_pass(run, suite):
    seen = run(suite)
    for failure in (failure_of(seen), failure_of(as_text_alone(seen))):
        assert (failure.kind, failure.test) == (FailureKind.SKIPPED, None)


@pytest.mark.slow
@posix
@pytest.mark.parametrize("options", [[], ["-p", "xdist.plugin", "-n", "1"]])
def test_a_crash_belongs_to_the_test_that_was_running(run, options):
    suite = "import ctypes\ndef test_a(): pass\ndef test_b(): ctypes.string_at(0)"
    seen = run(suite, [*PYTEST, *options])
    assert results(seen) == [("test_x.py::test_a", []), ("test_x.py::test_b", ["SIGSEGV"])]
    assert failure_of(seen).place == "test_x.py:3"


@pytest.mark.slow
def test_so_does_a_hang(run):
    failure = failure_of(run("import time\ndef test_a(): time.sleep(99)", limit=8))
    assert (failure.kind, failure.test) == (FailureKind.HANG, "test_x.py::test_a")


@pytest.mark.slow
def test_the_tests_that_a_test_runs_are_left_out(run, tmp_path):
    (tmp_path / "inner.py").write_text("def test_inner(): assert False")
    seen = run("import pytest\ndef test_a(): assert pytest.main(['inner.py']) == 1")
    assert results(seen) == [("test_x.py::test_a", [])]


def test_unittest_reports_its_tests_too(run):
    suite = """import unittest
class T(unittest.TestCase):
    def test_a(self): pass
    def test_b(self): self.skipTest('not here')
    def test_c(self):
        with self.subTest(1): self.assertEqual(1, 2)
"""
    seen = run(suite, ["-m", "unittest"])
    expected = {"a": [], "b": ["skipped: not here"], "c": ["AssertionError: 1 != 2"]}
    assert results(seen) == [(f"test_x.T.test_{letter}", result) for letter, result in expected.items()]
    assert is_same(failure_of(as_text_alone(seen)), failure_of(seen))
