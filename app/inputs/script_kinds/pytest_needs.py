"""What pytest must be given for a file of tests: the plug-ins that it uses, and none that only watch it."""

import re
import shlex

from bisect_core.model.request import Script
from envs.run.pytest_setup import PytestSetup
from envs.system import files

# A plug-in is never imported, so it shows only in a mark, a fixture, an option or a setting.
_SIGNS_OF_PLUGINS = {
    "pytest-asyncio": r"\bmark\.asyncio\b|^(?:--)?asyncio[_-]",
    "pytest-benchmark": r"\bdef test\w*\([^)]{0,500}\bbenchmark\b|^--benchmark-",
    "pytest-django": r"\bmark\.django_db\b|^(?i:DJANGO_SETTINGS_MODULE)$|^--(?:ds\b|reuse-db)",
    "pytest-env": r"^env$",
    "pytest-httpx": r"\bdef \w+\([^)]{0,500}\bhttpx_mock\b",
    "pytest-mock": r"\bdef \w+\([^)]{0,500}\bmocker\b",
    "pytest-qt": r"\bdef \w+\([^)]{0,500}\bqtbot\b|^qt_api$",
    "pytest-timeout": r"\bmark\.timeout\b|^(?:--)?timeout\b",
    "pytest-trio": r"\bmark\.trio\b|^trio_mode$",
    "requests-mock": r"\bdef \w+\([^)]{0,500}\brequests_mock\b",
}
_OWN_FIXTURE = re.compile(r"\bdef (benchmark|httpx_mock|mocker|qtbot|requests_mock)\(")
# Coverage, reports, parallel runs and reruns. One test misses a target for coverage, and a rerun hides a bug.
_WATCHING_OPTION = re.compile(
    r"-n\w*|--(?:cov|no-cov|numprocesses|maxprocesses|dist|html|self-contained-html|reruns|junit-?xml)\b.*"
)
_WATCHING_SWITCH = re.compile(r"--(?:cov-(?:branch|append|reset)|no-cov.*|self-contained-html)|.*=.*|-n.+")


def requirements(script: Script, folder: str) -> list[str]:
    """Return pytest, and the plug-ins that the tests and their set-up use."""
    texts = [script.text]
    required = []
    if setup := PytestSetup.of(script, folder):
        texts += [files.decode(files.read_bytes(path, "script")) for path in setup.conftests]
        texts += [*setup.settings, *setup.words("addopts")]
        required = setup.words("required_plugins")
    own_fixtures = {name for text in texts for name in _OWN_FIXTURE.findall(text)}

    plugins = []
    for plugin, sign in _SIGNS_OF_PLUGINS.items():
        is_stood_in_for = any(name in sign for name in own_fixtures)
        if not is_stood_in_for and any(re.search(sign, text) for text in texts):
            plugins.append(plugin)
    return ["pytest", *plugins, *required]


def options(script: Script) -> tuple[str, ...]:
    """Return the options that switch off those of the configuration which only watch the tests."""
    setup = PytestSetup.of(script)
    if setup is None:
        return ()
    configured = setup.words("addopts")
    kept = []
    may_be_its_value = False
    for word in configured:
        if _WATCHING_OPTION.fullmatch(word):
            may_be_its_value = not _WATCHING_SWITCH.fullmatch(word)
            continue
        if word.startswith("-") or not may_be_its_value:
            kept.append(word)
        may_be_its_value = False
    if kept == configured:
        return ()
    return ("-o", f"addopts={shlex.join(kept)}")
