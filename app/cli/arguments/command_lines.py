"""The reverse of the parser: the command line that starts a request, or that resumes a hunt with changes.

A line works as it is printed, from any folder, and `--json` may be appended to it. It never holds a
credential. A secret variable is named, and a URL loses its login. Any other text keeps the placeholder with
which it was saved, and the command then refuses, saying which part to give again.
"""

from dataclasses import dataclass

import oslex

from app.cli.arguments import option_flags
from app.hunt import credentials
from app.hunt.restarting import for_new_hunt, without_implied_indexes
from bisect_core.model.options import Command, Declared, Secret, Shape, map_texts, options_of, texts_in
from bisect_core.model.request import HuntKind, Request, Script
from bisect_core.model.secrets import HIDDEN, without_logins

_SCRIPT_FROM = "--script-from"


@dataclass(frozen=True)
class CommandLine:
    """The arguments of a `firstbad` command, and the credentials that they lack."""

    args: tuple[str, ...]
    # The variables that must be set in the shell, and the flags whose credential was left out.
    secrets: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        """The whole line, quoted for this platform's shell."""
        return oslex.join(["firstbad", *self.args])


def to_start(request: Request, hunt_id: str) -> CommandLine:
    """Return the `run` or `bench` line that starts a request anew. Hunt `hunt_id` holds its script."""
    request = for_new_hunt(credentials.conceal(request))
    if request.kind is HuntKind.BENCHMARK:
        command = Command.BENCH
        args = ["bench"]
    else:
        command = Command.RUN
        args = ["run"]

    secrets: list[str] = []
    if request.workload.script:
        script_part = _script_part(request.workload.script, hunt_id)
        args += script_part.args
        secrets += script_part.secrets
    for one in option_flags.options_for(command):
        value = one.value_in(request)
        if value not in (one.default, ""):
            args += _arguments(one, value)
            secrets += _secrets(one, value)
    return CommandLine(tuple(args), tuple(secrets))


def can_resume(saved: Request, changed: Request) -> bool:
    """Return whether `resume` has flags for all that differs. If it has not, the hunt must start anew."""
    return all(_resume_can_set(one, one.value_in(changed)) for one in _differences(saved, changed))


def to_resume(saved: Request, changed: Request, hunt_id: str) -> CommandLine:
    """Return the `resume` line that changes a saved request so. Raise ValueError unless `can_resume`."""
    changed = credentials.conceal(changed)
    args = ["resume", hunt_id]
    for one in _differences(saved, changed):
        value = one.value_in(changed)
        if not _resume_can_set(one, value):
            raise ValueError(one.name)
        args += _arguments(one, value)

    # The hunt needs all of its credentials in order to go on, and not only those of the changes.
    secrets: list[str] = []
    own = without_implied_indexes(changed)
    for one in options_of(own):
        if one.option.flag:
            secrets += _secrets(one, one.value_in(own))
    return CommandLine(tuple(args), tuple(secrets))


def _differences(saved: Request, changed: Request) -> list[Declared]:
    before = credentials.conceal(saved)
    after = credentials.conceal(changed)
    return [one for one in options_of(before) if one.value_in(before) != one.value_in(after)]


def _resume_can_set(one: Declared, value: object) -> bool:
    if Command.RESUME not in one.option.commands:
        return False
    # Few switches can be turned off again, and no flag empties an option.
    if one.shape is Shape.SWITCH and not one.option.choices:
        return value != one.default or bool(one.option.undo_flag)
    return value not in (None, (), {})


def _script_part(script: Script, hunt_id: str) -> CommandLine:
    if script.path and credentials.script_on_disk(script):
        return CommandLine((script.with_test(script.path),))
    if HIDDEN in script.text:
        return CommandLine((_SCRIPT_FROM, hunt_id), secrets=(_SCRIPT_FROM,))
    return CommandLine((_SCRIPT_FROM, hunt_id))


def _arguments(one: Declared, value: object) -> list[str]:
    if one.option.secret is Secret.IN_URL:
        value = map_texts(value, without_logins)
    return option_flags.as_arguments(one, value)


def _secrets(one: Declared, value: object) -> list[str]:
    if one.option.secret is Secret.NONE:
        return []
    if one.option.secret is Secret.IN_VARIABLES and isinstance(value, dict):
        return [name for name in value if value[name] == HIDDEN]
    if any(HIDDEN in text for text in texts_in(value)):
        return [one.option.flag]
    return []
