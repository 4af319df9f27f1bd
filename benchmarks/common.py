"""What several of the benchmarks need."""

import os
import subprocess
import time

_CACHE_VARIABLES = ("FIRSTBAD_HOME", "PIP_CACHE_DIR", "UV_CACHE_DIR", "VIRTUALENV_APP_DATA")


def seconds_of(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def call(folder, *command, check=True):
    """Run a command in a folder, with every cache in that folder too, under its variable's name."""
    variables = dict(os.environ)
    variables.pop("PYTHONDONTWRITEBYTECODE", None)  # or every start would compile its modules again
    for name in _CACHE_VARIABLES:
        variables[name] = str(folder / name)
    return subprocess.run(command, cwd=folder, env=variables, capture_output=True, check=check)


def print_heading(*titles):
    """Start a table in Markdown."""
    print_row(*titles)
    print("|---" * len(titles) + "|")


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
