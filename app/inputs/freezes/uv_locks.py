"""Reads uv.lock, which is a graph: its markers are on the edges, and it may hold a package many times."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from urllib.parse import parse_qs, urlsplit

import msgspec
from packaging.utils import canonicalize_name

from app.inputs.freezes.end_files import EndFile
from app.inputs.freezes.pins import Freeze, Pin, Scope, checkout_url, pin_at, with_subfolder
from envs.indexes.pip_config import local_path

_DEFAULT_UV_GROUP = "dev"


class _Edge(msgspec.Struct):
    name: str
    # These two are given where the lock has several packages of that name.
    version: str | None = None
    source: dict[str, str] | None = None
    marker: str = ""
    extra: list[str] = []


class _Node(msgspec.Struct, rename="kebab", eq=False):
    name: str
    version: str = ""
    source: dict[str, str] = {}
    resolution_markers: list[str] = []
    dependencies: list[_Edge] = []
    optional_dependencies: dict[str, list[_Edge]] = {}
    dev_dependencies: dict[str, list[_Edge]] = {}

    @property
    def folder(self) -> str | None:
        return self.source.get("editable") or self.source.get("virtual") or self.source.get("directory")

    @property
    def optional(self) -> Iterator[tuple[str, list[_Edge]]]:
        """Its extras and its groups, each under the name that uv's markers have for it."""
        for kind, table in (("extra", self.optional_dependencies), ("group", self.dev_dependencies)):
            for name, edges in table.items():
                yield f"{kind}-{len(self.name)}-{self.name}-{name}", edges


class _Manifest(msgspec.Struct):
    members: list[str] = []


class _UvLock(msgspec.Struct, rename="kebab"):
    package: list[_Node] = []
    requires_python: str = ""
    manifest: _Manifest = msgspec.field(default_factory=_Manifest)


@dataclass
class _UvGraph(Freeze):
    roots: list[_Node] = field(default_factory=list)
    nodes: Mapping[str, list[_Node]] = field(default_factory=dict)  # by name
    pin_of_node: Mapping[_Node, Pin] = field(default_factory=dict)

    def select(self, scope: Scope) -> list[Pin]:
        waiting: list[_Edge] = []
        for root in self.roots:
            if not root.resolution_markers or any(map(scope.admits, root.resolution_markers)):
                waiting.append(_Edge(root.name, root.version, root.source))
                waiting += root.dev_dependencies.get(_DEFAULT_UV_GROUP, [])
                waiting += [edge for name, edges in root.optional if name in scope.groups for edge in edges]

        chosen: dict[str, _Node] = {}
        followed: set[tuple[str, str]] = set()  # the extras, by package
        for edge in waiting:  # it grows meanwhile
            node = self._target(edge, scope)
            if node is None:
                continue
            if node.name not in chosen:
                chosen[node.name] = node
                waiting += node.dependencies
            for extra in edge.extra:
                if (node.name, extra) not in followed:
                    followed.add((node.name, extra))
                    waiting += node.optional_dependencies.get(extra, [])
        return [self.pin_of_node[node] for node in chosen.values() if node in self.pin_of_node]

    def _target(self, edge: _Edge, scope: Scope) -> _Node | None:
        if not scope.admits(edge.marker):
            return None
        for node in self.nodes.get(edge.name, []):
            is_named = edge.version in (None, node.version) and edge.source in (None, node.source)
            is_of_this_fork = not node.resolution_markers or any(map(scope.admits, node.resolution_markers))
            if is_named and (edge.version or is_of_this_fork or len(self.nodes[edge.name]) == 1):
                return node
        return None


def read_uv_lock(table: object, file: EndFile) -> Freeze:
    lock = msgspec.convert(table, _UvLock)
    nodes = defaultdict(list)
    needed: set[str] = set()
    for node in lock.package:
        nodes[node.name].append(node)
        for edges in (node.dependencies, *dict(node.optional).values()):
            needed.update(edge.name for edge in edges)

    roots = []
    pins = {}
    for node in lock.package:
        is_the_project = node.folder == "."
        if is_the_project or node.name in lock.manifest.members or node.name not in needed:
            roots.append(node)
        if not is_the_project and "virtual" not in node.source:
            pins[node] = _pin_of_node(node, file)

    graph = _UvGraph(
        pins=list(pins.values()),
        groups=[name for root in roots for name, _ in root.optional],
        requires_python=lock.requires_python,
        roots=roots,
        nodes=nodes,
        pin_of_node=pins,
    )
    for registry in dict.fromkeys(node.source.get("registry") for node in lock.package):
        if registry:
            _add_registry(graph, file.url_of(registry))
    return graph


def _add_registry(freeze: Freeze, url: str) -> None:
    """uv records a folder or a page of wheels as it does an index."""
    path = local_path(url)
    if url.endswith(".html") or (path and any(path.glob("*.whl"))):
        freeze.find_links.append(url)
    else:
        freeze.index_urls.append(url)


def _pin_of_node(node: _Node, file: EndFile) -> Pin:
    source = node.source
    if "git" in source:
        parts = urlsplit(source["git"])
        repository, _, _ = source["git"].partition("#")[0].partition("?")
        (subfolder, *_) = parse_qs(parts.query).get("subdirectory", [""])
        return pin_at(checkout_url("git", repository, parts.fragment, subfolder), node.name, node.version)
    if location := node.folder or source.get("path") or source.get("url"):
        url = with_subfolder(file.url_of(location), source.get("subdirectory"))
        return pin_at(url, node.name, node.version)
    return Pin(canonicalize_name(node.name), node.version)
