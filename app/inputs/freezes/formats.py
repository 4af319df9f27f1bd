"""Tells the format of an end's file by its content, whatever the file is called."""

import json
import re
import tomllib

import msgspec
from packaging.pylock import PylockValidationError

from app.inputs.freezes import conda_lists, flat_locks, pip_lists
from app.inputs.freezes.end_files import DEEPEST_END, MOST_PACKAGES, EndFile
from app.inputs.freezes.pins import Freeze
from app.inputs.freezes.poetry_locks import read_poetry_lock
from app.inputs.freezes.uv_locks import read_uv_lock
from bisect_core.telling.problems import freeze_problems

_HEAD_OF_A_FILE = 100_000  # characters, in which every format shows itself
_JSON_START = re.compile(r'(?m)^[ \t]*(?:\[\s*[{\]]|\{\s*["}])')
_TOML_LOCK_LINE = re.compile(r"(?m)^[ \t]*(?:\[\[packages?\]\]|lock-version *=|package = \[)")
_TOML_TABLE = re.compile(r"(?m)^\[[\w.-]+\] *$")
_YAML_DEPENDENCIES = re.compile(r"(?m)^dependencies *:")
_DEEP_KEY = re.compile(rf"""\.(?:[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.){{{DEEPEST_END}}}""")


def read_file(file: EndFile) -> Freeze:
    text = file.text()
    if "\n<<<<<<< " in f"\n{text}":
        raise freeze_problems.has_conflict(file.label, file.side)
    try:
        freeze = _parse(text, file)
    except RecursionError:
        raise freeze_problems.too_deep(file.label, DEEPEST_END, file.side) from None
    except KeyError as error:
        raise freeze_problems.entry_lacks(file.label, str(error), file.side) from None
    except (ValueError, TypeError, msgspec.ValidationError, PylockValidationError) as error:
        raise freeze_problems.damaged(file.label, str(error), file.side) from None
    if len(freeze.pins) > MOST_PACKAGES:
        raise freeze_problems.too_many_packages(file.label, MOST_PACKAGES, file.side)
    return freeze


def _parse(text: str, file: EndFile) -> Freeze:
    head = text[:_HEAD_OF_A_FILE]
    if _TOML_LOCK_LINE.search(head):
        return _parse_toml(text, file)
    if _TOML_TABLE.search(head):
        raise freeze_problems.unknown_format(file.label, file.side)
    if _YAML_DEPENDENCIES.search(head):
        return conda_lists.read_environment_yml(text, file)
    if start := _JSON_START.search(head):
        # pip's warnings and notices may have been saved before it and after it.
        document, _ = json.JSONDecoder().raw_decode(text[start.start() :].lstrip())
        return _parse_json(document, file)

    pip_lists.check_length(text, file)
    if conda_lists.is_conda_list(head):
        return conda_lists.read_conda_text(text)
    return pip_lists.read_text(text, file)


def _parse_toml(text: str, file: EndFile) -> Freeze:
    # The parser takes seconds for a file that is near the limit on size, so these come first.
    if text.count("[[package]]") + text.count("[[packages]]") > MOST_PACKAGES:
        raise freeze_problems.too_many_packages(file.label, MOST_PACKAGES, file.side)
    if _DEEP_KEY.search(text):
        raise freeze_problems.too_deep(file.label, DEEPEST_END, file.side)

    table = tomllib.loads(text)
    if "lock-version" in table or "packages" in table:
        return flat_locks.read_pylock(table, file)
    if "version" in table:
        return read_uv_lock(table, file)
    is_of_pdm = "lock_version" in table.get("metadata", {})
    if is_of_pdm:
        raise freeze_problems.lock_of_pdm(file.label, file.side)
    return read_poetry_lock(table, file)


def _parse_json(document: object, file: EndFile) -> Freeze:
    match document:
        case dict() if "_meta" in document:
            return flat_locks.read_pipfile_lock(document, file)
        case [{"build_string": _}, *_]:
            return conda_lists.read_conda_json(document)
        case {"packages": [{"build_string": _}, *_] as records}:  # as mamba writes it
            return conda_lists.read_conda_json(records)
        case [] | [{"name": _, "version": _}, *_]:
            return pip_lists.read_json(document, file)
    raise freeze_problems.unknown_format(file.label, file.side)
