"""A hunt's remedies, each as a command that works as it is printed."""

from dataclasses import dataclass

from app.cli.arguments import command_lines
from app.cli.arguments.command_lines import CommandLine
from bisect_core.findings.remedies import Amendment, Remedy, SetMark
from bisect_core.model.request import Request
from bisect_core.telling.answer.remedy_words import tell_remedy, with_secrets
from bisect_core.viewing.view import View


@dataclass(frozen=True)
class RemedyCommand:
    text: str
    line: CommandLine

    def as_json(self) -> dict[str, object]:
        return {"text": self.text, "args": self.line.args}


def remedy_commands(view: View) -> list[RemedyCommand]:
    assert view.result
    commands = []
    for remedy in view.remedies:
        line = _command_line(remedy, view.request, view.result.id)
        commands.append(RemedyCommand(with_secrets(tell_remedy(remedy), line.secrets), line))
    return commands


def _command_line(remedy: Remedy, request: Request, hunt_id: str) -> CommandLine:
    if isinstance(remedy, SetMark):
        return CommandLine(("mark", hunt_id, remedy.label, str(remedy.verdict or "undo")))
    if isinstance(remedy, Amendment):
        return command_lines.to_resume(request, remedy.apply(request), hunt_id)
    return command_lines.to_start(remedy.apply(request), hunt_id)
