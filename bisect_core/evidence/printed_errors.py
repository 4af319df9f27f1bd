"""Reads errors out of text, where no interpreter has reported them.

That is so for a crash by a signal, for a traceback that a message quotes or that the script printed
itself, and for runs that were saved before interpreters reported anything.
"""

import re
import textwrap
from dataclasses import dataclass, replace

from bisect_core.model.witnessed import Case, CaseStatus, Frame, Raised

TRACEBACK_TITLE = "Traceback (most recent call last)"

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_TRACEBACK = re.compile(
    r"(?:^(?P<ignored>Exception ignored).*\n)?^.*Traceback \(most recent call last\):\n"
    r"(?P<frames>(?:[ \t].*\n|\n)*)(?P<type>[\w.<>]+)(?::\s*?(?P<message>.*))?$",
    re.MULTILINE,
)
_TRACEBACK_FRAME = re.compile(r'File "([^"]+)", line (\d+),? in (\S+)')
_CHAIN_LINK = re.compile(r"^(?:The above exception was the direct cause|During handling of the above)", re.M)
_END_OF_MESSAGE = re.compile(
    rf'{_CHAIN_LINK.pattern}|^(?:"""$|Exception ignored|Process \S+:$|\S+:\d+: \w*Warning: |-{{70}}$)', re.M
)
_SYNTAX_ERROR = re.compile(r"^(\w*(?:Syntax|Indentation|Tab)Error): (.*)", re.MULTILINE)
_GROUP = re.compile(r"^  \+ Exception Group Traceback.*\n(?:  [ |+].*\n?)+", re.MULTILINE)
_GROUP_DIVIDER = re.compile(r"^(?:\+-|  )\+-{16}.*\n?", re.MULTILINE)
# As rich draws it, for typer and others: the frames in a box, and then the message, wrapped.
_BELOW_A_BOX = re.compile(
    r"Traceback \(most recent call last\) ─+╮\n(?:│.*\n)*╰─+╯\n([\w.]+):? ?((?:.+\n?)*)"
)

_PYTEST_SECTION = re.compile(r"^_+ \S.* _+$", re.MULTILINE)
_PYTEST_ERROR = re.compile(r"^E +(?:((?:\w+\.)*[A-Z]\w*): (.*)|(assert\b.*))", re.MULTILINE)
_PYTEST_FRAME = re.compile(r"^(\S+\.py):(\d+): (?:in (\S+))?", re.MULTILINE)
_PYTEST_SUMMARY = re.compile(r"^(?:FAILED|ERROR) (\S+\.py(?:::.+?)?)(?: - .*)?$", re.MULTILINE)
_PYTEST_RAN_NOTHING = re.compile(
    r"^(?:=+ )?(?:no tests ran|\d+ (?:skipped|deselected|xfailed))"
    r"(?:, \d+ (?:deselected|xfailed|warnings?))* in [\d.]+ ?s.*\s*\Z",
    re.MULTILINE,
)
_LONGEST_SUMMARY = 500

_DUMP = re.compile(
    r"^(?:.*Fatal Python error|Windows fatal exception): (?P<title>.*)\n(?s:.*?)"
    r"^(?:Current thread|Stack) .*\n(?P<frames>(?:  .*\n?)*)",
    re.MULTILINE,
)
_SIGNALS_BY_TITLE = {
    "Segmentation fault": "SIGSEGV",
    "Bus error": "SIGBUS",
    "Illegal instruction": "SIGILL",
    "Floating point exception": "SIGFPE",
    "Floating-point exception": "SIGFPE",
    "access violation": "SIGSEGV",
}


@dataclass(frozen=True)
class Dump:
    """What faulthandler wrote as a process crashed."""

    signal: str
    frames: tuple[Frame, ...]
    text_after: str


def plain_text(text: str) -> str:
    return _COLOUR_CODE.sub("", text).replace("\r\n", "\n")


def last_dump(text: str) -> Dump | None:
    dumps = list(_DUMP.finditer(text))
    if not dumps:
        return None
    dump = dumps[-1]
    signal = _SIGNALS_BY_TITLE.get(dump["title"], "SIGABRT")
    return Dump(signal, _printed_frames(dump["frames"])[::-1], text[dump.end() :])


def before_last_traceback(text: str) -> str:
    start = text.rfind(TRACEBACK_TITLE)
    return text[:start] if start >= 0 else text


def last_error(text: str) -> Raised | None:
    """Return the last exception that was printed, with those that it is chained to."""
    tracebacks = [found for found in _TRACEBACK.finditer(text) if not found["ignored"]]
    groups = list(_GROUP.finditer(text))
    if groups and not (tracebacks and tracebacks[-1].start() >= groups[-1].end()):
        return _group(textwrap.dedent(groups[-1][0]))
    if not tracebacks:
        return _error_without_frames(text)

    error = None
    is_linked = False
    ends = [found.start() for found in tracebacks[1:]] + [len(text)]
    for found, end in list(zip(tracebacks, ends, strict=True))[-10:]:
        following = text[found.end() : end]
        message = (found["message"] or "") + _END_OF_MESSAGE.split(following)[0]
        cause = error if is_linked else None
        error = Raised(found["type"], message, _printed_frames(found["frames"]), cause)
        is_linked = bool(_CHAIN_LINK.search(following))
    return error


def first_failed_test(stdout: str) -> Case | None:
    """Return the first failure in pytest's output. Its name is empty if pytest printed no summary."""
    sections = [text for text in _PYTEST_SECTION.split(stdout) if _PYTEST_ERROR.search(text)]
    if not sections:
        return None
    last_of_chain = _CHAIN_LINK.split(sections[0])[-1]
    found = _PYTEST_ERROR.search(last_of_chain) or _PYTEST_ERROR.search(sections[0])
    assert found
    name, message, assertion = found.groups()
    frames = [
        Frame(path, int(line), function) for path, line, function in _PYTEST_FRAME.findall(last_of_chain)
    ]
    error = Raised(name or "AssertionError", assertion or message, tuple(frames))
    summary = _PYTEST_SUMMARY.search(stdout)
    return Case(summary[1] if summary else "", CaseStatus.FAILED, error)


def ran_no_test(stdout: str) -> bool:
    """Whether the output ends with pytest saying that it found no test, or skipped them all."""
    return bool(_PYTEST_RAN_NOTHING.search(plain_text(stdout[-_LONGEST_SUMMARY:])))


def _printed_frames(text: str) -> tuple[Frame, ...]:
    return tuple(Frame(path, int(line), function) for path, line, function in _TRACEBACK_FRAME.findall(text))


def _group(text: str) -> Raised | None:
    """Read a group, whose own traceback and whose members each have a bar down their left side."""
    own, *members = (re.sub(r"(?m)^[|+] ", "", textwrap.dedent(part)) for part in _GROUP_DIVIDER.split(text))
    group = _member(own)
    if group is None:
        return None
    errors = [_member(member) for member in members if member.strip()]
    return replace(group, members=tuple(filter(None, errors)))


def _member(text: str) -> Raised | None:
    if "\n+-+-" in text:
        return _group(text)
    if TRACEBACK_TITLE in text:
        return last_error(text)
    return last_error(f"{TRACEBACK_TITLE}:\n{text}")  # it was never raised itself


def _error_without_frames(text: str) -> Raised | None:
    found = _BELOW_A_BOX.findall(text)[-1:] or _SYNTAX_ERROR.findall(text)
    if not found:
        return None
    name, message = found[0]
    return Raised(name, " ".join(message.split()))
