"""Works out how a run failed, and how each of its tests did, from what it reported and how it ended."""

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace

from bisect_core.evidence import printed_errors
from bisect_core.evidence.printed_errors import TRACEBACK_TITLE, plain_text
from bisect_core.model.failures import Failure, FailureKind
from bisect_core.model.runs import CANNOT_TEST, Observation
from bisect_core.model.witnessed import Case, CaseStatus, Frame, Raised

_UNFIT_FOR_THE_DRIVER = re.compile(
    r"driver on your system is too old|driver version is insufficient[\w ]*|cudaErrorInsufficientDriver"
    r"|PTX was compiled with an unsupported toolchain|forward compatibility was attempted on non supported HW"
)
# This is said of the card in use. torch's warning of a capability is not here: any visible card draws it.
_NO_CODE_FOR_THE_CARD = re.compile(
    r"no kernel image is available|CUDA_ERROR_NO_BINARY_FOR_GPU|hipErrorNoBinaryForGpu"
)
_HOW_A_COMMAND_ENDED = re.compile(r"returned non-zero exit status (\d+)|died with <Signals\.(\w+)")
_SPEAKS_OF_A_CHILD = re.compile(r"(?i)fail|exit|status|code|crash|died|child|process|worker|command|\*\*\*")
_SUGGESTION = re.compile(r"\. Did you (?:mean:|forget to import) '.*")  # Python adds it only in print
_FILE_OF_A_CELL = re.compile(r", cell (\d+)$")
_INSTALLED_MODULE = re.compile(r"[/\\]site-packages[/\\](\w+)")
_NAMED_MODULE = re.compile(r"(?:module|module named|from) '(\w+)")
_POOL_ERRORS = ("BrokenProcessPool", "TerminatedWorkerError")
_LONGEST_MESSAGE = 500


def failure_of(seen: Observation, tests: Mapping[str, Failure | None] | None = None) -> Failure | None:
    """Return how the run failed, or None if it passed. `tests` spares working out `tests_of` again."""
    if seen.lacked:
        return Failure(FailureKind.LACKING, seen.lacked)
    # Such a build often only warns, and goes on without the card.
    if unfit := _UNFIT_FOR_THE_DRIVER.search(seen.stderr):
        return Failure(FailureKind.UNFIT, unfit[0])
    if seen.exit_status == CANNOT_TEST:
        return _ending(seen)

    if tests is None:
        tests = tests_of(seen)
    failures = [failure for failure in tests.values() if failure]
    for failure in failures:
        if failure.kind is not FailureKind.SKIPPED:
            return failure

    if tests:
        has_tested_nothing = len(failures) == len(tests)
    else:
        has_tested_nothing = seen.found_no_tests or printed_errors.ran_no_test(seen.stdout)
    has_crashed = seen.timed_out or seen.signal or seen.raised
    if has_tested_nothing and not has_crashed:
        reason = failures[0].message if failures else _last_words(plain_text(seen.stderr))
        return Failure(FailureKind.SKIPPED, "skipped", reason)
    return _ending(seen) or _lost_card(seen)


def tests_of(seen: Observation) -> dict[str, Failure | None]:
    """Return how each test failed, or None for a pass. All runs share the strings of the IDs."""
    return {sys.intern(case.name): _failure_of_case(case, seen) for case in seen.tests}


def _lost_card(seen: Observation) -> Failure | None:
    """A run that went on without its card has not shown that the release works there."""
    said = _NO_CODE_FOR_THE_CARD.search(seen.stderr)
    return Failure(FailureKind.NO_KERNEL, said[0]) if said else None


def _failure_of_case(case: Case, seen: Observation) -> Failure | None:
    if seen.lacked:
        return Failure(FailureKind.LACKING, seen.lacked, test=case.name)
    if case.status is CaseStatus.PASSED:
        return None
    if case.status is CaseStatus.SKIPPED:
        failure = Failure(FailureKind.SKIPPED, "skipped", sys.intern(_tidy(case.reason, seen)))
    elif case.error is None:
        failure = _interruption(seen)
    else:
        failure = _exception(case.error, seen)
        if failure.name == "AssertionError":
            # The other lines explain the values, in a way that depends on the runner's options.
            failure = replace(failure, message=failure.message.partition("\n")[0])
    return replace(failure, test=sys.intern(case.name) or None)


