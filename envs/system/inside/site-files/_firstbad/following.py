"""A watcher that follows the script's own statements and torch's layers, and reports the values they leave.

A report has the fields of firstbad's `Move` or `LayerCall`.
"""

import atexit
import os
import sys
from time import perf_counter

from _firstbad import value_parts, witness
from _firstbad.statements import Statement, read_statements

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

    # The move that last wrote a variable and the name that it did so by, then the value's summary and its id.
    Binding = tuple[tuple[str, str], str, int]

_SCRIPT = os.environ.get("FIRSTBAD_FOLLOWED_FILES", "").splitlines()  # empty for a shell command
_TEST = os.environ.get("FIRSTBAD_FOLLOWED_TEST", "").partition("::")[2]
_NOT_THE_USERS = ("<", sys.prefix + os.sep, witness.STANDARD_LIBRARY + os.sep)
_MOST_PASSES = 30  # of one statement; after those, only the last pass of a loop is reported
_MOST_CALLS = 300  # of one function
_MOST_LAYER_CALLS = 400
_MOST_MOVES = 3000
_MOST_LINES = 3000000
_MOST_SECONDS = 15
_MOST_CHARACTERS = 1500000
_IS_A_FUNCTION = 1  # inspect.CO_OPTIMIZED
_open = open  # tests often mock it


class Trail:
    """What all the frames of the script share."""

    def __init__(self) -> None:
        self.bindings: "dict[str, Binding]" = {}
        self.counts: "dict[object, int]" = {}
        self.lines = 0
        self.is_over = False
        self.layers: "list[dict[str, Any]]" = []  # those that are running
        self._is_the_scripts: "dict[str, bool]" = {}
        self._statements: "dict[tuple[str, int], dict[int, Statement]]" = {}
        self._summaries: "dict[str, str]" = {}
        self._layer_names: "dict[int, str]" = {}
        self._characters = 0
        self._seconds = 0.0

    def count(self, what: object) -> int:
        """Return how often it was counted before."""
        before = self.counts.get(what, 0)
        self.counts[what] = before + 1
        return before

    def report(self, tag: str, fields: "dict[str, Any]") -> None:
        if self.is_over or witness.is_child():
            return
        line = tag + " " + ascii(fields)
        witness.report(line)
        self._characters += len(line)
        is_too_long = self.count("reports") > _MOST_MOVES or self._characters > _MOST_CHARACTERS
        if is_too_long or self._seconds > _MOST_SECONDS:
            self.give_up()

    def summary(self, value: object) -> str:
        """Return the name of the value's summary, which is reported once."""
        began = perf_counter()
        parts = value_parts.parts_of(value)
        self._seconds += perf_counter() - began
        content = ascii(parts)
        if parts and content not in self._summaries:
            self._summaries[content] = "%s.%d" % (witness.SCRIPT_ID, len(self._summaries))
            self.report("trail-summary", {"name": self._summaries[content], "parts": parts})
        return self._summaries.get(content, "")

    def give_up(self) -> None:
        witness.report("trail-cut")
        self.end()

    def end(self) -> None:
        self.is_over = True
        sys.settrace(None)

    def on_call(self, frame: "FrameType", event: str, _: object) -> "Any":
        path = frame.f_code.co_filename
        is_the_scripts = self._is_the_scripts.get(path)
        if is_the_scripts is None:
            is_the_scripts = self._is_the_scripts[path] = _is_the_script(path, frame)
        if not is_the_scripts:
            return None
        try:
            return frame.f_trace or self._follow(frame)  # a generator goes on with the one that it has
        except Exception:
            self.give_up()

    def _follow(self, frame: "FrameType") -> "Any":
        code = frame.f_code
        is_a_function = bool(code.co_flags & _IS_A_FUNCTION)
        # This leaves out lambdas, comprehensions and the bodies of classes.
        if is_a_function == code.co_name.startswith("<") or _is_in_another_test():
            return None
        if is_a_function and self.count(code) >= _MOST_CALLS:
            return None
        caller = _follower_above(frame)
        if caller and (not caller.key or self.count((code, caller.statement)) >= _MOST_PASSES):
            return None
        follower = Follower(frame, self._statements_of(code), caller)
        if is_a_function:
            follower.enter(frame)
        return follower.on_event

    def _statements_of(self, code: "CodeType") -> "dict[int, Statement]":
        # A cell is only there, and a paste grows there with each statement.
        entry = getattr(sys.modules.get("linecache"), "cache", {}).get(code.co_filename, ())
        lines = entry[2] if len(entry) == 4 and entry[1] is None else []
        key = (code.co_filename, len(lines))
        if key not in self._statements:
            if not lines:
                with _open(code.co_filename, encoding="utf-8-sig", errors="replace") as file:
                    lines = file.readlines()
            self._statements[key] = read_statements(lines)
        return self._statements[key]

    def before_layer(self, layer: "Any", inputs: object) -> None:
        """The inputs are summed up now, as the layer may overwrite them."""
        frame = sys._getframe(1)
        follower = None if self.is_over else _follower_above(frame)
        if not (follower and follower.key) or self.count("layers") >= _MOST_LAYER_CALLS:
            return
        if not self.layers or id(layer) not in self._layer_names:
            self._name_layers(layer, frame)
        name = self._layer_names[id(layer)]
        self.layers.append(
            {
                "id": id(layer),
                "name": name,
                "kind": type(layer).__name__,
                "move": follower.key,
                "turn": self.count((follower.key, name)),
                "inputs": self.summary(inputs),
                "weights": self.summary(list(layer._parameters.values())),
            }
        )

    def after_layer(self, layer: object, _: object, outputs: object) -> None:
        while any(call["id"] == id(layer) for call in self.layers):
            call = self.layers.pop()
            if call.pop("id") == id(layer):
                self.report("trail-layer", dict(call, outputs=self.summary(outputs)))
                return

    def _name_layers(self, layer: "Any", frame: "FrameType | None") -> None:
        """Name them by their paths in the outermost model that a running statement names."""
        models = [(type(layer).__name__, layer)]
        while frame:
            follower = _follower_of(frame)
            for name in follower.statement.loads if follower and follower.statement else ():
                model = (
                    frame.f_globals.get(name)
                    if name not in frame.f_code.co_varnames
                    else frame.f_locals.get(name)
                )
                if issubclass(type(model), sys.modules["torch.nn.modules.module"].Module):
                    models.append((name, model))
            frame = frame.f_back
        for root, model in models:
            for path, member in model.named_modules():
                self._layer_names[id(member)] = root + "." + path if path else root


