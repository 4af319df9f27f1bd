"""Reads a script's statements: which variables each one uses and sets, and whether it prints."""

import ast
import warnings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LONGEST_TEXT = 2000  # a longer one is left out, since a secret that is cut in two cannot be redacted
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_PRINTERS = ("print", "pprint", "display", "echo", "info", "warning", "stdout", "stderr")


class Statement:
    """A simple statement or a compound one's header. Those that begin on one line count as one."""

    def __init__(self, line: int, text: str, guard: int) -> None:
        self.line = line
        self.text = text if len(text) <= _LONGEST_TEXT else ""
        self.guard = guard  # the line of the header above it
        self.stores: "list[str]" = []
        self.loads: "list[str]" = []
        self.targets: "list[str]" = []  # what it may change unseen, such as a model that it fits
        self.body = range(0)  # of a `for` or a `with`, whose header is also passed on the way out
        self.roles: "set[str]" = set()
        self.may_change = False
        self.suspends = False

    def take(self, node: "Any", header: "list[Any]") -> None:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            return
        inner = [
            name.id for one in header if isinstance(one, ast.comprehension) for name in _names(one.target)
        ]
        for one in header:
            if isinstance(one, ast.Name) and one.id not in inner:
                (self.stores if isinstance(one.ctx, ast.Store) else self.loads).append(one.id)
            elif isinstance(one, (ast.Attribute, ast.Subscript)) and not isinstance(one.ctx, ast.Load):
                self.targets += [name.id for name in _names(one.value)]
            elif isinstance(one, ast.Call):
                self.may_change = True
                words = [
                    getattr(word, "id", None) or getattr(word, "attr", "") for word in ast.walk(one.func)
                ]
                if any(word in _PRINTERS for word in words):
                    self.roles.add("prints")
            self.suspends |= isinstance(one, (ast.Await, ast.Yield, ast.YieldFrom))
        if isinstance(node, ast.AugAssign):
            self.loads += self.stores
        if isinstance(node, ast.Expr) and not self.roles:
            self.roles.add("acts")
            self.targets += self.loads if self.may_change else []
        if (
            isinstance(node, (ast.For, ast.AsyncFor, ast.With, ast.AsyncWith))
            and node.body[0].lineno > self.line
        ):
            self.body = range(node.body[0].lineno, max(_lines(list(ast.walk(node.body[-1])))) + 1)


def _names(node: ast.AST) -> "list[ast.Name]":
    return [one for one in ast.walk(node) if isinstance(one, ast.Name)]


def _lines(nodes: "list[Any]") -> "list[int]":
    return [
        getattr(node, field) for node in nodes for field in ("lineno", "end_lineno") if hasattr(node, field)
    ]


def read_statements(lines: "list[str]") -> "dict[int, Statement]":
    """Return the statement of each line."""
    found: "dict[int, Statement]" = {}

    def read(node: "Any", guard: int) -> None:
        blocks = [child for block in _BLOCKS for child in getattr(node, block, ())]
        if isinstance(node, ast.stmt):
            header = [
                one for child in ast.iter_child_nodes(node) if child not in blocks for one in ast.walk(child)
            ]
            own = [node.lineno, *_lines(header if blocks else [node, *header])]
            text = " ".join(line.strip() for line in lines[node.lineno - 1 : max(own)])
            statement = found.get(node.lineno) or Statement(node.lineno, text, guard)
            statement.take(node, header)
            found.update(dict.fromkeys(range(min(own), max(own) + 1), statement))
            guard = statement.line
        for child in blocks:
            read(child, guard)

    read(_parsed(list(lines)), 0)
    return found


def _parsed(lines: "list[str]") -> ast.AST:
    """Parse a file or a cell, without the lines that only IPython understands."""
    for _ in range(50):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return ast.parse("".join(lines))
        except SyntaxError as error:
            place = min(error.lineno or 1, len(lines)) - 1
            indent = lines[place][: -len(lines[place].lstrip())]
            lines[place] = "\n" if lines[place].strip() in ("pass", "") else indent + "pass\n"
    return ast.parse("")
