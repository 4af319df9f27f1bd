"""Notebooks as Jupyter saves them."""

import json


def notebook(*sources, **metadata):
    """A source may be a pair of the code and a tag. A cell of prose comes first, which takes no number."""
    cells = [{"cell_type": "markdown", "metadata": {}, "source": ["# A title"]}]
    for source in sources:
        code, *tags = [source] if isinstance(source, str) else source
        cell = {"cell_type": "code", "metadata": {"tags": tags}, "outputs": [], "execution_count": None}
        cells.append(cell | {"source": code.splitlines(keepends=True)})
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})
