"""The lines that differ between two releases and that the script runs, each with a weight."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from bisect_core.model.why.studied_commits import ExecutedFile, Footsteps
from envs.git.suspects.patch_lines import PatchLine, read_patch

_ON_A_CLUES_LINE = 20.0
_IN_A_CLUES_FUNCTION = 5.0
_ANY_LINE_THAT_RUNS = 1.0
AT_IMPORT_ALONE = 0.01  # such a line counts only where there is no other
_SHARE_FOR_LOOKS = 0.05
_MOST_LINES_OF_A_STATEMENT = 200

_ASSIGNED_NAME = re.compile(r"(\s*)(\w+)\s*(:[^=]*)?=(?!=)")
_STRING_OR_COMMENT = re.compile(r"""'(\\.|[^'\\])*'|"(\\.|[^"\\])*"|#.*""")
# A comment, the type of a result, and the type of a name.
_MERE_LOOKS = re.compile(r'\s+# .*| ->.*|(?<=\w): [\w.|" \[\],]+?(?= =|, \w+:|,?$|\))')
_TRIPLE_QUOTE = re.compile("\"\"\"|'''")


class ChangedLine(NamedTuple):
    line: PatchLine
    file: str  # as in the wheel
    weight: float


def weigh_changes(
    whole_files: str, sides: Mapping[str, Footsteps], in_wheel: Mapping[str, str]
) -> list[ChangedLine]:
    """`whole_files` is a patch that leaves no line out. `in_wheel` gives a path of the repository's there."""
    texts: dict[tuple[str, str], list[PatchLine]] = defaultdict(list)
    for line in read_patch(whole_files):
        texts[line.side, line.path].append(line)
    files = {(side, one.path): one for side, steps in sides.items() for one in steps.executed.files}
    names = {name for steps in sides.values() for name in steps.executed.names}
    quoted = {name for steps in sides.values() for name in steps.quoted}
    changed: list[ChangedLine] = []
    for (side, path), lines in texts.items():
        if file := files.get((side, in_wheel.get(path, ""))):
            changed += _weigh_file(lines, file, sides, names, quoted)
    return _discounting_looks(changed)


def _discounting_looks(changed: list[ChangedLine]) -> list[ChangedLine]:
    """New quotes, comments and annotations seldom change what a line does. New indentation may."""
    spellings: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    keys = [(one.file, one.line.scope, _gist_of_line(one.line.text)) for one in changed]
    for key, one in zip(keys, changed, strict=True):
        spellings[key].add(one.line.text)
    return [
        one._replace(weight=one.weight * _SHARE_FOR_LOOKS) if len(spellings[key]) > 1 else one
        for key, one in zip(keys, changed, strict=True)
    ]


def _gist_of_line(text: str) -> str:
    return _MERE_LOOKS.sub("", text.replace("'", '"')).rstrip()


def _weigh_file(
    lines: Sequence[PatchLine],
    file: ExecutedFile,
    sides: Mapping[str, Footsteps],
    names: set[str],
    quoted: set[str],
) -> Iterator[ChangedLine]:
    # A function is a clue on both sides, and a line only on its own.
    clues = [clue for steps in sides.values() for clue in steps.clues if clue.path in ("", file.path)]
    functions = {clue.function for clue in clues}
    hot = {clue.function for clue in clues if clue.is_hot}
    own_clues = [clue.line for clue in sides[lines[0].side].clues if clue.path == file.path]
    pointed_at = _statements(lines, own_clues)
    ran = pointed_at | _statements(lines, [*file.ran, *_constants(lines, names)])
    loaded = _statements(lines, file.loaded)

    for line in lines:
        if not (line.is_changed and _holds_code(line)):
            continue
        has_run = line.number in ran
        is_loaded = line.number in loaded
        is_quoted = is_loaded and quoted.intersection(re.findall(r"\w+", line.text))
        if line.number in pointed_at or (has_run and line.scope in hot):
            weight = _ON_A_CLUES_LINE
        elif (has_run and line.scope and line.scope in functions) or is_quoted:
            weight = _IN_A_CLUES_FUNCTION
        elif has_run or is_loaded:
            weight = _ANY_LINE_THAT_RUNS if has_run else AT_IMPORT_ALONE
        else:
            continue
        yield ChangedLine(line, file.path, weight)


def _holds_code(line: PatchLine) -> bool:
    return line.text.lstrip()[:1] not in ("", "#")


def _constants(lines: Sequence[PatchLine], names: set[str]) -> Iterator[int]:
    """Yield where a module or a class sets one of these names."""
    for line in lines:
        if line.is_in_class or not line.text[:1].isspace():
            assigned = _ASSIGNED_NAME.match(line.text)
            if assigned and assigned[2] in names:
                yield line.number


def _statements(lines: Sequence[PatchLine], firsts: Iterable[int]) -> set[int]:
    """Add the lines on which these go on. Python reports none that holds only a constant or a default."""
    covered = set()
    for first in filter(None, firsts):
        depth = 0
        is_in_text = False
        for line in lines[first - 1 : first + _MOST_LINES_OF_A_STATEMENT]:
            covered.add(line.number)
            for place, piece in enumerate(_TRIPLE_QUOTE.split(line.text)):
                is_in_text ^= place > 0
                code = "" if is_in_text else _STRING_OR_COMMENT.sub("", piece)
                depth += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
            goes_on = line.text.endswith("\\") or line.text.lstrip().startswith("@")
            if not (depth > 0 or is_in_text or goes_on):
                break
    return covered
