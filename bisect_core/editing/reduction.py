"""Delta debugging over a script's syntax tree.

What is cut leaves blank lines until the very end. A failure thus keeps its line number, and cannot be
traded for a similar one elsewhere.
"""

import ast
import builtins
import re
import warnings
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

_HEADER = re.compile(r"(?ms)^# /// script$.*?^# ///\n")


@dataclass(frozen=True)
class _Part:
    """A statement, or a clause such as `else`, by its lines."""

    lines: range
    depth: int
    block: range | None  # of the statements that it is one of; None for a clause
    body: range | None  # what could take the place of an `if`, `for`, `with` or `try`


def cuts(script: str) -> Generator[str, bool, str]:
    """Yields shorter scripts, and is told whether each still shows the bug. Returns the shortest."""
    yield script
    text, before = script, ""
    while text != before:
        before = text
        for depth in range(max((part.depth for part in _parts(text)), default=0) + 1):
            text = yield from _remove(text, depth)
        for part in reversed(_parts(text)):
            if part.body and _is_sound(cut := _unwrapped(text, part), text) and (yield cut):
                text = cut
                break
    header = _HEADER.search(script)
    return (header[0] if header else "") + _compact(text)


def _remove(text: str, depth: int) -> Generator[str, bool, str]:
    """Ever smaller stretches, from the end, since later statements need earlier ones."""
    parts = [part for part in _parts(text) if part.depth == depth]
    size = len(parts)
    size += size == 1
    while size > 1:
        size = (size + 1) // 2
        for start in reversed(range(0, len(parts), size)):
            cut = _without(text, parts[start : start + size])
            if _is_sound(cut, text) and (yield cut):
                text = cut
                del parts[start : start + size]
    return text


def _parts(text: str) -> list[_Part]:
    try:
        wrapper = MetadataWrapper(cst.parse_module(text), unsafe_skip_copy=True)
    except cst.ParserSyntaxError:
        return []
    positions = wrapper.resolve(PositionProvider)

    def span(nodes: Sequence[cst.CSTNode]) -> range:
        first = (*getattr(nodes[0], "decorators", ()), nodes[0])[0]
        return range(positions[first].start.line - 1, positions[nodes[-1]].end.line)

    def inside(node: cst.CSTNode, depth: int) -> Iterator[_Part]:
        for child in node.children:
            if isinstance(child, cst.IndentedBlock):
                yield from block(child.body, depth)
            elif isinstance(child, cst.Else | cst.If | cst.ExceptHandler | cst.Finally):
                yield _Part(span([child]), depth, None, None)
                yield from inside(child, depth + 1)

    def block(statements: Sequence[cst.BaseStatement], depth: int) -> Iterator[_Part]:
        for node in statements:
            suite = node.body if isinstance(node, cst.If | cst.For | cst.While | cst.With | cst.Try) else None
            body = span(suite.body) if isinstance(suite, cst.IndentedBlock) else None
            yield _Part(span([node]), depth, span(statements), body)
            yield from inside(node, depth + 1)

    return list(block(wrapper.module.body, 0))


def _without(text: str, parts: Sequence[_Part]) -> str:
    lines = text.split("\n")
    for part in parts:
        indent = _indent(lines[part.lines.start])
        lines[part.lines.start : part.lines.stop] = [""] * len(part.lines)
        left = (lines[number].strip() for number in part.block or ())
        if part.block and part.depth and all(not line or line.startswith("#") for line in left):
            lines[part.lines.start] = indent + "pass"
    return "\n".join(lines)


def _unwrapped(text: str, part: _Part) -> str:
    lines, body = text.split("\n"), part.body or range(0)
    outer, inner = _indent(lines[part.lines.start]), _indent(lines[body.start])
    for number in part.lines:
        line = lines[number] if number in body else ""
        lines[number] = outer + line.removeprefix(inner) if line.startswith(inner) else line
    return "\n".join(lines)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _is_sound(cut: str, text: str) -> bool:
    """A cut that is no Python, or that takes away a name in use, is not worth a run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(cut, "script", "exec", dont_inherit=True)
            return cut.split() != text.split() and _unbound(cut) <= _unbound(text)
    except SyntaxError:
        return False


def _unbound(text: str) -> set[str]:
    used, bound = set(), set(dir(builtins))
    for node in ast.walk(ast.parse(text)):
        match node:
            case ast.Name(name, ast.Load()):
                used.add(name)
            case ast.alias(name, alias):
                bound.add(alias or name.partition(".")[0])
            case _:
                bound |= {
                    getattr(node, field, "")
                    for field in ("id", "name", "arg", "rest")
                    if not isinstance(node, ast.keyword)
                }
    return used - bound


class _Compactor(cst.CSTTransformer):
    def leave_EmptyLine(
        self, original_node: cst.EmptyLine, updated_node: cst.EmptyLine
    ) -> cst.RemovalSentinel:
        return cst.RemoveFromParent()


def _compact(text: str) -> str:
    try:
        return cst.parse_module(text).visit(_Compactor()).code.rstrip("\n") + "\n"
    except cst.ParserSyntaxError:
        return text
