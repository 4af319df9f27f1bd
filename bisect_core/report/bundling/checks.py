"""The lines of Python with which the bundle's test tells the good side from the bad one."""

from dataclasses import dataclass

from bisect_core.evidence import metrics
from bisect_core.evidence.number_templates import SECONDS_IN, Template, parse_template


@dataclass(frozen=True)
class Check:
    """The bodies of two functions: a helper that looks at one run, and the test that calls it."""

    helper_name: str
    helper: list[str]
    test: list[str]
    definitions: str = ""  # the source of what the helper calls


def after_a_run(*lines: str) -> list[str]:
    return ["done = run()", "print(done.stdout[-2000:], done.stderr[-2000:])", *lines]


def printed_number(name: str) -> str:
    """Return an expression for the last number that the run `done` printed under this name."""
    if template := parse_template(name):
        return _number_in(template)
    matches = f"re.findall({metrics.printed_pattern(name)!r}, done.stderr + done.stdout)"
    return f"float({matches}[-1].replace(',', ''))"


def _number_in(template: Template) -> str:
    matches = f"re.findall({template.pattern!r}, done.stderr + '\\n' + done.stdout)"
    number = "float(number.replace(',', ''))"
    if template.unit:
        number += f" * {SECONDS_IN}[unit] / {SECONDS_IN[template.unit]}"
    return f"[{number} for number, unit in [{matches}[{template.index}]]][0]"