def _is_the_script(path: str, frame: "FrameType") -> bool:
    name = os.path.basename(path)
    if path.startswith(_NOT_THE_USERS) and path not in _SCRIPT:
        return False
    if _SCRIPT:
        return name.partition(", cell ")[0] in _SCRIPT
    is_of_tests = name.startswith("test_") or name.endswith("_test.py")
    return is_of_tests or frame.f_globals.get("__name__") == "__main__"


def _is_in_another_test() -> bool:
    current = os.environ.get("PYTEST_CURRENT_TEST", "").partition("::")[2]
    return bool(_TEST) and current.endswith(" (call)") and current != _TEST + " (call)"


def _follower_of(frame: "FrameType") -> "Follower | None":
    follower = getattr(frame.f_trace, "__self__", None)
    return follower if isinstance(follower, Follower) else None


def _follower_above(frame: "FrameType") -> "Follower | None":
    above = frame.f_back
    while above and not _follower_of(above):
        above = above.f_back
    return above and _follower_of(above)


class Follower:
    """Follows one frame. It holds neither the frame nor any of its values."""

    def __init__(
        self, frame: "FrameType", statements: "dict[int, Statement]", caller: "Follower | None"
    ) -> None:
        code = frame.f_code
        self.statement: "Statement | None" = None  # the one that is running
        self.key = ""  # of its move; empty in a pass that is not reported
        self.uses: "list[tuple[str, str]]" = []
        self._statements = statements
        self._caller = caller
        self._site = caller and caller.statement
        self._file = os.path.basename(code.co_filename)
        self._is_a_function = bool(code.co_flags & _IS_A_FUNCTION)
        self._own_names = set(code.co_varnames) - set(code.co_cellvars) if self._is_a_function else set()
        self._bindings: "dict[str, Binding]" = {}
        self._passes: "dict[int, int]" = {}
        self._skipped: "dict[Statement, bool]" = {}  # with whether it raised
        self._skipped_writers: "dict[str, Statement]" = {}
        self._layers_outside = len(TRAIL.layers)

        site = (caller and caller.key, self._file, self._is_a_function and code.co_firstlineno)
        self._call = (site, TRAIL.count(site) if self._is_a_function else 0)
        self._callback: str = caller._callback if caller else ""
        if caller and frame.f_back and not _follower_of(frame.f_back):
            self._callback = "%x" % value_parts.digest_of(site)

    def enter(self, frame: "FrameType") -> None:
        code = frame.f_code
        header = self._statements.get(code.co_firstlineno)
        if header:
            entry = Statement(header.line, header.text, 0)
            entry.stores = list(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
            entry.roles = {"enters"}
            self._report(frame, entry, -1, list(self._caller.uses) if self._caller else [])

    def on_event(self, frame: "FrameType", event: str, argument: "Any") -> "Any":
        try:
            # Before Python 3.13 this is a copy, which would keep a deleted object alive unless it is renewed.
            frame.f_locals  # noqa: B018
            if event == "line":
                self._on_line(frame)
            elif event == "exception" and argument[0] not in (StopIteration, StopAsyncIteration):
                del TRAIL.layers[self._layers_outside :]
                self._finish(frame, has_raised=True)
            elif event == "return" and not (self.statement and self.statement.suspends):
                if self.statement and not self.statement.body:
                    self._finish(frame, returned=argument)
                self._catch_up(frame)
        except Exception:
            TRAIL.give_up()  # the script must run as it would without us
        return frame.f_trace

    def _on_line(self, frame: "FrameType") -> None:
        TRAIL.lines += 1
        if TRAIL.lines > _MOST_LINES:
            TRAIL.give_up()
        statement = self._statements.get(frame.f_lineno)
        last = self.statement
        if statement is last:
            return
        if last and (not last.body or frame.f_lineno in last.body):
            self._finish(frame)
        self.statement = statement
        self.key = ""
        if statement and TRAIL.counts.get((statement, self._site), 0) < _MOST_PASSES:
            self._catch_up(frame)
            self.key = self._key(statement.line, self._passes.get(statement.line, 0))
            self.uses = self._uses(statement)

    def _finish(self, frame: "FrameType", has_raised: bool = False, returned: object = None) -> None:
        statement = self.statement
        if statement is None:
            return
        number = self._passes.get(statement.line, 0)
        self._passes[statement.line] = number + 1
        if self.key:
            TRAIL.count((statement, self._site))
            self._report(frame, statement, number, self.uses, has_raised, returned)
        else:
            self._skipped[statement] = has_raised
            for name in statement.stores + statement.targets:
                self._skipped_writers[name] = statement
        self.statement = None
        self.key = ""

    def _catch_up(self, frame: "FrameType") -> None:
        """Report what the passes that were skipped have left."""
        for statement in sorted(self._skipped, key=lambda one: one.line):
            names = [name for name, writer in self._skipped_writers.items() if writer is statement]
            number = self._passes[statement.line] - 1
            self._report(
                frame, statement, number, self._uses(statement), self._skipped[statement], only=names
            )
        self._skipped.clear()
        self._skipped_writers.clear()

    def _key(self, line: int, number: int) -> str:
        return "%x.%d.%d" % (value_parts.digest_of(self._call), line, number)

    def _scope(self, name: str) -> "dict[str, Binding]":
        return self._bindings if name in self._own_names else TRAIL.bindings

    def _uses(self, statement: Statement) -> "list[tuple[str, str]]":
        return sorted({self._scope(name)[name][0] for name in statement.loads if name in self._scope(name)})

    def _report(
        self,
        frame: "FrameType",
        statement: Statement,
        number: int,
        uses: "list[tuple[str, str]]",
        has_raised: bool = False,
        returned: object = None,
        only: "list[str] | None" = None,
    ) -> None:
        key = self._key(statement.line, number)
        roles = set(statement.roles)
        values = {}
        if has_raised:
            roles.add("raises")
        else:
            looked_at = statement.stores + statement.targets + statement.loads * statement.may_change
            values = self._values(frame, statement, key, looked_at if only is None else only)
        if self._is_a_function and returned is not None:
            values[frame.f_code.co_name + "()"] = TRAIL.summary(returned)
        if self._caller and (has_raised or returned is not None or statement.targets):
            self._caller.uses.append((key, ""))

        guard_passes = self._passes.get(statement.guard)
        move = {
            "key": key,
            "file": self._file,
            "line": statement.line,
            "text": statement.text,
            "turn": max(number, 0) or self._call[1],
            "roles": sorted(roles | ({"catches-up"} if only is not None else set())),
            "values": {name: summary for name, summary in values.items() if summary},
            "uses": uses,
            "guard": self._key(statement.guard, guard_passes - 1) if guard_passes else "",
            "callback": self._callback,
        }
        TRAIL.report("trail-move", move)

    def _values(
        self, frame: "FrameType", statement: Statement, key: str, names: "list[str]"
    ) -> "dict[str, str]":
        """Sum up these variables, and note which of them this move has written."""
        values = {}
        variables = frame.f_locals
        for name in sorted(set(names), key=names.index):
            holder = variables if name in variables or name in self._own_names else frame.f_globals
            is_stored = name in statement.stores
            if name not in holder or (not is_stored and value_parts.is_immutable(holder[name])):
                continue
            values[name] = TRAIL.summary(holder[name])
            binding = ((key, name), values[name], id(holder[name]))
            scope = self._scope(name)
            if is_stored:
                scope[name] = binding
            elif name in statement.targets or scope.get(name, binding)[1] != values[name]:
                aliases = [other for other in scope if scope[other][2] == binding[2]]
                scope.update(dict.fromkeys([name, *aliases], binding))
        return values


TRAIL = Trail()


def watch_layers(module: "Any") -> None:
    module.register_module_forward_pre_hook(TRAIL.before_layer)
    module.register_module_forward_hook(TRAIL.after_layer)


def start() -> None:
    if not witness.is_child():
        witness.ADAPTERS["torch.nn.modules.module"] = "following.watch_layers"
        atexit.register(TRAIL.end)
        sys.settrace(TRAIL.on_call)
