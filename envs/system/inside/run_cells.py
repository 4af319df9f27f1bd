"""Runs a notebook, or a session that was copied from a prompt, and prints what it would show (Python 3.6+).

usage: run_cells.py [--beside FOLDER] NOTEBOOK [ARG…]

Modules are imported from the working folder, and from FOLDER or else from beside the notebook. An error ends
the run with status 1. A cell that is tagged `raises-exception` lets the next one run first.
"""

import ast
import importlib
import json
import linecache
import os
import re
import sys
import tempfile
import traceback
import types
from typing import Any, Dict, List, Optional

_IMPORTS_COLAB = re.compile(r"(?m)^(?:import google\.colab|from google\.colab|from google import colab)\b")


class Cell:
    def __init__(self, saved: Dict[str, Any]) -> None:
        metadata = saved["metadata"]
        self.source = "".join(saved["source"])
        self.place: str = metadata.get("place", "cell")
        self.offset: int = metadata.get("offset", 0)
        self.may_raise = "raises-exception" in metadata.get("tags", ())

    def register(self) -> None:
        """Let tracebacks, warnings and `inspect` find its lines. An entry without a time is never dropped."""
        lines = linecache.getlines(self.place) if self.place in linecache.cache else []
        lines += ["\n"] * (self.offset - len(lines))
        lines += [line + "\n" for line in self.source.split("\n")]
        linecache.cache[self.place] = (0, None, lines, self.place)


class PlainPrompt:
    """Runs cells with Python alone."""

    def __init__(self, kind: str) -> None:
        self._echoes_all = kind == "python-paste"
        self._module = sys.modules["__main__"] = types.ModuleType("__main__")

    def run(self, cell: Cell) -> Optional[BaseException]:
        """Return the cell's error, if it has one."""
        try:
            statements = ast.parse("\n" * cell.offset + cell.source, cell.place).body
            for statement in statements:
                if self._echoes_all or (
                    statement is statements[-1] and self._shows_its_value(cell, statement)
                ):
                    code = compile(ast.Interactive([statement]), cell.place, "single")
                else:
                    module = ast.parse("")
                    module.body = [statement]
                    code = compile(module, cell.place, "exec")
                exec(code, self._module.__dict__)
        except BaseException as error:
            return error
        return None

    @staticmethod
    def _shows_its_value(cell: Cell, last: ast.stmt) -> bool:
        return isinstance(last, ast.Expr) and not cell.source.endswith(";")


class IPythonPrompt:
    """Runs cells with IPython, which is kept from the user's profile, from windows and from their errors."""

    def __init__(self, kind: str, profile: str) -> None:
        from IPython.core.interactiveshell import InteractiveShell
        from traitlets.config import Config

        config = Config()
        config.HistoryManager.enabled = False
        config.InteractiveShell.display_page = True
        if kind == "python-paste":
            config.InteractiveShell.ast_node_interactivity = "all"
        if kind != "notebook":
            config.DisplayFormatter.active_types = ["text/plain"]
        shell: Any = InteractiveShell.instance(config=config, ipython_dir=profile)  # type: ignore[unused-ignore]

        self._shell = shell
        self._cell: Optional[Cell] = None
        self._error: Optional[BaseException] = None
        self._parse = shell.compile.ast_parse
        shell.compile.cache = self._name_code
        shell.compile.ast_parse = self._parse_in_place
        # Magics such as %%time and %%capture show an error instead of raising it.
        shell.showtraceback = shell.showsyntaxerror = shell.showindentationerror = self._keep_error
        shell.displayhook.write_output_prompt = _nothing
        shell.displayhook.write_format_data = _print_text
        shell.separate_in = ""
        shell.system = shell.system_raw
        shell.ask_exit = sys.exit
        shell.enable_gui = _nothing
        shell.enable_matplotlib = lambda gui=None: (gui, "inline")
        shell.register_magic_function(_nothing, "line", "matplotlib")
        shell.register_magic_function(
            lambda line, cell: shell.run_cell_magic("bash", "", cell), "cell", "shell"
        )

    def run(self, cell: Cell) -> Optional[BaseException]:
        self._cell = cell
        self._error = None
        result = self._shell.run_cell(cell.source, store_history=True)
        error: Optional[BaseException] = self._error or result.error_before_exec or result.error_in_exec
        return error

    def _keep_error(self, error: Any = None, *_: object, **__: object) -> None:
        self._error = self._error or (error[1] if isinstance(error, tuple) else sys.exc_info()[1])

    def _name_code(self, *_: object, **__: object) -> str:
        assert self._cell
        return self._cell.place

    def _parse_in_place(self, source: str, filename: str = "<unknown>", symbol: str = "exec") -> Any:
        """Number the lines as the user does. A magic that runs the rest of the cell hands over only that."""
        assert self._cell
        if filename == self._cell.place:
            above = self._cell.source.count("\n") - source.rstrip().count("\n")
            is_the_rest = self._cell.source.startswith("%%") and "run_cell_magic(" not in source
            source = "\n" * (self._cell.offset + above * is_the_rest) + source
        return self._parse(source, filename, symbol)


