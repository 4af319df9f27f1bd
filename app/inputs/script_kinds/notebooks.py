"""Reads the cells of code out of a Jupyter notebook."""

import json
import logging
import re
from typing import Any

from app.inputs.script_kinds import script_limits
from bisect_core.editing.cells import notebook_text
from bisect_core.editing.cells.cell import Cell
from bisect_core.telling.problems import input_problems

logger = logging.getLogger(__name__)

_NOTEBOOK_FORMAT = 4
_OPENING_OF_A_NOTEBOOK = re.compile(r'\s*\{\s*"(?:cells|nbformat|nbformat_minor|metadata|worksheets)"\s*:')


def is_json_of_one(text: str) -> bool:
    """Tell a notebook by its text, which a browser may have saved as .txt or .json."""
    return _OPENING_OF_A_NOTEBOOK.match(text) is not None and '"cell_type"' in text


def to_text(text: str, name: str) -> str:
    """Return the cells of code under numbered headings. `name` is that of the notebook's file."""
    import nbformat  # it takes longer to load than `--help` does to run

    try:
        document = json.loads(text)
        _refuse_other_language(document, name)
        code = _code_alone(document, name)
        # Unlike nbformat.reads, these two steps do not load the schema only to log departures from it.
        notebook = nbformat.reader.reads(json.dumps(code))  # type: ignore[no-untyped-call]
        saved_cells = nbformat.convert(notebook, _NOTEBOOK_FORMAT).cells  # type: ignore[no-untyped-call]
        with_code = [saved for saved in saved_cells if saved.source.strip()]
        cells = [
            Cell(_with_plain_line_ends(saved.source), 0, 0, number, "raises-exception" in saved.metadata.tags)
            for number, saved in enumerate(with_code, 1)
            if "skip-execution" not in saved.metadata.tags
        ]
    except RecursionError:
        raise input_problems.nested_too_deeply(name) from None
    except (ValueError, LookupError, TypeError, AttributeError, nbformat.ValidationError) as error:
        logger.debug("nbformat cannot read %s: %s", name, type(error).__name__)
        raise input_problems.not_a_notebook(name) from None
    return notebook_text.write(cells)


def _refuse_other_language(document: Any, name: str) -> None:
    metadata = document.get("metadata") or {}
    language = (metadata.get("kernelspec") or {}).get("language")
    if isinstance(language, str) and language and "python" not in language.lower():
        raise input_problems.notebook_in_other_language(name, language)


def _code_alone(document: Any, name: str) -> dict[str, Any]:
    """Drop the outputs, which are most of a notebook. Add what nbformat needs, and programs leave out."""
    version = document.get("nbformat", _NOTEBOOK_FORMAT)
    sheets = [{"cells": _code_cells(sheet)} for sheet in document.get("worksheets", [document])]
    sources = (cell.get("source", cell.get("input", "")) for sheet in sheets for cell in sheet["cells"])
    script_limits.check_code("".join(map("".join, sources)), name)  # nbformat is slow on millions of lines
    content = {"worksheets": sheets} if "worksheets" in document else sheets[0]
    return {"nbformat": version, "metadata": {}, **content}


def _code_cells(holder: Any) -> list[dict[str, Any]]:
    cells = []
    for cell in holder["cells"]:
        if cell["cell_type"] == "code":
            tags = (cell.get("metadata") or {}).get("tags") or []
            code = {key: cell[key] for key in ("source", "input") if key in cell}
            cells.append({"cell_type": "code", "metadata": {"tags": tags}, "outputs": [], **code})
    return cells


def _with_plain_line_ends(source: str) -> str:
    # JSON can hold half of a surrogate pair, which no file can.
    return re.sub(r"\r\n?", "\n", source).encode(errors="replace").decode()
