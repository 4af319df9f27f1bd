"""Sums up the footprints of a hunt's runs."""

from collections import defaultdict

from bisect_core.model.environments import Recipe
from bisect_core.model.written_files import Bulk, Footprint


class FootprintTotals:
    def __init__(self) -> None:
        self.inherited: tuple[str, ...] = ()
        self.linked: tuple[str, ...] = ()
        self._versions: dict[str, set[Bulk]] = defaultdict(set)  # what runs wrote at each path
        self._writers: dict[str, set[Recipe]] = defaultdict(set)

    def add(self, recipe: Recipe, footprint: Footprint) -> None:
        self.inherited = tuple(dict.fromkeys([*self.inherited, *footprint.inherited]))
        self.linked = footprint.linked or self.linked
        for bulk in footprint.bulk:
            self._versions[bulk.path].add(bulk)
            self._writers[bulk.path].add(recipe)

    @property
    def repeated(self) -> list[Bulk]:
        """The large files that several candidates wrote, all alike. Sharing others could hide a change."""
        found: list[Bulk] = []
        for path, versions in self._versions.items():
            if len(versions) == 1 and len(self._writers[path]) > 1:
                found += versions
        return found
