"""The lists that a hunt of format 1 went through, rebuilt from its replies and its tested environments."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import pairwise

from packaging.version import Version

from bisect_core.candidates.dependency_mixes import Mixes
from bisect_core.candidates.release_lists import releases_between, worth_trying
from bisect_core.evidence.log import Log
from bisect_core.findings.plan import Adjustments, Searched
from bisect_core.model.environments import Candidate, Listing, Noun, Recipe
from bisect_core.model.lookups import CommitsBetween, Nightlies, ReleasesOf
from bisect_core.model.purposes import Stage
from bisect_core.model.result import ProbeSummary, Result
from bisect_core.model.runs import Verdict
from bisect_core.search.belief import Belief, Gap
from bisect_core.telling import labels

_STAGES_OF_A_SEARCH = (Stage.SEARCH, Stage.CONFIRM, Stage.BY_HAND)


def step_of(search: Searched) -> Gap | None:
    return max(search.gaps, key=lambda gap: gap.chance, default=None)


class OldSearches:
    def __init__(self, log: Log, result: Result, tested: Mapping[Recipe, ProbeSummary]) -> None:
        self._log = log
        self._result = result
        self._tested = tested

    def first(self) -> Searched:
        search = self._searched(self._log.listing)
        result = self._result
        if result.has_step or result.differences:
            # The first search began at the outermost candidates that could be judged.
            judged = _judged(self._verdicts(search))
            return self._with_step(search, judged[0], judged[-1])
        return self._with_belief(search) if result.suspects else search

    def of_packages(self, sides: tuple[Recipe, Recipe], searched: str) -> list[Searched]:
        """Return the mixes of two environments, and then the list of the package to blame, if any."""
        mixes = Mixes(self._log.builds[sides[0]], self._log.builds[sides[1]])
        groups = mixes.groups(searched)
        way = self._with_step(self._searched(mixes.way(groups, sides, subject=searched), is_adjusted=False))
        blame = self._result.blame
        place = next((place for place, group in enumerate(groups) if blame and blame.package in group), None)
        if blame is None or place is None or blame.package == searched:
            return [way]

        name = blame.package
        change = mixes.change(name)
        good = way.recipe(place)
        bad = way.recipe(place + 1)
        reply = self._log.replies.get(ReleasesOf(name))
        if reply is None or change.old is None or change.new is None:
            pair = Candidate(good, title=labels.BEFORE), Candidate(bad, title=labels.AFTER)
            return [way, self._searched(Listing(pair, noun=Noun.ENVIRONMENT, name=name), is_adjusted=False)]

        known = reply.listing.candidates
        candidates = (
            _as_release(known, name, change.old, good),
            *(self._as_tested(one, name) for one in releases_between(known, change.old, change.new)),
            _as_release(known, name, change.new, bad),
        )
        return [way, self._with_step(self._searched(Listing(candidates, name=name), is_adjusted=False))]

    def timeline(self, search: Searched) -> tuple[Searched, dict[int, Verdict]] | None:
        """Return all the releases of the package, and the verdicts on them, if a fix was looked for."""
        reply = self._log.replies.get(ReleasesOf(search.name))
        if self._result.newest is None or reply is None:
            return None
        own = {}
        for place, candidate in enumerate(search.listing.candidates):
            own[Version(search.exact(place))] = replace(candidate, recipe=search.recipe(place))
        listed = list(reply.listing.candidates)
        if nightlies := self._log.replies.get(Nightlies()):
            listed += nightlies.listing.candidates
        others = worth_trying(listed, own)
        releases = {
            version: self._as_tested(one, search.listing.name) for version, one in others.items()
        } | own
        candidates = tuple(releases[version] for version in sorted(releases))
        whole = self._searched(Listing(candidates, name=search.name), is_adjusted=False)
        step = step_of(search)
        sides = {search.recipe(step.good), search.recipe(step.bad)} if step else set()
        verdicts = {}
        for place, verdict in self._verdicts(whole).items():
            recipe = whole.recipe(place)
            if recipe in sides or not self._was_only_crossed(recipe):
                verdicts[place] = verdict
        return whole, verdicts

    def of_nightlies(self, first: Searched) -> list[Searched]:
        reply = self._log.replies.get(Nightlies())
        step = step_of(first)
        if self._result.nightlies is None or reply is None or step is None:
            return []
        ends = [
            replace(first.listing.candidates[place], recipe=first.recipe(place))
            for place in (step.good, step.bad)
        ]
        low, high = sorted(Version(end.label) for end in ends)
        between = [
            self._as_tested(one) for one in reply.listing.candidates if low < Version(one.label) < high
        ]
        if first.listing.seeks_fix:
            between.reverse()
        listing = Listing((ends[0], *between, ends[1]), first.listing.seeks_fix, noun=Noun.NIGHTLY)
        return [self._with_step(self._searched(listing, is_adjusted=False))]

    def of_commits(self) -> list[Searched]:
        found = []
        for lookup, reply in self._log.replies.items():
            listing = reply.listing
            if not isinstance(lookup, CommitsBetween) or not listing.candidates:
                continue
            if self._log.listing.seeks_fix:
                listing = replace(listing, candidates=listing.candidates[::-1], seeks_fix=True)
            # Where two branches have diverged, the search began at their merge base.
            has_diverged = reply.commit is not None and not listing.seeks_fix
            search = self._with_step(self._searched(listing), start=1 if has_diverged else 0)
            if search.gaps:
                found.append(search)
        return found

    def _searched(self, listing: Listing, *, is_adjusted: bool = True) -> Searched:
        name = listing.name or self._log.request.project
        adjustments = self._adjustments(listing) if is_adjusted else Adjustments()
        return Searched(name, listing, adjustments, suspects=len(listing.candidates) - 1)

    def _adjustments(self, listing: Listing) -> Adjustments:
        """Return those which turn most of a list's recipes into ones that the search has run."""
        listed = {candidate.recipe.label: candidate.recipe for candidate in listing.candidates}
        pairs = [(listed[built.label], built) for built in self._tested if built.label in listed]

        def fit(adjustments: Adjustments) -> tuple[int, int]:
            explained = [built for recipe, built in pairs if adjustments.apply(recipe) == built]
            return sum(map(self._was_searched, explained)), len(explained)

        # Of two that fit alike, the later is that of a search which was repeated with clean builds.
        choices = [Adjustments(), *(_adjustments_between(*pair) for pair in reversed(pairs))]
        return max(dict.fromkeys(choices), key=fit)

    def _was_searched(self, recipe: Recipe) -> bool:
        return any(run.purpose.stage in _STAGES_OF_A_SEARCH for run in self._log.every_run(recipe))

    def _was_only_crossed(self, recipe: Recipe) -> bool:
        runs = self._log.script_runs(recipe)
        return bool(runs) and all(run.purpose.outermost is Stage.BLAME for run in runs)

    def _as_tested(self, release: Candidate, name: str = "") -> Candidate:
        """Return a release with the recipe in which it was tested. `name` is given for a dependency's."""
        label = labels.release(name, release.label) if name else release.label
        untested = replace(release.recipe, title=label)
        recipe = next((recipe for recipe in self._tested if recipe.label == label), untested)
        return replace(release, recipe=recipe)

    def _verdicts(self, search: Searched) -> dict[int, Verdict]:
        places = {one.recipe.label: place for place, one in enumerate(search.listing.candidates)}
        verdicts = {}
        for recipe, summary in self._tested.items():
            place = places.get(recipe.label)
            if place is not None and search.recipe(place) == recipe:
                verdicts[place] = summary.verdict
        for label, mark in self._log.marks.items():
            if label in search.positions:
                verdicts[search.positions[label]] = mark
        return verdicts

    def _with_step(self, search: Searched, start: int = 0, end: int | None = None) -> Searched:
        """Put the whole belief on the step that the result names, or else on that between the verdicts."""
        verdicts = self._verdicts(search)
        judged = _judged(verdicts)
        steps = [pair for pair in pairwise(judged) if verdicts[pair[0]] is Verdict.GOOD]
        steps = [pair for pair in steps if verdicts[pair[1]] is Verdict.BAD]
        named = [pair for pair in pairwise(judged) if search.exact(pair[0]) == self._good_side]
        if not (named or steps):
            return search

        good, bad = (named or steps)[0]
        marks = self._log.marks
        candidates = search.listing.candidates
        if end is None:
            end = len(candidates) - 1
        if candidates[good].label in marks:
            start = good
        if candidates[bad].label in marks:
            end = bad
        gaps = Gap(start, good, 0), Gap(good, bad, self._result.confidence or 1), Gap(bad, end, 0)
        return replace(search, gaps=tuple(gap for gap in gaps if gap.good < gap.bad), suspects=bad - good)

    @property
    def _good_side(self) -> str | None:
        result = self._result
        return result.first_fixed if self._log.listing.seeks_fix else result.last_good

    def _with_belief(self, search: Searched) -> Searched:
        """Weigh the counts of a search that came to no step."""
        verdicts = self._verdicts(search)
        counts = {}
        for place, verdict in verdicts.items():
            summary = self._tested.get(search.recipe(place))
            if summary and verdict is not Verdict.SKIP:
                counts[place] = summary.runs - summary.failures, summary.failures
        if len(counts) < 2:
            return search
        return replace(search, gaps=tuple(Belief(counts).gaps), suspects=len(self._result.suspects))


def _judged(verdicts: Mapping[int, Verdict]) -> list[int]:
    return sorted(place for place in verdicts if verdicts[place] is not Verdict.SKIP)


def _adjustments_between(listed: Recipe, built: Recipe) -> Adjustments:
    is_of_today = listed.cutoff is not None and built.cutoff is None
    has_one_python = built.pythons != listed.pythons and len(built.pythons) == 1
    return Adjustments(
        today=is_of_today,
        python=built.pythons[0] if is_of_today and has_one_python else "",
        undeclared=built.undeclared[len(listed.undeclared) :],
        held=() if built.held == listed.held else built.held,
        clean=built.clean,
    )


def _as_release(known: Iterable[Candidate], name: str, version: str, recipe: Recipe) -> Candidate:
    release = next((one for one in known if one.label == version), Candidate(recipe))
    return replace(release, recipe=recipe, title=labels.release(name, version))
