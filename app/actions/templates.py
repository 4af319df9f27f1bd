"""Finds a project's issue form: in a file, in our clone of it, or on GitHub."""

import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

import requests
import yaml

from bisect_core.model.errors import Problem
from bisect_core.report import forms
from bisect_core.report.forms import Form
from envs.git.repository import Repository
from envs.system import files

_FOLDER = ".github/ISSUE_TEMPLATE"
_PATIENCE = 4


def from_file(path: Path) -> Form:
    return _parse(path.name, files.decode(files.read_bytes(path, "template")))


def from_clone(repository: Repository, *, is_slowdown: bool) -> Form | None:
    with suppress(Problem):
        texts = repository.files("HEAD", _FOLDER) if repository.clone.is_dir() else {}
        if name := forms.best(list(texts), is_slowdown=is_slowdown):
            return _parse(name, texts[name])
    return None


@cache
def from_github(page: str, *, is_slowdown: bool) -> Form | None:
    """None too when there is no network."""
    project = re.match(r"https://github\.com/([\w.-]+/[\w.-]+)", page)
    if project is None:
        return None
    folder = (
        f"{os.environ.get('GITHUB_API_URL', 'https://api.github.com')}/repos/{project[1]}/contents/{_FOLDER}"
    )
    with suppress(requests.RequestException, Problem, KeyError, TypeError):
        names = [entry["name"] for entry in requests.get(folder, timeout=_PATIENCE).json()]
        if name := forms.best(names, is_slowdown=is_slowdown):
            answer = requests.get(
                f"{folder}/{name}", headers={"Accept": "application/vnd.github.raw"}, timeout=_PATIENCE
            )
            answer.raise_for_status()
            return _parse(name, files.decode(answer.content))
    return None


def _parse(name: str, text: str) -> Form:
    try:
        if name.lower().endswith((".yml", ".yaml")):
            return forms.from_yaml(name, yaml.safe_load(text))
        front = re.match(r"(?s)---\n(.*?)\n---\n?", text)
        return forms.from_markdown(
            name, (front and yaml.safe_load(front[1])) or {}, text[front.end() if front else 0 :]
        )
    except (yaml.YAMLError, KeyError, TypeError, AttributeError):
        raise Problem(f"{name} is neither a GitHub issue form nor a Markdown template", "template") from None
