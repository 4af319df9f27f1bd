"""Lets a script go on where it would stop for a person, who is not there."""

import builtins
import sys

from _firstbad import witness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

_MOST_PAUSES = 100  # `while True: input()` must still come to an end


def skip_pauses() -> None:
    """Press Enter for an `input()` whose answer is thrown away. Any other finds the end of the input."""
    ask = builtins.input
    pauses = iter(range(_MOST_PAUSES))

    def input(prompt: object = "") -> str:
        with witness.OutOfTraceback():
            try:
                return ask(prompt)
            except EOFError:
                if _discards_result(sys._getframe(1)) and next(pauses, None) is not None:
                    return ""
                raise

    input.__module__ = "builtins"
    input.__qualname__ = "input"
    builtins.input = input


def _discards_result(caller: "FrameType") -> bool:
    import dis

    for instruction in dis.get_instructions(caller.f_code):
        if instruction.offset > caller.f_lasti and instruction.opname != "CALL":
            return instruction.opname == "POP_TOP"
    return False


def skip_debugger(pdb: "Any") -> None:
    pdb.set_trace = lambda *_, **__: None


def skip_browser(webbrowser: "Any") -> None:
    class Browser(webbrowser.BaseBrowser):  # type: ignore[misc]
        def open(self, url: str, new: int = 0, autoraise: bool = True) -> bool:
            return True

    browser = Browser()
    webbrowser.open = browser.open
    webbrowser.get = lambda using=None: browser
