"""The text files of the bundle, with which a maintainer sees both sides without firstbad."""

import json
import re
import shlex

from bisect_core.report.bundling import regression_test
from bisect_core.report.case import Case
from bisect_core.report.published_script import BUNDLED_SETTINGS
from bisect_core.telling.run_words import run_log

REPRODUCER = "reproduce.sh"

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
_WITH_TIMEOUT = "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1], shell=True, timeout={:.3g}))"


def files(case: Case) -> dict[str, str]:
    """Return each file's scrubbed text, by its path in the bundle."""
    texts = _scripts(case)
    if case.sides:
        for name, side in case.named_sides.items():
            texts[f"{name}.txt"] = "".join(f"{line}\n" for line in case.requirements(side.build))
        texts[REPRODUCER] = _reproducer(case)
        texts["Dockerfile"] = _dockerfile(case)
    test = regression_test.write(case)
    if test:
        texts["test_regression.py"] = test
    texts.update(_logs(case))
    return {path: case.scrub(text) for path, text in texts.items()}


def _scripts(case: Case) -> dict[str, str]:
    published = case.published
    if published is None:
        return {}
    texts = {published.file: case.script or ""}
    if published.settings:
        texts[BUNDLED_SETTINGS] = published.settings
    if case.is_shrunk:
        texts["original.py"] = published.code(published.script.text)
    return texts


def _logs(case: Case) -> dict[str, str]:
    """Return one log for each candidate. It holds every environment that was made for it."""
    logs: dict[str, str] = {}
    for recipe, build in case.log.builds.items():
        runs = list(case.log.script_runs(recipe))
        if not runs and not build.error:
            continue
        file_name = re.sub(r"[^A-Za-z0-9.+-]", "_", case.scrub(recipe.label))
        path = f"logs/{file_name}.log"
        text = run_log([(build, runs)], with_packages=True, most=len(runs))
        logs[path] = logs.get(path, "") + f"{text}\n\n"
    return logs


def _pip_options(case: Case) -> str:
    """Return the index options, each followed by a space, so that none leaves no gap."""
    return "".join(f"{shlex.quote(option)} " for option in case.index_options)


def _reproducer(case: Case) -> str:
    calls = []
    for name, side in case.named_sides.items():
        title = shlex.quote(case.title_of(side))
        calls.append(f"(side {name} {side.build.python_series} {title}) || exit")
    return _REPRODUCE.format(options=_pip_options(case), run=_run_line(case), sides="\n".join(calls))


def _run_line(case: Case) -> str:
    """Return the line that runs one side, under a time limit if a side hangs."""
    limit = next((side.seen.limit for side in case.named_sides.values() if side.seen.timed_out), None)
    if not limit:
        return f"( {case.command} )"
    command = case.command
    if case.script:
        # The shell that is timed out must be the script's own process, or that would live on.
        command = f"exec env {command}"
    return shlex.join(["python", "-c", _WITH_TIMEOUT.format(limit), command])


def _dockerfile(case: Case) -> str:
    python = case.sides[1].build.python
    cuda = re.search(r"CUDA (\d+\.\d+)", " ".join(case.gpus))
    run_options = "--rm"
    if cuda:
        run_options = "--rm --gpus all"
        base = _gpu_base(f"nvidia/cuda:{cuda[1]}.0-runtime-ubuntu22.04", python)
    elif case.gpus:
        base = _gpu_base("rocm/dev-ubuntu-22.04", python)
    else:
        base = [f"FROM python:{python}"]
    lines = [
        "# docker build -t repro --build-arg SIDE=bad .",
        f"# docker run {run_options} repro",
        *base,
        "ARG SIDE=bad",
        "WORKDIR /repro",
        "COPY . .",
        f"RUN pip install --no-deps {_pip_options(case)}-r $SIDE.txt",
        f"CMD {json.dumps(['sh', '-c', case.command])}",
    ]
    return "\n".join(lines) + "\n"


def _gpu_base(image: str, python: str | None) -> list[str]:
    """Return the lines that add the right Python to a vendor's image."""
    return [
        f"FROM {image}",
        "RUN apt-get update && apt-get install -y --no-install-recommends git python3-pip",
        "RUN pip3 install uv",
        f"RUN uv venv --seed --python {python} /venv",
        "ENV PATH=/venv/bin:$PATH",
    ]
