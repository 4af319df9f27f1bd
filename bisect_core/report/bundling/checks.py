"""The lines of Python with which the bundle's test tells the good side from the bad one."""

from dataclasses import dataclass

from bisect_core.evidence import metrics


@dataclass(frozen=True)
class Check:
    """The bodies of two functions: a helper that looks at one run, and the test that calls it."""

    helper_name: str
    helper: list[str]
    test: list[str]


def printed_number(name: str) -> str:
    """Return an expression for the last number that the run `done` printed under this name."""
    matches = f"re.findall({metrics.printed_pattern(name)!r}, done.stderr + done.stdout)"
    return f"float({matches}[-1].replace(',', ''))"
