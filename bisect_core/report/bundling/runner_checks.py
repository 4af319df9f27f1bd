"""How the bundle's test looks at one of the user's tests, whatever the others do."""

import re

from bisect_core.report.bundling.checks import Check, after_a_run
from bisect_core.report.case import Case

# What pytest prints depends on its options, so it is asked through its hooks.
_PYTEST_PLUGIN = '''
PATHS = [VARIABLES.get("PYTHONPATH", os.environ.get("PYTHONPATH")), HERE]
PLUGINS = [VARIABLES.get("PYTEST_PLUGINS"), os.path.splitext(os.path.basename(__file__))[0]]
VARIABLES["PYTHONPATH"] = os.pathsep.join(filter(None, PATHS))
VARIABLES["PYTEST_PLUGINS"] = ",".join(filter(None, PLUGINS))


def pytest_configure(config):
    """The command's pytest loads this file as a plug-in. No other test's failure may stop it early."""
    config.option.maxfail = 0
    config.option.continue_on_collection_errors = True


def pytest_runtest_logreport(report):
    if not report.passed or getattr(report, "when", None) not in ("setup", "teardown"):
        with open(os.environ["TEST_OUTCOMES"], "a", encoding="utf-8") as outcomes:
            outcomes.write(json.dumps([report.nodeid, report.outcome]) + "\\n")


pytest_collectreport = pytest_runtest_logreport


def passes(test, timeout):
    """Run the whole command, and tell whether this one test passed. The folder in its ID does not count."""
    with tempfile.TemporaryDirectory() as folder, open(folder + "/outcomes", "w+", encoding="utf-8") as file:
        VARIABLES["TEST_OUTCOMES"] = file.name
        try:
            done = run(timeout)
            print(done.stdout[-2000:], done.stderr[-2000:])
        except subprocess.TimeoutExpired:
            print("It timed out.")
        reports = [json.loads(line) for line in file]
    same = [one for one in reports if one[0] == test]
    alike = [one for one in reports if without_folder(one[0]) == without_folder(test)]
    return {outcome for _, outcome in same or alike} == {"passed"}


def without_folder(test):
    path, *names = test.split("::")
    return [os.path.basename(path), *names]

'''


def check_one_test(case: Case, test: str, assertion: str) -> Check | None:
    """Return None where the test cannot be told from the others, as when no runner got as far as it."""
    if "::" in test or test.endswith(".py"):
        test = case.published.test_id(test) if case.published else test
        limit = next((round(side.seen.limit, 1) for side in case.sides if side.seen.timed_out), None)
        return Check("is_bad", [f"return not passes({test!r}, timeout={limit})"], [assertion], _PYTEST_PLUGIN)

    # unittest heads each failure with the test's name and its class, or with a module that it cannot load.
    owner, _, name = test.rpartition(".")
    own_heading = rf"{re.escape(name)} \({re.escape(owner)}[.)]"
    heading = rf"(?m)^(FAIL|ERROR|UNEXPECTED SUCCESS): ({own_heading}|.*_FailedTest)"
    bad = case.sides[1].seen
    if not re.search(heading, bad.stdout + bad.stderr):
        return None
    helper = after_a_run(f"return re.search({heading!r}, done.stdout + done.stderr) is not None")
    return Check("is_bad", helper, [assertion])
