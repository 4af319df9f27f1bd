"""Turns the install commands of a notebook or a paste into requirements."""

import logging
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from bisect_core.candidates.distributions import WELL_KNOWN
from bisect_core.editing.cells import install_lines, script_cells
from bisect_core.editing.requirement_lines import LocationLine, RequirementLine, read_package
from bisect_core.model.request import Script

logger = logging.getLogger(__name__)

_CONDA_PROGRAMS = ("conda", "mamba", "micromamba")
_CONDA_NAMES = {"pytorch": "torch", "opencv": "opencv-python", "matplotlib-base": "matplotlib"}
_CONDA_SPEC = re.compile(r"(?:[\w-]+::)?(?P<name>[\w.-]+)(?:(?P<operator>[=<>!~]=?)(?P<version>[^=]+).*)?")
_OPTIONS_WITH_A_VALUE = set(
    """-c --constraint --channel -n --name -p --prefix -t --target --root --src --python --python-version
    --platform --abi --no-binary --only-binary --upgrade-strategy --progress-bar --trusted-host --proxy
    --timeout --default-timeout --retries --cache-dir --cert --log --root-user-action --use-feature
    --use-deprecated -C --config-settings --global-option --install-option --exists-action --file
    --index-strategy --prerelease --torch-backend --group""".split()
)
_INDEX_OPTIONS = ("-i", "--index-url", "--extra-index-url", "--index")
_REDIRECTION = re.compile(r"\s(?:\d?>|&>|\||#).*")
_PROJECT_IN_A_LOCATION = re.compile(
    r"#egg=([\w.-]+)|([\w.]+?(?:-[A-Za-z][\w.]*?)*)(?:\.git|-\d.*)?/?(?:@[^@]*)?$"
)
_INSTALLERS_OWN = ("pip", "uv", "conda", "condacolab", "google-colab")


@dataclass
class CellInstalls:
    """What a script's own commands would have installed, and from where."""

    # By the project's name. As when the cells run, a later command overrides an earlier one.
    requirements: dict[str, str] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    indexes: list[str] = field(default_factory=list)
    find_links: list[str] = field(default_factory=list)


def read(script: Script, folder: Path) -> CellInstalls:
    """Paths are from `folder`. What is there only once a cell has run, such as a clone, is left out."""
    found = CellInstalls()
    for cell in script_cells.cells_of(script):
        _, installs = install_lines.taken_out(cell.source)
        for install in installs:
            if install.program.startswith(("pip", "uv", *_CONDA_PROGRAMS)):
                _take(found, _words(install.arguments), folder, is_conda=install.program in _CONDA_PROGRAMS)
    return found


def without_version(text: str) -> str:
    line = read_package(text)
    if not isinstance(line, RequirementLine) or line.requirement.url:
        return text
    requirement = Requirement(str(line.requirement))
    requirement.specifier = SpecifierSet()
    return str(requirement)


def _words(arguments: str) -> list[str]:
    try:
        words = shlex.split(arguments, comments=False)
    except ValueError:
        words = shlex.split(re.sub(r"""["'\\]""", "", _REDIRECTION.sub("", arguments)))
    ends = [number for number, word in enumerate(words) if _REDIRECTION.match(f" {word}")]
    split = []
    for word in words[: min(ends, default=len(words))]:
        split += word.split("=", 1) if word.startswith("--") and "=" in word else [word]
    return split


def _take(found: CellInstalls, words: list[str], folder: Path, *, is_conda: bool) -> None:
    remaining = iter(words)
    for word in remaining:
        if word in ("-r", "--requirement", "--requirements"):
            path = folder / next(remaining, "")
            if path.is_file():
                found.files.append(path)
        elif word in _INDEX_OPTIONS:
            found.indexes += _addresses(next(remaining, ""), folder)
        elif word in ("-f", "--find-links") and not is_conda:
            found.find_links += _addresses(next(remaining, ""), folder)
        elif word in _OPTIONS_WITH_A_VALUE:
            next(remaining, "")
        elif not word.startswith("-"):
            _take_package(found, _from_conda(word) if is_conda else word, folder)


def _addresses(word: str, folder: Path) -> list[str]:
    if "://" in word and not _is_computed(word):
        return [word]
    return [str(folder / word)] if word and (folder / word).is_dir() else []


def _is_computed(word: str) -> bool:
    return "{" in word or "$" in word


def _take_package(found: CellInstalls, word: str, folder: Path) -> None:
    if _is_computed(word):
        # In `torch=={version}` the name is known all the same.
        named = re.match(r"([\w.\[\],-]+)[=<>~]=", word)
        word = named[1] if named else ""
    match read_package(word):
        case RequirementLine(requirement=requirement):
            name = requirement.name
        case LocationLine() as line if line.is_url or (folder / word.partition("[")[0]).exists():
            name = _project_at(word)
        case _:
            logger.info("A command of the script installs something that is known only when it runs")
            return
    if canonicalize_name(name) not in _INSTALLERS_OWN:
        found.requirements[canonicalize_name(name)] = word


def _project_at(location: str) -> str:
    """Guess the project's name from that of a repository, an archive or a wheel."""
    location = re.sub(r"/(?:archive|zipball|tarball)/.*", "", location.partition("[")[0])
    named = _PROJECT_IN_A_LOCATION.search(location[-300:])
    return (named[1] or named[2]) if named else location


def _from_conda(word: str) -> str:
    """Return a requirement only for a name that is known to mean the same project on an index."""
    spec = _CONDA_SPEC.fullmatch(word)
    if spec is None:
        return ""
    name = _CONDA_NAMES.get(spec["name"], spec["name"])
    if name not in WELL_KNOWN and spec["name"] not in _CONDA_NAMES:
        return ""
    if spec["operator"] == "=":
        return f"{name}=={spec['version'].rstrip('.*')}.*"
    return f"{name}{spec['operator'] or ''}{spec['version'] or ''}"
