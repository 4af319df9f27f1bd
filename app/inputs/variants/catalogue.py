"""Asks the indexes which variants a package has. The project's own list only says where to look."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from bisect_core.candidates.releases import Release
from bisect_core.model.environments import is_variant, variant_in
from bisect_core.model.errors import Problem, Unavailable
from bisect_core.model.request import Indexes, Request
from bisect_core.telling.problems import input_problems
from envs import projects
from envs.indexes import pip_config, simple_api
from envs.system.stopping import in_background

logger = logging.getLogger(__name__)


class Catalogue:
    """The builds of the request's package. `listed` are those on the request's own indexes."""

    def __init__(self, request: Request, listed: Sequence[Release] = ()) -> None:
        self._name = request.name
        self._listed = listed
        self._project = projects.known(request.name)
        self._config = pip_config.load()
        self._may_ask = self._project.variant_index is not None and not request.indexes.no_index
        self._answers: dict[str, list[Release]] = {}
        self.trouble: Unavailable | None = None  # why a variant may have been overlooked

    @property
    def has_variants(self) -> bool:
        return self._project.variant_index is not None

    def names(self) -> list[str]:
        """Return the variants that may exist."""
        names = {*self._project.variants, *(variant_in(str(one.version)) for one in self._listed)}
        parent, _, rest = (self._project.variant_index or "").partition("/{variant}")
        if self._may_ask and not rest.strip("/"):
            folders = simple_api.project_names(Indexes(pip_config.as_url(parent)), self._config)
            # They come spelled as packages are, which makes rocm6-2 of rocm6.2.
            names.update(filter(is_variant, (folder.replace("-", ".") for folder in folders)))
        return sorted(filter(None, names))

    def builds(self, variant: str) -> list[Release]:
        """Return the releases of a variant: from the request's indexes if they have it, else from its own."""
        if listed := _of_variant(self._listed, variant):
            return listed
        if self._may_ask and variant not in self._answers:
            releases = simple_api.list_releases(self._name, Indexes(self.url(variant)), self._config)
            self._answers[variant] = _of_variant(releases, variant)
        return self._answers.get(variant, [])

    def existing(self, variants: Iterable[str]) -> dict[str, list[Release]]:
        """Return the releases of those variants that have any, and whose index answers."""
        answers = {variant: in_background(partial(self.builds, variant)) for variant in variants}
        found = {}
        for variant, answer in answers.items():
            try:
                found[variant] = answer.result()
            except Unavailable as trouble:
                logger.info("Doing without the variant %s: %s", variant, trouble)
                self.trouble = trouble
        return {variant: builds for variant, builds in found.items() if builds}

    def needs_own_index(self, variant: str) -> bool:
        return bool(self._answers.get(variant))

    def url(self, variant: str) -> str:
        return pip_config.as_url(self._project.index_of(variant))

    def no_such(self, variant: str, field: str = "variant") -> Problem:
        others = self.existing(name for name in self.names() if name != variant)
        return input_problems.no_build_of_variant(self._name, variant, list(others), field)


def with_variant(indexes: Indexes, name: str, variant: str | None) -> Indexes:
    """Add the index of a package's variant, if there is such a thing."""
    project = projects.known(name) if variant else projects.Project()
    if variant is None or project.variant_index is None:
        return indexes
    url = pip_config.as_url(project.index_of(variant))
    return replace(indexes, extra_index_urls=(*indexes.extra_index_urls, url))


def _of_variant(releases: Iterable[Release], variant: str) -> list[Release]:
    return [release for release in releases if release.version.local == variant]
