"""Finds a project's issue form: in a file, in our clone of the project, or on GitHub."""

import logging
import os
import re
from functools import cache
from pathlib import Path

import requests
import yaml

from bisect_core.model.errors import Problem
from bisect_core.report import forms
from bisect_core.report.forms import Form
from bisect_core.telling.problems import report_problems
from envs.git.repository import Repository
from envs.indexes.index_client import SystemTrustAdapter
from envs.system import files

logger = logging.getLogger(__name__)

_TEMPLATE_FOLDER = ".github/ISSUE_TEMPLATE"
_GITHUB_PROJECT = re.compile(r"https://github\.com/([\w.-]+/[\w.-]+)")
_FRONT_MATTER = re.compile(r"(?s)---\n(.*?)\n---\n?")
_TIMEOUT_SECONDS = 4


def from_file(path: Path) -> Form:
    data = files.read_bytes(path, "template")
    return _parse(path.name, files.decode(data))


def from_clone(repository: Repository, *, is_slowdown: bool) -> Form | None:
    """Return the form at the head of a repository, if that has been cloned and has one."""
    if not repository.clone.is_dir():
        return None
    try:
        texts = repository.files("HEAD", _TEMPLATE_FOLDER)
        name = forms.best(list(texts), is_slowdown=is_slowdown)
        return _parse(name, texts[name]) if name else None
    except Problem as problem:
        logger.debug("The clone has no usable issue form: %s", problem)
        return None


@cache
def from_github(page: str, *, is_slowdown: bool) -> Form | None:
    """Return the form of the project at this address, or None if it has none or cannot be reached."""
    project = _GITHUB_PROJECT.match(page)
    if project is None:
        return None
    api = os.environ.get("GITHUB_API_URL", "https://api.github.com")
    folder = f"{api}/repos/{project[1]}/contents/{_TEMPLATE_FOLDER}"
    logger.debug("Asking GitHub for the issue forms of %s", project[1])
    try:
        names = [entry["name"] for entry in _get(folder, "application/vnd.github+json").json()]
        name = forms.best(names, is_slowdown=is_slowdown)
        if name is None:
            return None
        logger.debug("Fetching the issue form %s", name)
        data = _get(f"{folder}/{name}", "application/vnd.github.raw").content
        return _parse(name, files.decode(data))
    except (requests.RequestException, Problem, KeyError, TypeError) as error:
        logger.debug("GitHub gave no usable issue form: %s", type(error).__name__)
        return None


def _get(url: str, media_type: str) -> requests.Response:
    with requests.Session() as session:
        session.mount("https://", SystemTrustAdapter())
        response = session.get(url, headers={"Accept": media_type}, timeout=_TIMEOUT_SECONDS)
    response.raise_for_status()
    return response


def _parse(name: str, text: str) -> Form:
    try:
        if name.lower().endswith((".yml", ".yaml")):
            return forms.from_yaml(name, yaml.safe_load(text))
        return _parse_markdown(name, text)
    except (yaml.YAMLError, KeyError, TypeError, AttributeError):
        raise report_problems.not_a_template(name) from None


def _parse_markdown(name: str, text: str) -> Form:
    front_matter = _FRONT_MATTER.match(text)
    if front_matter is None:
        return forms.from_markdown(name, {}, text)
    settings = yaml.safe_load(front_matter[1]) or {}
    return forms.from_markdown(name, settings, text[front_matter.end() :])
