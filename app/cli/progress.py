"""A running hunt, on standard error: live on a terminal, and as plain lines otherwise."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from app.cli.printing import harmless, note
from app.events import Activity, Event, Listener, Notice, Output, Tested
from bisect_core.model.result import Result
from bisect_core.telling import wording
from bisect_core.viewing.view import View


class PlainProgress:
    def __init__(self, echo: bool) -> None:
        self._echo = echo
        self._symptom: str | None = None
        self._suspects: int | None = None
        self._headline = ""

    def __call__(self, event: Event) -> None:
        match event:
            case Activity(label, "installing" | "building" as doing):
                note(f"{label}: {doing}")
            case Notice(text):
                note(text)
            case View(result=Result(headline=headline)):
                if headline != self._headline:
                    note(f"{headline} Going on; Ctrl-C keeps this answer.")
                self._headline = headline
            case Output(_, text) if self._echo:
                print(harmless(text), end="", file=sys.stderr, flush=True)
            case Tested(label, outcome, seconds):
                note(f"{label}: {outcome} ({seconds:.2f} s)")
            case View(symptom=symptom, suspects=suspects) if symptom:
                if symptom != self._symptom:
                    note(f"Symptom: the bad side {symptom}")
                if suspects != self._suspects:
                    note(f"{wording.count(suspects, 'suspect')} left")
                self._symptom, self._suspects = symptom, suspects


@contextmanager
def watching(*, echo: bool) -> Iterator[Listener]:
    """With `echo`, the script's own output is shown in full, for a person to judge."""
    if echo or not sys.stderr.isatty():
        yield PlainProgress(echo)
        return
    from app.cli.drawing import live_progress

    with live_progress() as listener:
        yield listener