def _interruption(seen: Observation) -> Failure:
    """Return what ended a test's process. A runner with several processes outlives that."""
    if seen.timed_out or seen.signal:
        return _ending(seen) or Failure(FailureKind.HANG, "timeout")
    if dump := printed_errors.last_dump(plain_text(seen.stderr)):
        return _located(Failure(FailureKind.SIGNAL, dump.signal), dump.frames, seen)
    return Failure(FailureKind.EXIT, str(seen.exit_status))


def _ending(seen: Observation) -> Failure | None:
    """Return how the run's own process failed."""
    if seen.timed_out:
        return Failure(FailureKind.HANG, "timeout")
    stderr = plain_text(seen.stderr) if seen.signal or seen.exit_status else ""
    if seen.signal:
        return _crash(seen.signal, stderr, seen)
    if not seen.exit_status:
        return None

    exited = Failure(FailureKind.EXIT, str(seen.exit_status), _tidy(_last_words(stderr), seen))
    if seen.raised:
        raised = _exception(seen.raised, seen, stderr)
        return raised if seen.exit_status == 1 else replace(exited, cause=raised)
    if seen.child_raised:
        return _after_child(exited, _exception(seen.child_raised, seen, stderr), stderr)
    if seen.survived_errors and _ends_with_traceback(stderr):
        return replace(exited, message="")
    if seen.survived_errors or seen.exit_status == CANNOT_TEST:
        return exited
    return _printed_ending(exited, stderr, seen)


def _after_child(exited: Failure, child: Failure, stderr: str) -> Failure:
    """Return the failure of a script that exited right after a child's error."""
    if _ends_with_traceback(stderr):
        # With Python's own status and no word of its own, the script has failed just as the child has.
        return child if exited.name == "1" else replace(exited, message="", cause=child)
    has_its_own_reason = exited.message and not _SPEAKS_OF_A_CHILD.search(exited.message)
    return exited if has_its_own_reason else replace(exited, cause=child)


def _printed_ending(exited: Failure, stderr: str, seen: Observation) -> Failure:
    """Return the failure of a run whose interpreters have reported no error."""
    if not seen.tests and (case := printed_errors.first_failed_test(plain_text(seen.stdout))):
        return _failure_of_case(case, seen) or exited
    if crash := _final_crash(stderr, seen):
        return replace(exited, message="", cause=crash)
    printed = printed_errors.last_error(stderr)
    if printed and exited.name == "1":
        return _exception(printed, seen, stderr)
    if printed and _ends_with_traceback(stderr):
        return replace(exited, message="", cause=_exception(printed, seen, stderr))
    return exited


def _exception(raised: Raised, seen: Observation, stderr: str = "") -> Failure:
    """`stderr` is the text that ends with this exception's traceback, if that was printed."""
    name = raised.name.rpartition(".")[2]  # a type keeps its name when it moves to another module
    own_words = raised.message.partition(TRACEBACK_TITLE)[0]
    failure = _located(Failure(FailureKind.EXCEPTION, name, _tidy(own_words, seen)), raised.frames, seen)

    cause = _child_failure(raised, seen, stderr) or _cause(raised, seen, stderr)
    if cause is None:
        return failure
    return replace(failure, cause=replace(cause, place=cause.place or failure.place))


def _cause(raised: Raised, seen: Observation, stderr: str) -> Failure | None:
    if raised.members:
        # The order of the members depends on which task happened to fail first.
        members = {_exception(member, seen) for member in raised.members}
        return _chain(sorted(members, key=lambda member: (member.name, member.message, member.place or "")))
    if quoted := _quoted_error(raised):
        return _exception(quoted, seen)
    if raised.cause is None:
        return None
    # A pool hands over its worker's traceback as the message of a stand-in.
    is_stand_in = raised.cause.name.endswith("RemoteTraceback")
    remote = _quoted_error(raised.cause) if is_stand_in else None
    return _exception(remote or raised.cause, seen, printed_errors.before_last_traceback(stderr))


def _quoted_error(raised: Raised) -> Raised | None:
    return printed_errors.last_error(raised.message) if TRACEBACK_TITLE in raised.message else None


def _chain(failures: Sequence[Failure]) -> Failure | None:
    """Link the failures and their causes into one chain, so that comparing two chains compares them all."""
    if not failures:
        return None
    first, *rest = failures
    return replace(first, cause=_chain([first.cause, *rest] if first.cause else rest))


