"""Answers the stages' questions about an index or a repository."""

from collections.abc import Sequence
from dataclasses import replace

from packaging.version import Version

from app.inputs.interpreters import fitting
from app.inputs.ranges import commit_range
from bisect_core.candidates import recipes
from bisect_core.candidates.recipes import Python
from bisect_core.candidates.releases import Release, commit_in, one_build_each
from bisect_core.model.environments import Listing, Noun
from bisect_core.model.errors import Problem, Unavailable
from bisect_core.model.lookups import Lookup, Reply
from bisect_core.model.request import Indexes, Request
from bisect_core.model.secrets import redact
from envs import projects
from envs.git.repository import Repository
from envs.indexes import pip_config, simple_api
from envs.system.stopping import Stop


class Lookups:
    def __init__(self, request: Request, own: Listing, pythons: Sequence[Python], stop: Stop) -> None:
        self._request, self._pythons, self._stop = request, pythons, stop
        version = own.candidates[-1].recipe.version
        self._variant = request.target.variant or (Version(version).local if version else None)
        self._releases: dict[str, list[Release]] = {}

    def answer(self, lookup: Lookup) -> Reply:
        match lookup.kind:
            case "releases":
                return Reply(lookup, listing=self._listing(self._releases_of(lookup.terms[0])))
            case "nightlies":
                return self._nightlies(lookup)
            case "project":
                return Reply(lookup, text=projects.known(lookup.terms[0]).commit)
        repository = Repository(self._request.commits.repo or "")
        repository.open(self._stop)
        try:
            return (self._commit if lookup.kind == "commit" else self._commits)(lookup, repository)
        except Problem as problem:
            return Reply(lookup, str(problem))

    def _releases_of(self, name: str) -> list[Release]:
        if name not in self._releases:
            self._releases[name] = simple_api.list_releases(name, self._request.indexes, pip_config.load())
        variant = self._request.target.variant if name == self._request.name else None
        return [one for one in self._releases[name] if variant in (None, one.version.local)]

    def _listing(self, releases: Sequence[Release]) -> Listing:
        each = one_build_each(releases, self._variant)
        return (
            recipes.make_listing(each, self._request, fitting(self._request, self._pythons))
            if each
            else Listing(())
        )

    def _nightlies(self, lookup: Lookup) -> Reply:
        request, problem, elsewhere = self._request, None, list[Release]()
        usual = None if request.indexes.no_index else projects.known(request.name).nightly_index
        url = request.commits.nightly_index or (
            usual and pip_config.as_url(usual.replace("{variant}", self._variant or "cpu"))
        )
        if url:
            path = pip_config.local_path(url)
            source = Indexes(find_links=(url,)) if path and any(path.glob("*.whl")) else Indexes(url)
            try:
                elsewhere = simple_api.list_releases(request.name, source, pip_config.load())
            except Unavailable as unavailable:
                problem = str(unavailable)
        theirs = {str(one.version) for one in elsewhere}
        found = [
            one
            for one in [*self._releases_of(request.name), *elsewhere]
            if one.version.is_devrelease or commit_in(one.version)
        ]
        candidates = (
            replace(one, recipe=replace(one.recipe, index=redact(url or ""))) if one.label in theirs else one
            for one in self._listing(found).candidates
        )
        return Reply(lookup, problem, Listing(tuple(candidates), noun=Noun.NIGHTLY))

    def _commit(self, lookup: Lookup, repository: Repository) -> Reply:
        match lookup.terms[2:]:
            case (version, "release"):
                sha = repository.tagged(self._request.name, version)
            case (recorded, "recorded"):
                sha = repository.real_commit(recorded)
            case terms:
                sha = repository.resolve(terms[0])
        listing = Listing(
            commit_range.candidates(
                [repository.dated(sha)],
                self._request,
                lookup.terms[1:2],
                built=not self._request.commits.no_build,
            ),
            noun=Noun.COMMIT,
        )
        return Reply(lookup, None, listing, repository.commit(sha), repository.diff(sha))

    def _commits(self, lookup: Lookup, repository: Repository) -> Reply:
        _, python, old, new, which = lookup.terms
        dated, base = commit_range.path_between(
            repository, old, new, self._request.commits.paths if which == "paths" else ()
        )
        listing = Listing(
            commit_range.candidates(dated, self._request, (python,), built=which == "built"), noun=Noun.COMMIT
        )
        page = repository.page
        return Reply(
            lookup,
            None,
            listing,
            repository.commit(base) if base else None,
            f"{page}/compare/{old}...{new}" if page else "",
        )
