"""JSON and JSON Lines, as one value a line with its path."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator

from envs.renditions.summaries import SUMMARY_WIDTH, VALUE_WIDTH, column_summaries, shortened
from envs.system.files import decode

JsonPath = tuple[str | int, ...]

_PLAIN_KEY = re.compile(r"[\w -]+")
_as_json = json.JSONEncoder(ensure_ascii=False).encode


def read_values(data: bytes) -> dict[JsonPath, object]:
    """Return each value that holds no others, in the order of the keys. JSON Lines count as a list."""
    text = decode(data)
    try:
        document = json.loads(text)
    except json.JSONDecodeError:
        document = [json.loads(line) for line in text.split("\n") if line.strip()]
    return dict(_leaves(document, ()))


def path_label(path: JsonPath, *, with_indices: bool = True) -> str:
    label = ""
    for step in path:
        if isinstance(step, int):
            label += f"[{step}]" if with_indices else "[]"
        elif _PLAIN_KEY.fullmatch(step):
            label += f".{step}"
        else:
            label += f"[{_as_json(step)}]"
    return label.removeprefix(".") or "value"


def value_text(value: object) -> str:
    return _as_json(value)


def json_lines(values: dict[JsonPath, object], room: int) -> Iterator[str]:
    most_values = room // VALUE_WIDTH
    shown = list(values)
    columns: dict[str, list[str]] = defaultdict(list)
    if len(values) > most_values:
        for path, value in values.items():
            columns[path_label(path, with_indices=False)].append(value_text(value))
    has_long_lists = 0 < len(columns) <= room // 2 // SUMMARY_WIDTH
    if has_long_lists:
        shown = shown[: most_values // 4]

    for path in shown:
        yield f"{path_label(path)}: {shortened(value_text(values[path]))}"
    if has_long_lists:
        yield from column_summaries(columns, "values", room // 2)


def _leaves(value: object, path: JsonPath) -> Iterator[tuple[JsonPath, object]]:
    if isinstance(value, dict) and value:
        for key in sorted(value):
            yield from _leaves(value[key], (*path, key))
    elif isinstance(value, list) and value:
        for index, item in enumerate(value):
            yield from _leaves(item, (*path, index))
    else:
        yield path, value
