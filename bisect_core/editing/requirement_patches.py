"""Patches requirements so that they avoid the bad releases, and changes nothing else in the text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

_REQUIREMENT = re.compile(
    r"""(\s*[A-Za-z0-9][\w.-]*(?:\s*\[[^\]]*\])?)((?:[\s(,]*(?:[<>]=?|[=!~]=+)\s*[\w.*+!-]+)*)"""
)
_TOML = re.compile(
    r"""(?P<comment>\#.*)|^[ \t]*\[\[?(?P<table>[\w.\"' -]+)\]\]?[ \t]*(?=\#|\r?$)(?<![\"']\])"""
    r"""|^[ \t]*(?P<key>[\w.\"'-]+)[ \t]*="""
    r"""|(?s:\"\"\".*?\"\"\"|'''.*?''')|"(?P<basic>(?:\\.|[^"\\\n])*)"|'(?P<literal>[^'\n]*)'""",
    re.MULTILINE,
)
_LISTS = re.compile(
    r"project\.(optional-)?dependencies|dependency-groups\.|tool\.(uv|pdm|hatch)\..*dependencies"
)
_POETRY = re.compile(r"tool\.poetry\..*dependencies\.([\w.-]+)$")


@dataclass(frozen=True)
class Bar:
    """Keeps one package off some of its releases."""

    name: str
    specifier: str
    reason: str
    versions: Sequence[Version] = ()  # all that are known


@dataclass
class Patch:
    text: str
    warnings: list[str] = field(default_factory=list)
    found: set[str] = field(default_factory=set)  # the names of all the requirements in the file


@dataclass(frozen=True)
class _Mention:
    name: str
    specifier: str | None  # None for a URL
    end: int  # of its specifier, where more clauses go
    start: int  # of what they replace


def patch(text: str, bars: Sequence[Bar], *, is_toml: bool) -> Patch:
    made, newline = Patch(text), "\r\n" if "\r\n" in text else "\n"
    edits: list[tuple[int, int, str]] = []
    for mention in _in_toml(text) if is_toml else _in_requirements(text):
        made.found.add(mention.name)
        for bar in bars:
            if bar.name == mention.name and (clauses := _clauses(mention, bar, made.warnings)):
                line = text.rfind("\n", 0, mention.end) + 1
                indent = re.findall(r"[ \t]*", text[line:])[0]
                comma = "," if mention.specifier and mention.start == mention.end else ""
                edits += [
                    (line, line, f"{indent}# {bar.reason}{newline}"),
                    (mention.start, mention.end, comma + clauses),
                ]
    for start, end, new in sorted(edits, reverse=True):
        made.text = made.text[:start] + new + made.text[end:]
    if bars and bars[0].name not in made.found:
        if is_toml:
            made.warnings.append(
                f"The file does not list {bars[0].name}; add {bars[0].name}{bars[0].specifier} to it."
            )
        else:  # it comes in through another package
            lines = (made.text.removesuffix(newline), f"# {bars[0].reason}", bars[0].name + bars[0].specifier)
            made.text = newline.join(filter(None, lines)) + newline
    return made


def _clauses(mention: _Mention, bar: Bar, warnings: list[str]) -> str:
    """Those that bar something which the file admits."""
    if mention.specifier is None:
        warnings.append(f"{bar.name} comes from a URL, which is left as it is.")
        return ""
    try:
        present = SpecifierSet(_from_poetry(mention.specifier), prereleases=True)
    except InvalidSpecifier:
        warnings.append(f"{bar.name} {mention.specifier} cannot be read; add {bar.specifier} by hand.")
        return ""
    exact = [
        Version(one.version) for one in present if one.operator in ("==", "===") and "*" not in one.version
    ]
    admitted = list(present.filter([*bar.versions, *exact]))
    clauses = [SpecifierSet(clause, prereleases=True) for clause in bar.specifier.split(",")]
    needed = [clause for clause in clauses if any(version not in clause for version in admitted)]
    is_capped = (
        exact or any(one.operator in ("<", "<=", "~=", "==") for one in present) or "<" in bar.specifier
    )
    if needed and is_capped and not any(all(version in clause for clause in clauses) for version in admitted):
        how = "pins a bad release exactly" if exact else "admits only bad releases"
        warnings.append(
            f"{bar.name}{mention.specifier} {how}; change it by hand, to one within {bar.specifier}."
        )
        return ""
    return ",".join(map(str, needed))


def _from_poetry(specifier: str) -> str:
    """A caret or a tilde is read as its lower bound, which at worst adds a clause that is not needed."""
    return re.sub(r"^(?=\d)", "==", re.sub(r"\^|~(?!=)", ">=", specifier.strip("*")))


def _mention(line: str, offset: int) -> list[_Mention]:
    found = _REQUIREMENT.match(line)
    try:
        requirement = Requirement(re.split(r"\s+(?:#|--|\\)|;", line)[0])
    except InvalidRequirement:
        return []
    assert found
    specifier = None if requirement.url else found[2].strip(" (")
    return [
        _Mention(canonicalize_name(requirement.name), specifier, offset + found.end(), offset + found.end())
    ]


def _in_requirements(text: str) -> list[_Mention]:
    return [mention for line in re.finditer(r"[^\r\n]+", text) for mention in _mention(line[0], line.start())]


def _in_toml(text: str) -> list[_Mention]:
    mentions, table, key = list[_Mention](), "", ""
    for token in _TOML.finditer(text):
        table, key = token["table"] or table, (token["key"] or ("" if token["table"] else key)).strip("\"'")
        if token.lastgroup in ("basic", "literal"):
            value, start, path = (
                token[token.lastgroup],
                token.start(token.lastgroup),
                f"{table}.{key}".lstrip("."),
            )
            if _LISTS.match(path):
                mentions += _mention(value, start)
            elif (poetry := _POETRY.match(path)) and re.search(
                r"(^[^=]*|version\s*)=\s*.$", text[:start].rpartition("\n")[2]
            ):
                end = start + len(value)
                mentions.append(
                    _Mention(canonicalize_name(poetry[1]), value, end, start if value == "*" else end)
                )
    return mentions
