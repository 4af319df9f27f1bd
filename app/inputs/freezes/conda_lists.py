"""Reads environment.yml, and `conda list` as a table, with --export, with --explicit and as JSON."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote

import msgspec
from packaging.utils import canonicalize_name

from app.inputs.freezes import pip_lists
from app.inputs.freezes.conda_names import on_the_index
from app.inputs.freezes.end_files import DEEPEST_END, EndFile
from app.inputs.freezes.pins import ANY_VERSION, Freeze, Origin, Pin, series_in
from bisect_core.model.secrets import redact
from bisect_core.telling.problems import freeze_problems

_LARGEST_YAML = 500_000  # bytes; it is slow to parse
_BUILDS_OF_PIP = ("pypi_0", "<pip>")
_BUILDS_OF_A_FOLDER = ("dev_0", "<develop>")

_CONDA_SIGN = re.compile(
    r"""(?mx) ^(?:
        \#\ packages\ in\ environment | \#?\ *Name\ +Version\ +Build | @EXPLICIT | \#\ \$\ conda\ create
        | [\w.-]+=\d[^=\s]*(?:=\S+)?\ *$                              # a line of --export
        | \ *[\w.-]+[ \t]+\d\S*[ \t]+(?:\w[\w.]*_\d+|<pip>)(?:\s|$)   # a row of the table
    )"""
)
_CONDA_CHATTER = re.compile(r"\W+$|#|@EXPLICIT|List of packages|Name\s+Version")
_CONDA_ARCHIVE = re.compile(r"/(?P<name>[^/]+)-(?P<version>[^/-]+)-(?P<build>[^/-]+)\.(?:conda|tar\.bz2)")
_MATCH_SPEC = re.compile(
    r"""(?x) (?:\S*::)? (?P<name>\w[\w.-]*+) \s*+
    (?P<versions> [<>=!~]*+ \s*+ [\d*][^\s=,|\[]*+ (?: \s*[,|]\s* [<>=!~]*+ [^\s=,|\[]++ )*+ )?
    (?: [=\s]\s*+ (?P<build>[^\s=\[]++) (?:\s+\S+)? )?   # a table has the channel after it
    (?:\[.*\])?"""
)
_EXACT_VERSION = re.compile(r"=*\s*(\d[\w.+!]*)")


class _Spec(NamedTuple):
    """One of conda's packages. A person may have written its version as a range, or not at all."""

    name: str
    version: str = ""
    build: str = ""
    specifier: str = ""


class _Record(msgspec.Struct):
    name: str
    version: str
    build_string: str = ""


class _EnvironmentFile(msgspec.Struct):
    dependencies: list[str | dict[str, list[str] | str]]


def is_conda_list(text: str) -> bool:
    return _CONDA_SIGN.search(text) is not None and not re.search(r"(?m)^Package\s+Version", text)


def read_conda_text(text: str) -> Freeze:
    lines = [line for line in map(str.strip, text.split("\n")) if line and not _CONDA_CHATTER.match(line)]
    return _from_lines(lines, is_by_hand=False)


def read_conda_json(entries: object) -> Freeze:
    records = msgspec.convert(entries, list[_Record])
    return _from_specs([_Spec(one.name, one.version, one.build_string) for one in records])


def read_environment_yml(text: str, file: EndFile) -> Freeze:
    environment = msgspec.convert(_load_yaml(text, file), _EnvironmentFile)
    lines = [entry.strip() for entry in environment.dependencies if isinstance(entry, str)]
    # Every export has these, since Python needs them, and hardly any file that a person wrote.
    is_export = any(re.match(r"(?:openssl|tk|ca-certificates)=", line) for line in lines)
    freeze = _from_lines(lines, is_by_hand=not is_export)

    from_pip = Freeze()
    for entry in environment.dependencies:
        if isinstance(entry, dict):
            pip_lists.add_lines(from_pip, "\n".join(entry.get("pip", ())), file)
    freeze.pins = [*from_pip.pins, *freeze.pins]  # pip installs last, so its version is the one in use
    freeze.unreadable += from_pip.unreadable
    freeze.index_urls = from_pip.index_urls
    freeze.find_links = from_pip.find_links
    return freeze


def _load_yaml(text: str, file: EndFile) -> object:
    """Return the document with every value as text, so that 3.10 stays 3.10."""
    import yaml

    if len(text) > _LARGEST_YAML:
        raise freeze_problems.too_large(file.label, _LARGEST_YAML, file.side)
    pip_lists.check_length(text, file)
    try:
        depth = 0
        for event in yaml.parse(text, yaml.CBaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > DEEPEST_END:
                raise freeze_problems.too_deep(file.label, DEEPEST_END, file.side)
        return yaml.load(text, yaml.CBaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(error) from None


def _from_lines(lines: Iterable[str], *, is_by_hand: bool) -> Freeze:
    specs = {line: _read_spec(line, is_by_hand) for line in lines}
    freeze = _from_specs([spec for spec in specs.values() if spec])
    freeze.unreadable = [redact(line) for line, spec in specs.items() if spec is None]
    return freeze


def _read_spec(line: str, is_by_hand: bool) -> _Spec | None:
    if archive := _CONDA_ARCHIVE.search(unquote(line)):
        return _Spec(archive["name"], archive["version"], archive["build"])
    parts = _MATCH_SPEC.fullmatch(line)
    if parts is None:
        return None
    name = parts["name"]
    versions = parts["versions"] or ""
    build = parts["build"] or ""
    if "*" in build:
        build = ""
    if exact := _EXACT_VERSION.fullmatch(versions):
        # To conda, numpy=1.26 is any release of that series.
        is_series = is_by_hand and not build and not versions.startswith("==") and exact[1].count(".") < 2
        if is_series:
            return _Spec(name, specifier=f"=={exact[1]}.*")
        return _Spec(name, exact[1], build)
    if wildcard := re.fullmatch(r"=*\s*([\d.]*\d)\.?\*", versions):
        return _Spec(name, build=build, specifier=f"=={wildcard[1]}.*")
    is_standard = re.match("[<>!~]", versions) and "|" not in versions
    return _Spec(name, build=build, specifier=versions.replace(" ", "") if is_standard else ANY_VERSION)


def _from_specs(specs: list[_Spec]) -> Freeze:
    # A wheel may need more than conda's build of it does, as torch's needs CUDA's.
    freeze = Freeze(is_outline=True)
    minors: Counter[str] = Counter()
    for spec in sorted(specs, key=lambda spec: spec.build not in _BUILDS_OF_PIP):
        if spec.name != "python":
            freeze.pins.append(_pin_of_spec(spec))
            minors.update(re.findall(r"py3\.?(\d+)", spec.build))
        elif spec.version or spec.specifier.startswith("=="):
            freeze.python = series_in(spec.version or spec.specifier)
        else:
            freeze.requires_python = spec.specifier
    if minors and not freeze.python:
        ((minor, _),) = minors.most_common(1)
        freeze.python = f"3.{minor}"
    return freeze


def _pin_of_spec(spec: _Spec) -> Pin:
    if spec.build in _BUILDS_OF_PIP:
        return Pin(canonicalize_name(spec.name), spec.version)
    if spec.build in _BUILDS_OF_A_FOLDER:
        return Pin(canonicalize_name(spec.name), spec.version, origin=Origin.OUT_OF_REACH)
    name, origin = on_the_index(spec.name, spec.build)
    return Pin(name, spec.version, origin=origin, specifier=spec.specifier)
