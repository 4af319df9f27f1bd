"""Delta debugging over a script's syntax tree.

What is cut leaves blank lines until the very end. A failure thus keeps its line number, and cannot be
traded for a similar one elsewhere.
"""

import ast
import builtins
import math
import re
from collections.abc import Generator, Iterator

from bisect_core.editing import script_parts, syntax_trees

# Each yields a shorter script, and is told whether that still shows the bug. It returns the shortest.
Cuts = Generator[str, bool, str]

_METADATA_BLOCK = re.compile(r"(?ms)^# /// script$.*?^# ///\n")
# The attributes in which a syntax node holds a name that it binds.
_BINDING_FIELDS = ("id", "name", "arg", "rest")


def cuts(script: str) -> Cuts:
    """Shrink a script until no part of it can be removed or unwrapped. The first cut is the whole script."""
    yield script
    text = yield from blanking_cuts(script)
    return metadata_of(script) + script_parts.compact(text)


def metadata_of(script: str) -> str:
    """Return the comment that declares the script's dependencies, which compacting would drop."""
    metadata = _METADATA_BLOCK.search(script)
    return metadata[0] if metadata else ""


def blanking_cuts(text: str) -> Cuts:
    """Shrink a script, and leave each line that remains in its place."""
    while True:
        before = text
        deepest = max((part.depth for part in script_parts.parts_of(text)), default=0)
        for depth in range(deepest + 1):
            text = yield from _remove_parts(text, depth)
        text = yield from _unwrap_one(text)
        if text == before:
            return text


def _remove_parts(text: str, depth: int) -> Cuts:
    """Remove ever smaller stretches of the parts at one depth."""
    parts = [part for part in script_parts.parts_of(text) if part.depth == depth]
    for size in _stretch_sizes(len(parts)):
        # Later statements need earlier ones, so the end goes first.
        for start in reversed(range(0, len(parts), size)):
            cut = script_parts.without(text, parts[start : start + size])
            if not _is_worth_a_run(cut, text):
                continue
            shows_bug = yield cut
            if shows_bug:
                text = cut
                del parts[start : start + size]
    return text


def _stretch_sizes(parts: int) -> Iterator[int]:
    """Yield half of the number, and then half of that, down to 1."""
    size = max(parts, 2)
    while size > 1:
        size = math.ceil(size / 2)
        yield size


def _unwrap_one(text: str) -> Cuts:
    """Replace the last compound statement that the bug can do without by its body."""
    for part in reversed(script_parts.parts_of(text)):
        if not part.body:
            continue
        cut = script_parts.unwrapped(text, part)
        if not _is_worth_a_run(cut, text):
            continue
        shows_bug = yield cut
        if shows_bug:
            return cut
    return text


def _is_worth_a_run(cut: str, text: str) -> bool:
    """Tell whether a cut is valid Python, removes something, and keeps every name that is in use."""
    if cut.split() == text.split():
        return False
    if syntax_trees.fault_in(cut, may_await=True):
        return False
    return _unbound_names(cut) <= _unbound_names(text)


def _unbound_names(text: str) -> set[str]:
    """Return the names that a script reads and binds nowhere, whatever the scope."""
    used = set()
    bound = set(dir(builtins))
    tree = syntax_trees.parse(text)
    for node in ast.walk(tree) if tree else ():
        match node:
            case ast.Name(name, ast.Load()):
                used.add(name)
            case ast.alias(name, alias):
                bound.add(alias or name.partition(".")[0])
            case ast.keyword():
                # The name of a keyword argument binds nothing in the script.
                pass
            case _:
                bound.update(getattr(node, field, "") for field in _BINDING_FIELDS)
    return used - bound