def _child_failure(raised: Raised, seen: Observation, stderr: str) -> Failure | None:
    """Return how the child failed, if the exception only says that one did."""
    before = printed_errors.before_last_traceback(stderr)
    if raised.child:
        return _exception(raised.child, seen, before)
    output = plain_text(raised.output) or before
    if raised.name.endswith(_POOL_ERRORS):
        return _final_crash(output, seen)

    ended = _HOW_A_COMMAND_ENDED.search(raised.message)
    if ended is None:
        return None
    status, signal = ended.groups()
    if signal:
        return _crash(signal, output, seen)
    if crash := _final_crash(output, seen):
        return crash
    if not _ends_with_traceback(output):
        last_words = _tidy(_last_words(output), seen)
        # Status 1 alone says no more than the exception does.
        return Failure(FailureKind.EXIT, status, last_words) if last_words or status != "1" else None

    is_of_an_earlier_child = seen.survived_errors and not raised.output
    printed = None if is_of_an_earlier_child else printed_errors.last_error(output)
    return _exception(printed, seen, output) if printed else Failure(FailureKind.EXIT, status)


def _crash(signal: str, output: str, seen: Observation) -> Failure:
    dump = printed_errors.last_dump(output)
    frames = dump.frames if dump and dump.signal == signal else ()
    return _located(Failure(FailureKind.SIGNAL, signal), frames, seen)


def _final_crash(output: str, seen: Observation) -> Failure | None:
    """Return the crash whose dump ends the output, apart from the list of modules and a shell's remark."""
    dump = printed_errors.last_dump(output)
    if dump is None or TRACEBACK_TITLE in dump.text_after:
        return None
    lines = [line for line in dump.text_after.splitlines() if line.strip()]
    if all(line.startswith("Extension modules") or _names_a_crash(line) for line in lines):
        return _crash(dump.signal, output, seen)
    return None


def _names_a_crash(line: str) -> bool:
    return bool(re.search(r"Segmentation fault|Abort|Bus error|Illegal instruction|Floating.point", line))


def _located(failure: Failure, frames: Sequence[Frame], seen: Observation) -> Failure:
    """Add the last line of the user's own code, the innermost function, and a notebook's cell."""
    in_files = [frame for frame in frames if not frame.path.startswith("<")]
    if not in_files:
        return failure
    # Cython's frames have relative paths, which would pass for the user's.
    users = [
        frame
        for frame in in_files
        if not frame.path.startswith(seen.folders) and not frame.path.endswith((".pyx", ".pxi"))
    ]
    place = None
    if users:
        file_name = re.split(r"[/\\]", users[-1].path)[-1]
        place = f"{file_name}:{users[-1].line}"
    innermost = in_files[-1]
    in_library = innermost.path.startswith(seen.folders)
    cells = (int(found[1]) for frame in users if (found := _FILE_OF_A_CELL.search(frame.path)))
    called = in_files[in_files.index(users[-1]) :] if users else in_files
    return replace(
        failure,
        place=place,
        origin=innermost.function or None,
        in_library=in_library,
        cell=next(cells, None),
        libraries=_libraries(called, failure.message),
    )


def _libraries(frames: Sequence[Frame], message: str) -> tuple[str, ...]:
    modules = [found[1] for frame in frames if (found := _INSTALLED_MODULE.search(frame.path))]
    return tuple(dict.fromkeys([*modules, *_NAMED_MODULE.findall(message)]))


def _tidy(message: str, seen: Observation) -> str:
    """Return the first paragraph, without what differs between environments or is only added in print."""
    paragraph = re.split(r"\n[ \t]*\n", plain_text(message).strip(), maxsplit=1)[0]
    for folder in seen.folders:
        paragraph = re.sub(re.escape(folder) + r"(\S*?(?=[/\\]site-packages))?", "…", paragraph)
    paragraph = re.sub(r" \(…[^()]*\)", "", paragraph)  # as after "cannot import name 'a' from 'b'"
    return _SUGGESTION.sub("", paragraph)[:_LONGEST_MESSAGE].strip()


def _ends_with_traceback(output: str) -> bool:
    """Whether nothing was written after the first line of the last exception's message."""
    last_line = output.rstrip().rpartition("\n")[2]
    printed = printed_errors.last_error(output)
    if printed is None:
        return False
    return last_line.startswith((printed.name, " ")) or printed.message.strip().count("\n") > 1


def _last_words(stderr: str) -> str:
    """Return the last line of standard error, in which a program may say why it gave up."""
    last_line = stderr.rstrip().rpartition("\n")[2]
    # An indented line is the source that a warning quotes.
    is_of_a_warning = last_line.startswith(" ") or "Warning: " in last_line
    return "" if is_of_a_warning else last_line[:_LONGEST_MESSAGE]
