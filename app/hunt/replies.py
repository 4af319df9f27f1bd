"""Answers the stages' questions about an index or a repository."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from packaging.version import Version

from app.inputs.interpreters import fitting
from app.inputs.ranges import commit_range
from bisect_core.candidates import recipes
from bisect_core.candidates.nightlies import WITHOUT_A_GPU, of_variant
from bisect_core.candidates.recipes import Python
from bisect_core.candidates.releases import Release, commit_in, one_build_each
from bisect_core.model import lookups
from bisect_core.model.environments import Listing, Noun, variant_in
from bisect_core.model.errors import LoginRefused, Problem, Unavailable
from bisect_core.model.lookups import NO_CANDIDATES, Lookup, Naming, Reply, Selection
from bisect_core.model.request import Indexes, Request
from bisect_core.model.secrets import redact
from bisect_core.telling.problems import install_problems
from envs import projects
from envs.git import source_files
from envs.git.repository import Repository
from envs.git.suspects import studying
from envs.indexes import pip_config, simple_api
from envs.system.stopping import Stop

logger = logging.getLogger(__name__)

_MOST_PATHS = 10


class Replier:
    """`own` is the hunt's own list, whose bad end says which variant the other releases should be."""

    def __init__(self, request: Request, own: Listing, pythons: Sequence[Python], stop: Stop) -> None:
        self._request = request
        self._pythons = pythons
        self._stop = stop
        bad_end = own.candidates[-1].recipe.version
        self._variant = request.target.variant or (Version(bad_end).local if bad_end else None)
        self._searched = [request.name] if bad_end and own.noun is Noun.RELEASE else []
        self._releases: dict[str, list[Release]] = {}

    def reply(self, lookup: Lookup) -> Reply:
        logger.info("Looking up %s", lookup)
        match lookup:
            case lookups.ReleasesOf(name):
                return Reply(lookup, listing=self._listing(self._releases_of(name)))
            case lookups.Nightlies():
                return self._nightlies(lookup)
            case lookups.CommitScript(name):
                return Reply(lookup, script=projects.known(name).commit)
            case lookups.SwitchesOf(packages):
                switches = [switch for name in packages for switch in projects.known(name).switches]
                return Reply(lookup, switches=tuple(switches))

        repository = Repository(self._request.repo_to_read)
        repository.open(self._stop)
        try:
            if isinstance(lookup, lookups.CommitNamed):
                return self._commit(lookup, repository)
            if isinstance(lookup, lookups.CommitsThatRan):
                return studying.study(repository, lookup)
            if isinstance(lookup, lookups.MadeBy):
                return Reply(lookup, names=repository.package_names())
            if isinstance(lookup, lookups.CompiledSources):
                return _compiled_sources(lookup, repository)
            return self._commits(lookup, repository)
        except Problem as problem:
            return Reply(lookup, problem=str(problem))

    def _releases_of(self, name: str) -> list[Release]:
        if name not in self._releases:
            # An index that serves the hunt's own package has a good password, whatever else it refuses.
            names = sorted({name, *self._searched} - self._releases.keys())
            self._releases |= simple_api.list_releases_of_each(
                names, self._request.indexes, pip_config.load()
            )
        variant = self._request.target.variant
        if variant is None or name != self._request.name:
            return self._releases[name]
        return [release for release in self._releases[name] if release.version.local == variant]

    def _listing(self, releases: Sequence[Release], variant: str | None = None) -> Listing:
        chosen = one_build_each(releases, variant or self._variant)
        if not chosen:
            return NO_CANDIDATES
        return recipes.make_listing(chosen, self._request, fitting(self._request, self._pythons))

    def _nightlies(self, lookup: lookups.Nightlies) -> Reply:
        name = lookup.package or self._request.name
        variant = lookup.variant
        url = self._nightly_index(name, variant)
        problem = None
        elsewhere = []
        if url:
            try:
                elsewhere = self._on_nightly_index(name, url, variant)
            except Unavailable as unavailable:
                problem = str(unavailable)

        nightlies = [*of_variant(self._usable_nightlies(self._releases_of(name)), variant), *elsewhere]
        labels_elsewhere = {str(release.version) for release in elsewhere}
        candidates = []
        for candidate in self._listing(nightlies, lookup.variant).candidates:
            if url and candidate.label in labels_elsewhere:
                candidate = replace(candidate, recipe=replace(candidate.recipe, index=redact(url)))
            candidates.append(candidate)
        return Reply(lookup, problem, Listing(tuple(candidates), noun=Noun.NIGHTLY))

    def _on_nightly_index(self, name: str, url: str, variant: str | None) -> list[Release]:
        is_the_users = bool(self._request.commits.nightly_index)
        try:
            listed = simple_api.list_releases(name, _as_source(url), pip_config.load())
        except LoginRefused:
            if is_the_users or redact(url) != url:
                raise
            listed = []  # a project's public feed may say that of a package that it lacks

        usable = self._usable_nightlies(listed)
        if own := of_variant(usable, variant):
            return own
        # A project drops old variants from its nightlies, so the user may have chosen another.
        if is_the_users and len({variant_in(str(one.version)) for one in usable}) == 1:
            return usable
        raise install_problems.index_has_no_nightlies(url, name, variant)

    def _usable_nightlies(self, releases: Sequence[Release]) -> list[Release]:
        """One index holds the wheels of every platform, under versions that differ."""
        pythons = fitting(self._request, self._pythons)
        nightlies = [one for one in releases if one.version.is_devrelease or commit_in(one.version)]
        return [one for one in nightlies if recipes.installs_on_any(one, pythons)]

    def _nightly_index(self, name: str, variant: str | None) -> str | None:
        request = self._request
        if request.commits.nightly_index:
            return request.commits.nightly_index
        usual = projects.known(name).nightly_index
        if usual is None or request.indexes.no_index:
            return None
        return pip_config.as_url(usual.replace("{variant}", variant or WITHOUT_A_GPU))

    def _commit(self, lookup: lookups.CommitNamed, repository: Repository) -> Reply:
        match lookup.naming:
            case Naming.RELEASE:
                sha = repository.tagged(lookup.package or self._request.name, lookup.name)
            case Naming.RECORDED:
                sha = repository.real_commit(lookup.name)
            case Naming.REVISION:
                sha = repository.resolve(lookup.name)
        may_build = self._request.commits.may_build
        candidates = commit_range.candidates(
            [repository.dated(sha)], self._request, (lookup.python,), built=may_build
        )
        return Reply(
            lookup=lookup,
            listing=Listing(candidates, noun=Noun.COMMIT),
            commit=repository.commit(sha),
            diff=repository.diff(sha),
        )

    def _commits(self, lookup: lookups.CommitsBetween, repository: Repository) -> Reply:
        paths = self._request.commits.paths if lookup.selection is Selection.IN_PATHS else ()
        dated, base = commit_range.path_between(repository, lookup.old, lookup.new, paths)
        built = lookup.selection is Selection.BUILT
        candidates = commit_range.candidates(dated, self._request, (lookup.python,), built=built)
        page = repository.page
        return Reply(
            lookup=lookup,
            listing=Listing(candidates, noun=Noun.COMMIT),
            commit=repository.commit(base) if base else None,
            link=f"{page}/compare/{lookup.old}...{lookup.new}" if page else "",
        )


def _compiled_sources(lookup: lookups.CompiledSources, repository: Repository) -> Reply:
    if lookup.other:
        paths = source_files.compiled_changes(repository, lookup.other, lookup.commit)
    else:
        paths = source_files.compiled_sources(repository, lookup.commit)
    return Reply(lookup, names=tuple(paths[:_MOST_PATHS]))


def _as_source(url: str) -> Indexes:
    """A folder may hold wheels, or be laid out as an index."""
    path = pip_config.local_path(url)
    if path and any(path.glob("*.whl")):
        return Indexes(find_links=(url,))
    return Indexes(index_url=url)
