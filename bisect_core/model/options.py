"""How an option is declared, and how a request is read and changed through those declarations.

Each field of a request's groups carries one `Option`. The command line, the form, the keeping of secrets,
the transfer to a worker and the keys of the caches all read it, so they cannot disagree.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from enum import Enum, Flag, auto
from functools import cache
from typing import Any, TypeVar, get_type_hints

R = TypeVar("R")  # a Request, whose module imports this one


class Command(Flag):
    """The commands that take an option."""

    NONE = 0
    RUN = auto()
    BENCH = auto()
    RESUME = auto()
    DEMO = auto()
    DOCTOR = auto()


class Secret(Enum):
    """Where a credential may be in an option's value. The credential is never saved."""

    NONE = auto()
    IN_TEXT = auto()  # the value is of no use without it
    IN_URL = auto()  # the address may work without it, through ~/.netrc
    IN_VARIABLES = auto()


class Travel(Enum):
    """What another machine needs in order to use an option's value."""

    AS_IT_IS = auto()
    WITH_ITS_FILES = auto()  # the wheels and folders that its file: URLs name are sent along
    WITH_THE_WORK = auto()  # it is a place among the user's own files
    AS_A_CLONE = auto()


class Keys(Flag):
    """The caches whose entries depend on an option."""

    NONE = 0
    RESOLUTION = auto()
    COMMIT_WHEEL = auto()


@dataclass(frozen=True)
class Option:
    """Everything about one option, except for the name, the type and the default that its field gives."""

    flags: str = ""  # such as "-i --index-url"; empty if the option has none
    metavar: str = ""
    help: str = ""
    commands: Command = Command.NONE
    secret: Secret = Secret.NONE
    travel: Travel = Travel.AS_IT_IS
    keys: Keys = Keys.NONE


@dataclass(frozen=True)
class Declared:
    """An option, with its place in a request."""

    group: str
    name: str
    type: Any
    option: Option

    def value_in(self, request: object) -> Any:
        return getattr(getattr(request, self.group), self.name)


@cache
def declared(request_type: type) -> dict[str, Declared]:
    """Return every option of a request, by its name."""
    found = {}
    for group, group_type in get_type_hints(request_type).items():
        hints = get_type_hints(group_type, include_extras=True)
        for field in fields(group_type):
            hint = hints[field.name]
            (option,) = hint.__metadata__
            found[field.name] = Declared(group, field.name, hint.__origin__, option)
    return found


def options_of(request: object) -> list[Declared]:
    request_type: type = type(request)
    return list(declared(request_type).values())


def with_values(request: R, values: Mapping[str, object]) -> R:
    """Return the request with these values, given by the names of their options.

    This is for code that treats all options alike. Where the option is known, use `dataclasses.replace`,
    which mypy checks.
    """
    by_name = {one.name: one for one in options_of(request)}
    changed: Any = request
    for name, value in values.items():
        group = by_name[name].group
        new_group = replace(getattr(changed, group), **{name: value})
        changed = replace(changed, **{group: new_group})
    result: R = changed
    return result


def cache_key(request: object, cache: Keys) -> tuple[object, ...]:
    """Return the values on which the entries of a cache depend."""
    return tuple(one.value_in(request) for one in options_of(request) if cache in one.option.keys)


def texts_in(value: object) -> Iterator[str]:
    """Yield the strings in an option's value, which may be one string, or a tuple or dictionary of them."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, tuple):
        yield from value
    elif isinstance(value, dict):
        for inner in value.values():
            yield from texts_in(inner)


def map_texts(value: object, change: Callable[[str], str]) -> object:
    """Return an option's value with each of its strings changed."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, tuple):
        return tuple(map(change, value))
    if isinstance(value, dict):
        return {name: map_texts(inner, change) for name, inner in value.items()}
    return value
