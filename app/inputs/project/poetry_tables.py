"""Turns the dependencies in Poetry's own tables into standard requirements."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from packaging.specifiers import SpecifierSet

_POETRY_CLAUSE = re.compile(r"(?P<operator>[<>=!~^]*)\s*(?P<version>[\w*][\w.*+!-]*)")


def standard_lines(table: Mapping[str, Any], folder: Path, *, optional: bool = False) -> Iterator[str]:
    """Yield the requirements in a table. With `optional`, also those that only an extra brings."""
    for name, value in table.items():
        for choice in value if isinstance(value, list) else [value]:
            entry = choice if isinstance(choice, Mapping) else {"version": choice}
            if name != "python" and (optional or not entry.get("optional")):
                yield _line(name, entry, folder)


def standard_specifier(constraint: str) -> str:
    """Return ">=1.2,<2" for "^1.2". No standard specifier has alternatives, so "^1 || ^3" sets no limit."""
    if "|" in constraint:
        return ""
    clauses = []
    for operator, version in _POETRY_CLAUSE.findall(constraint):
        if version == "*":
            continue
        if operator in ("^", "~"):
            clauses += [f">={version}", f"<{_ceiling(operator, version)}"]
        elif operator in ("", "="):
            clauses.append(f"=={version}")
        else:
            clauses.append(operator + version)
    return ",".join(clauses)


def location_of(entry: Mapping[str, Any], folder: Path) -> str:
    """Return the URL that an entry's `git`, `url` or `path` stands for. uv's sources have the same keys."""
    if "path" in entry:
        return (folder / str(entry["path"])).resolve().as_uri()
    url = str(entry.get("url", ""))
    if "git" in entry:
        url = re.sub(r"^(\w+@[\w.-]+):", r"ssh://\1/", entry["git"])
        url = "git+" + url.removeprefix("git+")
        if revision := entry.get("rev") or entry.get("tag") or entry.get("branch"):
            url += f"@{revision}"
    if url and "subdirectory" in entry:
        url += f"#subdirectory={entry['subdirectory']}"
    return url


def _line(name: str, entry: Mapping[str, Any], folder: Path) -> str:
    line = name
    if extras := entry.get("extras"):
        line += f"[{','.join(extras)}]"
    if location := location_of(entry, folder):
        line += f" @ {location}"
    else:
        line += standard_specifier(str(entry.get("version", "")))

    markers = []
    if "python" in entry:
        markers.append(" or ".join(map(_python_marker, re.split(r"\|+", entry["python"]))))
    if "platform" in entry:
        markers.append(f"sys_platform == '{entry['platform']}'")
    if "markers" in entry:
        markers.append(entry["markers"])
    conditions = " and ".join(f"({marker})" for marker in markers if marker)
    return f"{line} ; {conditions}" if conditions else line


def _python_marker(constraint: str) -> str:
    clauses = []
    for clause in sorted(SpecifierSet(standard_specifier(constraint)), key=str):
        is_series = clause.version.count(".") < 2
        variable = "python_version" if is_series else "python_full_version"
        clauses.append(f"{variable} {clause.operator} '{clause.version}'")
    return " and ".join(clauses)


def _ceiling(operator: str, version: str) -> str:
    """Return the first version that a caret or a tilde bars."""
    release = re.match(r"[\d.]*", version.removeprefix("v"))
    assert release
    numbers = [int(number) for number in release[0].split(".") if number] or [0]
    if operator == "~":
        place = min(1, len(numbers) - 1)
    else:
        place = next((place for place, number in enumerate(numbers) if number), len(numbers) - 1)
    return ".".join(map(str, [*numbers[:place], numbers[place] + 1]))
