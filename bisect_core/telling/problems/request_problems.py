"""What can be wrong with a request, whether it came from the terminal or from the window."""

from bisect_core.model.errors import Problem
from bisect_core.model.secrets import HIDDEN


def credential_not_saved(text: str) -> Problem:
    line = _line_with_placeholder(text)
    return Problem(f"a credential was not saved, in {line!r}; give that part again to resume")


def variable_not_saved(name: str) -> Problem:
    return Problem(f"the value of {name} was not saved; resume with --env {name}=…, or set it in the shell")


def _line_with_placeholder(text: str) -> str:
    return next(line.strip() for line in text.splitlines() if HIDDEN in line)
