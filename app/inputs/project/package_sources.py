"""Where a project takes a dependency from, if not from the usual index: uv's sources and Poetry's.

A package from a folder or a repository may have a namesake on the index, which must not stand in for it.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from app.inputs.project.poetry_tables import location_of
from bisect_core.telling import own_project_words
from envs.own_project.source_tree import SourceTree, table_at


class PackageSources:
    def __init__(self, tree: SourceTree) -> None:
        self._tree = tree
        self._workspace = _workspace_around(tree)
        # Each entry comes with the folder from which its path starts.
        self._entries: dict[str, tuple[Mapping[str, Any], Path]] = {}
        tables = [
            (self._workspace.tool("uv", "sources"), self._workspace.folder),
            (tree.tool("uv", "sources"), tree.folder),
            (tree.tool("poetry", "dependencies"), tree.folder),
        ]
        for table, folder in tables:
            for name, value in table.items():
                # Of several with markers, the first is mostly the one for Linux.
                entry = value[0] if isinstance(value, list) and value else value
                if isinstance(entry, Mapping):
                    self._entries[canonicalize_name(name)] = (entry, folder)

    def url_of(self, name: str) -> str:
        """Return the folder, file or repository of a dependency, or "" if it comes from an index."""
        entry, folder = self._entries.get(name, ({}, self._tree.folder))
        if entry.get("workspace"):
            return self._member(name).as_uri()
        return location_of(entry, folder)

    def index_urls(self, names: set[str]) -> list[str]:
        """Return the project's own indexes, less those that are only for other packages than these."""
        entries = [entry for name, (entry, _) in self._entries.items() if name in names]
        asked_for = {entry.get("index") or entry.get("source") for entry in entries}
        indexes = [
            *self._tree.tool("uv").get("index", ()),
            *self._workspace.tool("uv").get("index", ()),
            *self._tree.tool("poetry").get("source", ()),
        ]
        urls = []
        for index in indexes:
            is_explicit = index.get("explicit") or index.get("priority") == "explicit"
            is_wanted = not is_explicit or index.get("name") in asked_for
            if is_wanted and re.match(r"https?://", index.get("url", "")):
                urls.append(index["url"])
        return urls

    def _member(self, name: str) -> Path:
        root = self._workspace.folder
        folders = [root]
        for pattern in table_at(self._workspace.tool("uv"), "workspace").get("members", ()):
            folders += sorted(root.glob(pattern.rstrip("/"))) if pattern != "." else []
        for folder in folders:
            if folder.is_dir() and SourceTree(folder).declared_name == name:
                return folder.resolve()
        raise own_project_words.local_dependency_missing(name, str(self._tree.folder))


def _workspace_around(tree: SourceTree) -> SourceTree:
    """Return the root of the project's uv workspace, which is the project itself if it is in none."""
    if "workspace" in tree.tool("uv"):
        return tree
    # As in uv, only the nearest project above it can be that.
    above = next((folder for folder in tree.folder.parents if (folder / "pyproject.toml").is_file()), None)
    if above and "workspace" in SourceTree(above).tool("uv"):
        return SourceTree(above)
    return tree
