"""The text files of the bundle."""

import json
import re
import shlex

from bisect_core.report import regression_test
from bisect_core.report.case import SCRIPT, Case
from bisect_core.viewing.view import run_log

_REPRODUCE = """#!/bin/sh
# Shows both sides. It needs only Python and pip; set PYTHON to choose the interpreter.
cd "$(dirname "$0")" || exit
work=$(mktemp -d) || exit
trap 'rm -rf "$work"' EXIT

side() {{
    pyenv=${{PYENV_ROOT:-$HOME/.pyenv}}/versions
    for python in "$PYTHON" "python$2" "$pyenv/$2".*/bin/python python3 python; do
        "$python" -c '' 2>/dev/null && break
    done
    echo "=== $1: $3, found on Python $2, here on $("$python" -V)"
    "$python" -m venv "$work/$1" || exit
    PATH=$work/$1/bin:$work/$1/Scripts:$PATH
    python -m pip install --quiet --disable-pip-version-check --no-deps {options}-r "$1.txt" || exit
    {run}
    echo "=== $1: exit status $?"
}}

{sides}
"""
_WATCHED = "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1], shell=True, timeout={:.3g}))"


def files(case: Case) -> dict[str, str]:
    """By their paths in the bundle, scrubbed."""
    found = {SCRIPT: case.script} if case.script else {}
    if case.is_shrunk and case.request.workload.script:
        found["original.py"] = case.request.workload.script.text
    for name, side in zip(("good", "bad"), case.sides, strict=False):
        found[f"{name}.txt"] = "".join(f"{line}\n" for line in case.requirements(side.build))
    if case.sides:
        found |= {"reproduce.sh": _reproduce(case), "Dockerfile": _dockerfile(case)}
    if test := regression_test.write(case):
        found["test_regression.py"] = test
    for recipe, build in case.log.builds.items():
        runs = list(case.log.script_runs(recipe))
        if runs or build.error:
            path = f"logs/{re.sub(r'[^A-Za-z0-9.+-]', '_', case.scrub(recipe.label))}.log"
            text = run_log([(build, runs)], with_packages=True, most=len(runs))
            found[path] = f"{found.get(path, '')}{text}\n\n"
    return {path: case.scrub(text) for path, text in found.items()}


def _reproduce(case: Case) -> str:
    hang = next((side.seen.limit for side in case.sides if side.seen.timed_out), None)
    # The shell that is timed out must be the script's own process, or that would live on.
    command = f"exec env {case.command}" if case.script else case.command
    sides = (
        f"(side {name} {side.build.python_series} {shlex.quote(case.title_of(side))}) || exit"
        for name, side in zip(("good", "bad"), case.sides, strict=True)
    )
    return _REPRODUCE.format(
        options="".join(f"{shlex.quote(option)} " for option in case.index_options),
        run=shlex.join(["python", "-c", _WATCHED.format(hang), command]) if hang else f"( {case.command} )",
        sides="\n".join(sides),
    )


def _dockerfile(case: Case) -> str:
    bad, gpus = case.sides[1].build, " ".join(gpu for side in case.sides for gpu in side.seen.gpus)
    cuda, options = (
        re.search(r"CUDA (\d+\.\d+)", gpus),
        "".join(f"{shlex.quote(one)} " for one in case.index_options),
    )
    lines = [f"FROM python:{bad.python}"]
    if gpus:
        lines = [
            f"FROM nvidia/cuda:{cuda[1]}.0-runtime-ubuntu22.04" if cuda else "FROM rocm/dev-ubuntu-22.04",
            "RUN apt-get update && apt-get install -y --no-install-recommends git python3-pip",
            "RUN pip3 install uv",
            f"RUN uv venv --seed --python {bad.python} /venv",
            "ENV PATH=/venv/bin:$PATH",
        ]
    return "\n".join(
        [
            "# docker build -t repro --build-arg SIDE=bad .",
            f"# docker run --rm {'--gpus all ' * bool(cuda)}repro",
            *lines,
            "ARG SIDE=bad",
            "WORKDIR /repro",
            "COPY . .",
            f"RUN pip install --no-deps {options}-r $SIDE.txt",
            f"CMD {json.dumps(['sh', '-c', case.command])}\n",
        ]
    )
