"""Completes a request from what its script imports: the package to search, and what else to install."""

import logging
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial

from packaging.version import Version

from app.inputs import scripts
from app.inputs.imports import named_packages, package_choice
from app.inputs.imports.local_modules import python_path_of
from app.inputs.imports.matching import Match, Matcher, Origin
from app.inputs.imports.package_choice import Contender
from app.inputs.variants.catalogue import with_variant
from bisect_core.candidates.distributions import WELL_KNOWN, corrections_of, known_providers, namesake_of
from bisect_core.candidates.releases import Release, is_day
from bisect_core.model.environments import PYTHON, Candidate, Imports, Listing
from bisect_core.model.errors import Problem
from bisect_core.model.request import Indexes, Request, Target
from bisect_core.telling import import_words
from bisect_core.telling.problems import import_problems
from envs.indexes import pip_config, simple_api
from envs.system.stopping import Stop, in_background

logger = logging.getLogger(__name__)

Agree = Callable[[str], bool]  # puts a question about installing an unknown distribution to the user


class Completion:
    """Works out the imports of one request. Without `agree` there is nobody to ask."""

    def __init__(self, request: Request, agree: Agree | None, stop: Stop) -> None:
        self.matcher = Matcher(request)
        self._indexes = request.indexes
        self._variant = request.target.variant
        self._agree = agree
        self._stop = stop
        self._config = pip_config.load()
        self._listings: dict[str, Future[list[Release]]] = {}
        self._fetched_modules: dict[str, list[str]] = {}

    def with_package(self, request: Request) -> Request:
        """Return the request with the package to search, and with the others that it might as well be."""
        target = request.target
        for name in filter(None, map(named_packages.wheel_name, target.versions)):
            return replace(request, target=replace(target, package=name))

        named = named_packages.named_in(request)
        matches = self._matches(named)
        if self._is_named_by_its_versions(matches, target):
            return replace(request, target=replace(target, package=matches[0].name))
        strangers = self._strangers(matches, named)
        request = self._with_agreed(request, strangers)
        named = named_packages.named_in(request)
        for stranger in strangers:
            if stranger.name not in named:
                raise import_problems.not_agreed(stranger.module, stranger.name, self._corrections(stranger))

        usable = [match for match in self._matches(named) if match.is_trusted]
        if package_choice.are_of_python(target, [match.name for match in usable], self._releases_of):
            return replace(request, target=replace(target, package=PYTHON))
        if not usable:
            raise self._nothing_to_search(request, matches)
        contenders = [
            Contender(one.name, one.is_optional, self.matcher.version_of(one.name)) for one in usable
        ]
        first, *others = package_choice.likeliest(contenders, target, self._releases_of)

        if others and is_day(target.good or "") and (not target.bad or is_day(target.bad)):
            # Two days are ends for all of the packages at once.
            return replace(request, setup=replace(request.setup, imported=(first, *others)))
        if any(match.name == first and self._has_namesake_on_index(match) for match in usable):
            raise import_problems.in_folder_and_index(first)
        logger.info("Searching %s, of %s", first, ", ".join(match.name for match in usable))
        target = replace(target, package=first, alternatives=tuple(others), is_guessed=bool(others))
        return replace(request, target=target)

    def with_imports(self, request: Request, listing: Listing) -> tuple[Request, Listing]:
        """Return the request with all that is to be installed for the imports, and a listing that says so."""
        named = named_packages.named_in(request, listing.candidates)
        if self._agree and not _may_provide_anything(request, named):
            request = self._with_agreed(request, self._strangers(self._matches(named), named))
            named = named_packages.named_in(request, listing.candidates)

        matches = self._matches(named)
        if _are_complete(listing.candidates):
            # What one end lacks and the other has may be the very cause, so only what both lack is added.
            matches = [one for one in matches if one.origin is not Origin.NAMED and not one.is_optional]
        usable = [match for match in matches if match.is_trusted]
        # An index may have a stranger's later release under the same name, so the very file is named.
        from_folders = [
            f"{match.name} @ {self.matcher.folders.newest[match.name].as_uri()}"
            for match in usable
            if self._has_namesake_on_index(match)
        ]
        setup = replace(
            request.setup,
            requirements=(*request.setup.requirements, *from_folders),
            imported=tuple(match.name for match in usable),
            optional=tuple(match.name for match in usable if match.is_optional),
        )

        unasked = [match.name for match in usable if match.origin is not Origin.NAMED]
        if request.target.is_guessed:
            unasked.append(request.name)  # it stays if the hunt goes on to another package
        versions = {name: self.matcher.version_of(name) for name in (request.name, *setup.imported)}
        own_folders = {module: str(folder) for module, folder in self.matcher.survey.own.items()}
        path = dict.fromkeys([*python_path_of(request.workload), *own_folders.values()])
        imports = Imports(
            unasked=tuple(unasked),
            own_folders=own_folders,
            python_path=os.pathsep.join(path),
            users_versions={name: version.partition("+")[0] for name, version in versions.items() if version},
        )
        return replace(request, setup=setup), replace(listing, imports=imports)

    def _matches(self, named: dict[str, str]) -> list[Match]:
        """Match the imports, after a look into any named distribution that may hold one of them."""
        matches = self._matches_so_far(named)
        would_add = any(match.origin not in (Origin.NAMED, Origin.GUESS) for match in matches)
        if would_add:
            self._fetch_modules(named, besides={match.name for match in matches})
            matches = self._matches_so_far(named)
        for match in matches:
            if match.origin is not Origin.NAMED and match.is_trusted:
                self._start_listing(match.name)
        return [self._at_hand(match) for match in matches]

    def _matches_so_far(self, named: dict[str, str]) -> list[Match]:
        return self.matcher.matches({name: self._fetched_modules.get(name, []) for name in named if name})

    def _fetch_modules(self, named: dict[str, str], besides: set[str]) -> None:
        known = {
            "",
            *WELL_KNOWN,
            *self._fetched_modules,
            *self.matcher.installed,
            *self.matcher.folders.newest,
        }
        unknown = {name: line for name, line in named.items() if name not in known and name not in besides}
        wheels = {name: line for name, line in unknown.items() if "://" not in line or ".whl" in line}
        self._fetched_modules |= {name: [] for name in unknown}
        self._fetched_modules |= named_packages.modules_in(wheels, self._indexes, self._stop)

    def _at_hand(self, match: Match) -> Match:
        """Return the match, or else another provider of its module that the indexes do have."""
        if match.origin in (Origin.NAMED, Origin.GUESS) or self._is_published(match):
            return match
        for name in known_providers(match.module):
            if self._releases_of(name):
                return replace(match, name=name, origin=Origin.TABLE)
        holder = self.matcher.holder_in_folders(match.module)
        if holder and holder != namesake_of(match.module):
            return replace(match, name=holder, origin=Origin.FOLDER)
        return replace(match, origin=Origin.GUESS)

    def _is_published(self, match: Match) -> bool:
        versions = {release.version.public for release in self._releases_of(match.name)}
        if match.origin is not Origin.ENVIRONMENT or match.name in WELL_KNOWN:
            return bool(versions)
        # The user's may be from a private index. A project here that lacks their version is another one.
        return self.matcher.version_of(match.name).partition("+")[0] in versions

    def _is_named_by_its_versions(self, matches: Sequence[Match], target: Target) -> bool:
        """Return whether the user has asked for releases of the only import, which looks like no typo."""
        if len(matches) != 1 or matches[0].is_trusted or self._corrections(matches[0]):
            return False
        given = package_choice.versions_in(target)
        return bool(given) and package_choice.count_of(given, self._releases_of(matches[0].name)) == len(
            given
        )

    def _strangers(self, matches: Sequence[Match], named: dict[str, str]) -> list[Match]:
        """Return the needed imports of which only an index has a namesake, and that nothing else brings."""
        guesses = [match for match in matches if not match.is_trusted and not match.is_optional]
        strangers = [match for match in guesses if self._releases_of(match.name)]
        if not strangers:
            return []
        self._fetch_modules(named, besides=set())
        provided = {match.module for match in self._matches_so_far(named) if match.origin is Origin.NAMED}
        trusted = [match.name for match in matches if match.is_trusted and match.name not in named]
        brought = named_packages.dependencies_of([*named.values(), *trusted], self._indexes, self._stop)
        return [match for match in strangers if match.module not in provided and match.name not in brought]

    def _with_agreed(self, request: Request, strangers: Sequence[Match]) -> Request:
        """Return the request with each stranger that the user agrees to, so that a restart need not ask."""
        agreed = []
        for match in strangers:
            question = import_words.stranger_question(match.module, match.name, self._corrections(match))
            if self._agree and self._agree(question):
                agreed.append(match.name)
        requirements = (*request.setup.requirements, *agreed)
        return replace(request, setup=replace(request.setup, requirements=requirements))

    def _has_namesake_on_index(self, match: Match) -> bool:
        """Return whether a distribution from the user's folder has other releases on an index."""
        if match.origin is not Origin.FOLDER or self._indexes.no_index:
            return False
        folders = Indexes(find_links=self._indexes.find_links, no_index=True)
        own = simple_api.list_releases(match.name, folders, self._config)
        return _versions_of(own) != _versions_of(self._releases_of(match.name))

    def _nothing_to_search(self, request: Request, matches: Sequence[Match]) -> Problem:
        if matches:
            return import_problems.not_found(
                matches[0].module, matches[0].name, self._corrections(matches[0])
            )
        script = request.workload.script
        syntax_error = scripts.syntax_error(script) if script else None
        return syntax_error or import_problems.no_package_imported()

    def _corrections(self, match: Match) -> list[str]:
        at_hand = [name.replace("-", "_") for name in (*self.matcher.installed, *self.matcher.folders.newest)]
        return corrections_of(match.module, [*at_hand, *self.matcher.survey.own])

    def _start_listing(self, name: str) -> Future[list[Release]]:
        if name not in self._listings:
            indexes = with_variant(self._indexes, name, self._variant)
            self._listings[name] = in_background(
                partial(simple_api.list_releases, name, indexes, self._config)
            )
        return self._listings[name]

    def _releases_of(self, name: str) -> list[Release]:
        return self._start_listing(name).result()


def _may_provide_anything(request: Request, named: dict[str, str]) -> bool:
    """Return whether the hunt installs a folder or a repository, whose modules only a build would tell."""
    return "" in named or bool(request.commits.repo and not request.name)


def _are_complete(candidates: Sequence[Candidate]) -> bool:
    return any(candidate.recipe.held for candidate in candidates)


def _versions_of(releases: Sequence[Release]) -> set[Version]:
    return {release.version for release in releases}
