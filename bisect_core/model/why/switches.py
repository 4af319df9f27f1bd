"""Switches: settings that may take a regression back.

One is either a variable, as in `OMP_NUM_THREADS=1`, or a line of Python that begins with a module's name, as
in `torch.backends.cudnn.enabled = False`. Such a line runs as soon as that module is imported.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_VARIABLE_SWITCH = re.compile(r"[A-Za-z_]\w*=.*")
_STATEMENT_SWITCH = re.compile(r"[A-Za-z_]\w*\.\w.*")


@dataclass(frozen=True)
class Workaround:
    """With this the bad side behaves as the good one does."""

    setting: str  # all its switches, in one line
    switches: tuple[str, ...]  # more than one where none is enough alone

    @classmethod
    def of(cls, switches: tuple[str, ...]) -> "Workaround":
        separator = " " if all(map(sets_a_variable, switches)) else "; "
        return cls(separator.join(switches), switches)


def sets_a_variable(switch: str) -> bool:
    return _VARIABLE_SWITCH.fullmatch(switch) is not None


def is_a_switch(text: str) -> bool:
    if sets_a_variable(text):
        return True
    try:
        compile(text, "", "exec")
    except (SyntaxError, ValueError):
        return False
    return _STATEMENT_SWITCH.fullmatch(text) is not None


def target_of(switch: str) -> str:
    """Return what a switch sets. Two with the same target cannot be on together."""
    return switch.partition("=")[0].strip()


def as_variables(switches: Iterable[str]) -> dict[str, str]:
    """Return the variables with which a run has these switches on."""
    variables = {}
    statements = []
    for switch in switches:
        if sets_a_variable(switch):
            name, _, value = switch.partition("=")
            variables[name] = value
        else:
            statements.append(switch)
    if statements:
        variables["FIRSTBAD_STATEMENTS"] = "\n".join(statements)
    return variables
