"""Gathers what else a script needs, from --with, requirements files and its own header."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from bisect_core.model.errors import Problem
from bisect_core.model.request import Indexes, Request
from bisect_core.model.secrets import redact
from envs.system import files

_OPTION = re.compile(r"(--[a-z-]+|-[a-z])[\s=]*(.*)")
_WITHOUT_EFFECT = (
    "--pre",
    "--prefer-binary",
    "--require-hashes",
    "--only-binary",
    "--no-binary",
    "--trusted-host",
)


@dataclass
class Needs:
    indexes: Indexes
    requirements: list[str] = field(default_factory=list)
    constraints: list[str] = field(default_factory=list)
    _read: set[Path] = field(default_factory=set)

    def add(self, line: str, folder: Path, where: str, *, constraint: bool = False) -> None:
        (self.constraints if constraint else self.requirements).append(_checked(line, folder, where))

    def add_file(self, path: Path, *, constraint: bool = False) -> None:
        if path.resolve() in self._read:
            return
        self._read.add(path.resolve())
        text = files.decode(files.read_bytes(path, "requirements"))
        for raw in text.replace("\\\n", " ").splitlines():
            line = re.sub(r"(^|\s)#.*|\s--hash[= ]\S+", "", raw).strip()
            line = re.sub(r"\$\{(\w+)\}", lambda found: os.environ.get(found[1], found[0]), line)
            if option := _OPTION.fullmatch(line):
                self._apply(option[1], option[2].strip("\"'"), path)
            elif line:
                self.add(line, path.parent, path.name, constraint=constraint)

    def _apply(self, option: str, value: str, path: Path) -> None:
        indexes = self.indexes
        match option:
            case "-r" | "--requirement" | "-c" | "--constraint":
                self.add_file(path.parent / value, constraint=option in ("-c", "--constraint"))
            case "-e" | "--editable":
                self.add(value, path.parent, path.name)
            case "-i" | "--index-url":
                self.indexes = replace(indexes, index_url=indexes.index_url or value)
            case "--extra-index-url":
                self.indexes = replace(indexes, extra_index_urls=(*indexes.extra_index_urls, value))
            case "-f" | "--find-links":
                location = value if "://" in value else str(path.parent / value)
                self.indexes = replace(indexes, find_links=(*indexes.find_links, location))
            case "--no-index":
                self.indexes = replace(indexes, no_index=True)
            case _ if option not in _WITHOUT_EFFECT:
                raise Problem(f"{path.name} has the option {option}, which is not supported", "requirements")


def gather(request: Request, requirement_files: Iterable[Path], from_header: Iterable[str]) -> Request:
    """The request with all of its needs, less any pin of the very package that is searched."""
    needs, folder = Needs(request.indexes), Path(request.workload.folder)
    for line in request.setup.requirements:
        needs.add(line, folder, "--with")
    for line in request.setup.constraints:
        needs.add(line, folder, "--constraint", constraint=True)
    for line in from_header:
        needs.add(line, folder, "the script's header")
    for path in requirement_files:
        needs.add_file(path)
    if request.workload.command and re.search(r"\bpytest\b", request.workload.command):
        needs.requirements.append("pytest")

    extras = set(Requirement(request.target.package).extras) if request.target.package else set()
    for line in needs.requirements:
        extras |= Requirement(line).extras if _names(line, request.name) else set()
    return replace(
        request,
        target=replace(
            request.target, package=request.name + (f"[{','.join(sorted(extras))}]" if extras else "")
        ),
        setup=replace(
            request.setup,
            requirements=tuple(
                line for line in dict.fromkeys(needs.requirements) if not _names(line, request.name)
            ),
            constraints=tuple(line for line in needs.constraints if not _names(line, request.name)),
        ),
        indexes=needs.indexes,
    )


def _names(line: str, name: str) -> bool:
    try:
        return canonicalize_name(Requirement(line).name) == name
    except InvalidRequirement:
        return False


def _checked(line: str, folder: Path, where: str) -> str:
    """The line as uv takes it from any folder."""
    if re.match(r"[\w+]+://", line):
        return line
    location, bracket, extras = line.partition("[")
    if re.search(r"[/\\]|^\.|\.(whl|tar\.gz|zip)$", location) and "@" not in location:
        path = (folder / Path(location).expanduser()).resolve()
        if not path.exists():
            raise Problem(f"{where} names {location}, which does not exist", "requirements")
        return path.as_uri() + bracket + extras
    try:
        return str(Requirement(line))
    except InvalidRequirement:
        raise Problem(f"{where} has {redact(line)!r}, which is not a requirement", "requirements") from None
