"""A plug-in for pytest 4 and later that reports each test as it begins, and again when it is over."""

import os
from typing import Any, Generator

from pluggy import HookimplMarker

from _firstbad import uncaught, witness

Wrapper = Generator[None, Any, None]

_hookimpl = HookimplMarker("pytest")
# As the outermost wrapper, a hook sees the report that the other plug-ins have agreed on.
_outermost = _hookimpl(hookwrapper=True, tryfirst=True)
_IN_A_TEST = "FIRSTBAD_IN_A_TEST"
_WRAPPERS = ("CollectError", "ConftestImportFailure")
_RANKS = {"skipped": 1, "passed": 2, "failed": 3}


def register(config_module: Any) -> None:
    """Join pytest's own plug-ins, which it loads however it is started and set up."""
    if __name__ not in config_module.default_plugins:
        config_module.default_plugins += (__name__,)


@_outermost
def pytest_load_initial_conftests() -> Wrapper:
    outcome = yield
    if outcome.excinfo and type(outcome.excinfo[1]).__name__ in _WRAPPERS:
        uncaught.report_error(_unwrapped(outcome.excinfo[1]))


def pytest_configure(config: Any) -> None:
    # A test may run pytest itself, on tests that are meant to fail.
    if _IN_A_TEST not in os.environ:
        config.pluginmanager.register(Reporter(config), "firstbad-reporter")


class Reporter:
    """Reports one session. With xdist, each worker has its own."""

    def __init__(self, config: Any) -> None:
        self._is_worker = hasattr(config, "workerinput")
        self._positions: "dict[str, int]" = {}
        self._results: "dict[str, dict[str, Any]]" = {}

    @_outermost
    def pytest_make_collect_report(self, collector: Any) -> Wrapper:
        name = collector.nodeid or "."
        self._report(name, status="unfinished")
        outcome = yield
        if outcome.excinfo:
            self._report(name, status="failed", error=uncaught.describe(_unwrapped(outcome.excinfo[1])))
            return
        report = outcome.get_result()
        if report.passed:
            witness.report("collected " + ascii(name))
        else:
            self._report(name, **_result_of(report, getattr(report, "call", None)))

    def pytest_collection_finish(self, session: Any) -> None:
        if not session.items:
            witness.report("no-tests")
        if self._is_worker:
            self._positions = {item.nodeid: number for number, item in enumerate(session.items, 1)}

    @_outermost
    def pytest_runtest_protocol(self, item: Any) -> Wrapper:
        self._report(item.nodeid, status="unfinished")
        os.environ[_IN_A_TEST] = "1"
        yield
        os.environ.pop(_IN_A_TEST, None)

    @_outermost
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Wrapper:
        outcome = yield
        if outcome.excinfo:
            return
        report = outcome.get_result()
        # A test has three phases and may have subtests. The first of its worst reports stands for it.
        so_far = self._results.get(item.nodeid, {})
        is_worse = _RANKS.get(report.outcome, 0) > _RANKS.get(so_far.get("status", ""), 0)
        if is_worse and (call.when == "call" or not report.passed):
            self._results[item.nodeid] = _result_of(report, call)
        if call.when == "teardown":
            self._report(item.nodeid, **self._results.pop(item.nodeid, {"status": "skipped"}))

    def _report(self, name: str, **result: Any) -> None:
        result.update(name=name, position=self._positions.get(name, 0))
        witness.report("test " + ascii(result))


def _result_of(report: Any, call: Any) -> "dict[str, Any]":
    if report.passed:
        return {"status": "passed"}
    if report.skipped:
        return {"status": "skipped", "reason": uncaught.shortened(_reason_to_skip(report))}
    if call is None or call.excinfo is None:
        # This is a test that had to fail, and passed.
        return {"status": "failed", "error": uncaught.plain("Failed", str(report.longrepr))}
    return {"status": "failed", "error": uncaught.describe(_unwrapped(call.excinfo.value))}


def _reason_to_skip(report: Any) -> str:
    if hasattr(report, "wasxfail"):
        return _after("reason: ", str(report.wasxfail))
    if isinstance(report.longrepr, tuple):
        return _after("Skipped: ", str(report.longrepr[-1]))
    return ""


def _after(prefix: str, text: str) -> str:
    return text[len(prefix) :] if text.startswith(prefix) else text


def _unwrapped(error: BaseException) -> BaseException:
    """Return the module's own error, where pytest only says that it could not import the module."""
    if type(error).__name__ in _WRAPPERS:
        return error.__cause__ or error.__context__ or error
    return error
