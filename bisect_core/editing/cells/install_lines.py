"""Takes a cell's install commands out of it. Runs share their environment, so none may change it."""

import ast
import re
from dataclasses import dataclass

from bisect_core.editing import syntax_trees
from bisect_core.editing.cells import magics
from bisect_core.editing.cells.cell import indent_of

# Listing is among these, since the `pip` that a run would find is that of the user's own environment.
_INSTALLER_CALL = re.compile(
    r"""
    (?<![\w-])
    (?P<program> pip[\d.]* | uv | conda | mamba | micromamba | apt | apt-get | yum | brew | setup\.py )
    (?:\s+-[\w=-]+){0,9} \s+
    (?P<action> install | add | uninstall | remove | update | upgrade | sync | develop
              | list | show | freeze )
    (?![\w-]) (?P<arguments> .* )
    """,
    re.VERBOSE,
)
_SHELL_COMMAND = re.compile(r"""(?:"[^"]*"|'[^']*'|(?!&&|\|\|)[^;])+""")
_SHELL_SEPARATOR = re.compile(r"&&|\|\||;")
_SHELL_MAGICS = ("bash", "sh", "shell", "script", "system", "sx", "!")
_STARTS_A_COMMAND = re.compile(r"!|%(?:pip|uv|conda|mamba|micromamba|sx|system)\b|pip|conda")
_FUNCTIONS_THAT_RUN = {"system", "run_line_magic", "magic", "run", "call", "check_call", "check_output"}
_DOES_NOTHING = "cd ."  # in the shells of all systems


@dataclass(frozen=True)
class Install:
    program: str
    arguments: str


def taken_out(source: str) -> tuple[str, list[Install]]:
    """Return the cell without them, line for line, and those that install something."""
    installs: list[Install] = []
    lines = source.split("\n")
    name, number = magics.cell_magic(lines)
    if name in _SHELL_MAGICS:
        _from_shell_cell(lines, number + 1, installs)
    elif not name:
        _from_escapes(lines, installs)
        _from_calls(lines, installs)
    return "\n".join(lines), installs


def _from_shell_cell(lines: list[str], first: int, installs: list[Install]) -> None:
    start = first
    for number in range(first, len(lines)):
        if lines[number].endswith("\\"):
            continue
        command = " ".join(line.removesuffix("\\") for line in lines[start : number + 1])
        rest = _without_installers(command, installs)
        if rest != command:
            magics.with_statement(lines, range(start, number + 1), rest or _DOES_NOTHING)
        start = number + 1


def _from_escapes(lines: list[str], installs: list[Install]) -> None:
    for escape in list(magics.escapes(lines)):
        if not _STARTS_A_COMMAND.match(escape.command):
            continue
        command = escape.command.lstrip("!%")
        rest = _without_installers(command, installs)
        if rest == command:
            continue
        if rest:
            statement = f"{escape.target}!{rest}"
        elif escape.target:
            statement = f"{escape.target}[]"
        else:
            statement = "pass"
        magics.with_statement(lines, escape.lines, escape.indent + statement)


def _from_calls(lines: list[str], installs: list[Install]) -> None:
    """Take out such statements as `subprocess.check_call([sys.executable, "-m", "pip", "install", "x"])`."""
    source = "\n".join(lines)
    tree = syntax_trees.parse("\n".join(magics.masked(source))) if "install" in source else None
    for node in ast.walk(tree) if tree else ():
        match node:
            case ast.Expr(ast.Call(ast.Attribute(attr=function), arguments)) if (
                function in _FUNCTIONS_THAT_RUN
            ):
                indent = indent_of(lines[node.lineno - 1])
                starts_its_line = node.col_offset == len(indent)
                command = " ".join(map(_as_words, arguments))
                if starts_its_line and command and not _without_installers(command, installs):
                    own_lines = range(node.lineno - 1, node.end_lineno or node.lineno)
                    magics.with_statement(lines, own_lines, f"{indent}pass")


def _as_words(argument: ast.expr) -> str:
    """Return the text of an argument, with {} for each part that is known only when it runs."""
    match argument:
        case ast.Constant(str(text)):
            return text
        case ast.JoinedStr(parts):
            return "".join(map(_as_words, parts))
        case ast.List(items) | ast.Tuple(items):
            return " ".join(
                f'"{word}"' if re.search(r"[<>; ]", word) else word for word in map(_as_words, items)
            )
    return "{}"


def _without_installers(line: str, installs: list[Install]) -> str:
    """Return a shell's line with its installers made harmless, or nothing if it has no other command."""
    if not _INSTALLER_CALL.search(line) or line.lstrip().startswith("#"):
        return line

    def harmless(command: re.Match[str]) -> str:
        call = _INSTALLER_CALL.search(command[0])
        if call is None or command[0].lstrip(" &|").startswith("echo "):
            return command[0]
        if call["action"] in ("install", "add"):
            installs.append(Install(call["program"], call["arguments"]))
        # A match may begin at the second character of && or ||.
        opening = re.match(r"[&|]?\s*(?:(?:then|else|do)\s+)?", command[0])
        return f"{opening[0] if opening else ''}{_DOES_NOTHING} "

    rest = _SHELL_COMMAND.sub(harmless, line)
    if all(command.strip() in ("", _DOES_NOTHING) for command in _SHELL_SEPARATOR.split(rest)):
        return ""
    return rest
