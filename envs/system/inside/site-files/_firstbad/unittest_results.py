"""Reports each test that unittest's own runner runs."""

import os

from _firstbad import uncaught, witness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

_IN_A_TEST = "FIRSTBAD_IN_A_TEST"


class Results:
    """Follows the calls that a runner makes to its `TextTestResult`."""

    def __init__(self) -> None:
        self._running: object = None
        self._result: "dict[str, Any]" = {}

    def startTest(self, test: "Any") -> None:
        # A test may use a runner itself, on tests that are meant to fail.
        if _IN_A_TEST in os.environ or self._running is not None:
            return
        os.environ[_IN_A_TEST] = "1"
        self._running = test
        self._result = {"status": "passed"}
        _report(test, {"status": "unfinished"})

    def stopTest(self, test: "Any") -> None:
        if test is self._running:
            os.environ.pop(_IN_A_TEST, None)
            self._running = None
            _report(test, self._result)

    def addError(self, test: "Any", error: "Any") -> None:
        self._note(test, {"status": "failed", "error": uncaught.describe(error[1])})

    addFailure = addError

    def addSubTest(self, test: "Any", _: object, error: "Any") -> None:
        if error is not None:
            self.addError(test, error)

    def addSkip(self, test: "Any", reason: str) -> None:
        self._note(test, {"status": "skipped", "reason": uncaught.shortened(str(reason))})

    def addExpectedFailure(self, test: "Any", _: object) -> None:
        self._note(test, {"status": "skipped"})

    def addUnexpectedSuccess(self, test: "Any") -> None:
        self._note(test, {"status": "failed", "error": uncaught.plain("Failed", "Unexpected success")})

    def _note(self, test: "Any", result: "dict[str, Any]") -> None:
        if test is self._running and self._result["status"] != "failed":
            self._result = result
        elif self._running is None and _IN_A_TEST not in os.environ:
            _report(test, result)  # it is the set-up or the tear-down of a class or a module


def _report(test: "Any", result: "dict[str, Any]") -> None:
    witness.report("test " + ascii(dict(result, name=str(test.id()))))


def watch_results(runner: "Any") -> None:
    results = Results()
    for name in vars(Results):
        if not name.startswith("_"):
            _follow(runner.TextTestResult, name, getattr(results, name))


def _follow(result_class: "Any", name: str, follower: "Callable[..., None]") -> None:
    own = vars(result_class).get(name)

    def method(self: object, *arguments: object, **keywords: object) -> object:
        try:
            follower(*arguments, *keywords.values())
        except Exception:
            pass  # the tests must run as they would without us
        if own:
            return own(self, *arguments, **keywords)
        return getattr(super(result_class, self), name)(*arguments, **keywords)

    setattr(result_class, name, method)