def _nothing(*_: object, **__: object) -> None:
    pass


def _print_text(formats: Dict[str, str], metadata: object = None) -> None:
    if "text/plain" in formats:
        print(formats["text/plain"])


def show_figures() -> None:
    """A notebook shows the figures that a cell has drawn, and closes them."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot and pyplot.get_fignums():
        pyplot.show(block=False)
        pyplot.close("all")


def stand_in_for_colab() -> None:
    """Let a notebook go on from Colab's services. One that tries the import has its own way without them."""
    services: Dict[str, Dict[str, Any]] = {
        "auth": {"authenticate_user": _nothing},
        "data_table": {"enable_dataframe_formatter": _nothing, "disable_dataframe_formatter": _nothing},
        "drive": {"mount": _nothing, "flush_and_unmount": _nothing},
        "files": {"download": _nothing, "view": _nothing, "upload": dict},
        "output": {
            "clear": _nothing,
            "enable_custom_widget_manager": _nothing,
            "no_vertical_scroll": _nothing,
        },
        "patches": {"cv2_imshow": _nothing},
        "runtime": {"unassign": _nothing},
        "userdata": {"get": os.environ.get},
    }
    try:
        google = importlib.import_module("google")
    except ImportError:
        google = sys.modules["google"] = types.ModuleType("google")
        google.__path__ = []
    colab = sys.modules["google.colab"] = types.ModuleType("google.colab")
    colab.__path__ = []
    google.__dict__["colab"] = colab
    for name, members in services.items():
        service = sys.modules["google.colab." + name] = types.ModuleType("google.colab." + name)
        service.__dict__.update(members)
        colab.__dict__[name] = service


def from_the_cell(error: BaseException, places: List[str]) -> BaseException:
    """Leave this file's frames and IPython's out of the top of a traceback, which must read as the user's."""
    below = error.__traceback__
    while below and below.tb_frame.f_code.co_filename not in places:
        below = below.tb_next
    if below or isinstance(error, SyntaxError):
        return error.with_traceback(below)
    return error


def is_a_slip(error: BaseException) -> bool:
    """Whether a pasted statement itself used a name that is not there."""
    return type(error) is NameError and error.__traceback__ is not None and not error.__traceback__.tb_next


def run_all(cells: List[Cell], prompt: Any, kind: str) -> Optional[BaseException]:
    """Return the error that the run fails with. A paste's last one counts, since it was pasted to show it."""
    places = [cell.place for cell in cells]
    failure = None
    for cell in cells:
        if _IMPORTS_COLAB.search(cell.source) and "google.colab" not in sys.modules:
            stand_in_for_colab()
        importlib.invalidate_caches()  # the last cell may have written a module
        cell.register()
        error = prompt.run(cell)
        if kind == "notebook":
            show_figures()
        if error is None:
            continue
        if isinstance(error, SystemExit):
            if error.code:
                raise error
            break

        error = from_the_cell(error, places)
        traceback.print_exception(type(error), error, error.__traceback__)
        if not cell.may_raise:
            return error
        is_the_last = cell is cells[-1]
        if kind != "notebook" and (not is_a_slip(error) or (is_the_last and failure is None)):
            failure = error
    return failure


def main() -> int:
    del sys.argv[0]
    folder = ""
    if sys.argv[0] == "--beside":
        folder = sys.argv[1]
        del sys.argv[:2]
    with open(sys.argv[0], encoding="utf-8") as file:
        notebook = json.load(file)
    cells = [Cell(saved) for saved in notebook["cells"] if saved["cell_type"] == "code"]
    settings = notebook["metadata"]["run_cells"]
    # Python empties a module that nothing refers to, and the cells get this one's name.
    sys.modules["_run_cells"] = sys.modules["__main__"]
    # The install commands that can be read were taken out. This stops one that a cell puts together.
    os.environ.update(PIP_DRY_RUN="1", CONDA_DRY_RUN="1")

    del sys.path[0]
    with tempfile.TemporaryDirectory() as profile:
        if settings["ipython"]:
            prompt: Any = IPythonPrompt(settings["kind"], profile)
        else:
            prompt = PlainPrompt(settings["kind"])
        # Only now, so that a module of the user's cannot pass for one that IPython needs.
        sys.path[:0] = [folder or os.path.dirname(os.path.abspath(sys.argv[0])), ""]
        failure = run_all(cells, prompt, settings["kind"])
    if failure is None:
        return 0
    # This is how Python leaves an error that nothing has caught.
    sys.last_value = failure
    sys.last_traceback = None
    return 1


if __name__ == "__main__":
    sys.exit(main())
