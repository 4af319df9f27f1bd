"""Tells uv of the indexes, and how long to keep what they send. Many send no caching headers at all."""

import json
from collections.abc import Sequence

from envs.indexes.pip_config import local_path

# Each hunt begins by dropping the pages (install/uv_cache.py), and notices a file that has changed under
# its name (cache/seen_files.py).
_KEEP = 'cache-control = { api = "max-age=600", files = "max-age=365000000, immutable" }'


def text(asked: Sequence[str], only_kept: Sequence[str]) -> str:
    """Return a uv.toml. uv asks the first indexes in order, and files downloads under the others too."""
    lines = []
    for url in asked:
        lines += _table(url)
    if asked:
        lines.append("default = true")  # the last one stands in for the public index
    for number, url in enumerate(only_kept):
        if not local_path(url):
            lines += [*_table(url), f'name = "kept-{number}"', "explicit = true"]
    return "\n".join(lines) + "\n"


def _table(url: str) -> list[str]:
    lines = ["[[index]]", f"url = {json.dumps(url, ensure_ascii=False)}"]
    if not local_path(url):
        lines.append(_KEEP)
    return lines
