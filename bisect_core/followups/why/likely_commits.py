"""Which commits changed the lines that the script runs? And what is known of the one that was found?"""

import re
from collections.abc import Iterator
from dataclasses import replace

from msgspec import structs

from bisect_core.findings import sequels, stops
from bisect_core.followups.commit_walk import Stuck
from bisect_core.followups.commits import commits_of_the_sides
from bisect_core.model.lookups import Commit, CommitsBetween, CommitsThatRan, Selection
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.request import HuntKind
from bisect_core.model.runs import Conditions, Observation
from bisect_core.model.why.hotspots import Hotspot
from bisect_core.model.why.studied_commits import Clue, Executed, Footsteps, StudiedCommit
from bisect_core.model.witnessed import Raised
from bisect_core.stages.story import Story

# In 23 regressions the first guess was right 12 times, and one of the other four 5 times.
_CHANCE_BY_RANK = (0.5, 0.1, 0.06, 0.04, 0.03)
_NO_FOOTSTEPS = (Footsteps(), Footsteps())
_NAME_IN_A_MESSAGE = re.compile(r"""['"`](?:[\w.]*\.)?(\w+)['"`]""")


def guess(story: Story) -> None:
    request = story.search.request
    if request.kind is HuntKind.COMMITS or not request.repo_to_read:
        return
    try:
        lookup = _between_the_releases(story)
    except Stuck as stuck:
        problem = stuck.trouble.problem if isinstance(stuck.trouble, stops.RepositoryRefuses) else ""
        story.why = replace(story.why_so_far, no_likely_commits=problem)
        return
    story.search.shared.commits_that_ran = lookup
    reply = story.search.look_up(lookup) if lookup else None
    _keep(story, reply.studied if reply else ())
    if not story.why_so_far.likely_commits:
        story.why = replace(story.why_so_far, no_likely_commits=(reply and reply.problem) or "")
    chances = story.search.shared.chances
    for commit, chance in zip(story.why_so_far.guesses, _CHANCE_BY_RANK, strict=False):
        for sha in (commit.sha, *commit.merges):
            chances[sha] = chances.get(sha, 0) + chance


def after_the_search(story: Story) -> None:
    """Study the commit that was found, or else drop the guesses that the search has ruled out."""
    found = story.found(sequels.CommitRange)
    details = story.found(sequels.CommitDetails)
    failure = story.found(sequels.CommitNotFound)
    if commit := (found and found.commit) or (details and details.commit):
        _study(story, commit)
    elif not story.why_so_far.guesses:
        return
    elif failure and isinstance(failure.trouble, stops.OnOlderBranch):
        _keep(story, ())
    elif found:
        _keep_those_within(story, found)


def _keep(story: Story, guesses: tuple[StudiedCommit, ...]) -> None:
    story.why = replace(story.why_so_far, guesses=guesses, likely_commits=tuple(one.sha for one in guesses))


def _keep_those_within(story: Story, narrowed: sequels.CommitRange) -> None:
    whole = story.search.shared.commits_that_ran
    if whole is None or (whole.old, whole.new) == (narrowed.old, narrowed.new):
        return
    python = story.builds(Purpose(Stage.WHY))[1].python_series
    lookup = CommitsBetween(whole.repo, python, narrowed.old, narrowed.new, Selection.ALL)
    left = {one.recipe.commit for one in story.search.look_up(lookup).listing.candidates[1:]}
    _keep(story, tuple(one for one in story.why_so_far.guesses if left.intersection([one.sha, *one.merges])))


def _study(story: Story, commit: Commit) -> None:
    studied = next((one for one in story.why_so_far.guesses if one.sha == commit.sha), None)
    if studied is None:
        lookup = story.search.shared.commits_that_ran or _without_guesses(story)
        replied = story.search.look_up(structs.replace(lookup, only=commit.sha)).studied
        studied = next(iter(replied), StudiedCommit(sha=commit.sha, subject=commit.subject))
    if story.why or studied.hunk or studied.notes:
        story.why = replace(story.why_so_far, commit=studied, no_likely_commits=None)


def _between_the_releases(story: Story) -> CommitsThatRan | None:
    ends = commits_of_the_sides(story)
    if ends is None:
        return None
    told, good, bad, seeks_fix = ends
    steps = _footsteps(told, told.search.name, story.why_so_far.hotspot)
    return _by_time(story, (good, bad), steps, seeks_fix=seeks_fix)


def _without_guesses(story: Story) -> CommitsThatRan:
    """A hunt through commits alone traces its two last ones, and only when it is asked why."""
    request = story.search.request
    if found := story.found(sequels.CommitRange):
        return CommitsThatRan(request.repo_to_read, found.old, found.new)
    first = story.search.shared.searches[0]
    seeks_fix = first.listing.seeks_fix
    whole = _by_time(story, (first.exact(0), first.exact(first.last)), _NO_FOOTSTEPS, seeks_fix=seeks_fix)
    if not request.followups.why:
        return whole
    good, bad = story.sides
    steps = _footsteps(story, story.builds(Purpose(Stage.WHY))[1].subject, story.why_so_far.hotspot)
    traced = _by_time(story, (good.commit, bad.commit), steps, seeks_fix=seeks_fix)
    return structs.replace(traced, notes_until=whole.new)


def _by_time(
    story: Story, commits: tuple[str, str], steps: tuple[Footsteps, Footsteps], *, seeks_fix: bool
) -> CommitsThatRan:
    """`commits` and `steps` are those of the good side and the bad side."""
    old, new = (1, 0) if seeks_fix else (0, 1)
    return CommitsThatRan(
        story.search.request.repo_to_read, commits[old], commits[new], steps[old], steps[new]
    )


def _footsteps(story: Story, package: str, hotspot: Hotspot | None) -> tuple[Footsteps, Footsteps]:
    search = story.search
    purpose = Purpose.of(Stage.WHY, "lines", package)
    conditions = Conditions(watcher="executed", variables=(("FIRSTBAD_TRACED", package),))
    search.require(purpose, story.sides, 1, conditions)
    if not all(search.log.runs(side, purpose) for side in story.sides):
        return _NO_FOOTSTEPS

    def read() -> tuple[Footsteps, Footsteps]:
        good, bad = (search.log.runs(side, purpose)[0].load() for side in story.sides)
        # A flaky bug may have spared the traced run.
        failed = next((run.load() for run in search.log.usual_runs(story.sides[1]) if run.failure), bad)
        return Footsteps(good.executed or Executed()), _of_the_bad_side(bad, failed, good, hotspot)

    return search.shared.remember((purpose, story.sides, hotspot), read)


def _of_the_bad_side(
    traced: Observation, failed: Observation, good: Observation, hotspot: Hotspot | None
) -> Footsteps:
    executed = traced.executed or Executed()
    on_both_sides = {(error.name, error.message) for error in _errors(good)}
    errors = [error for error in _errors(failed) if (error.name, error.message) not in on_both_sides]
    clues = [
        Clue(file.path, frame.function, frame.line)
        for error in errors
        for frame in error.frames
        for file in executed.files
        if frame.path.replace("\\", "/").endswith(f"/{file.path}")
    ]
    if executed.last and (traced.signal or traced.timed_out):
        path, line = executed.last
        clues.append(Clue(path, line=line))
    if hotspot:
        clues += [Clue("", function.rpartition(".")[2]) for function in hotspot.chain]
        clues.append(Clue(hotspot.file, hotspot.function.rpartition(".")[2], is_hot=True))
    quoted = {name for error in errors for name in _NAME_IN_A_MESSAGE.findall(error.message)}
    return Footsteps(executed, tuple(dict.fromkeys(clues)), tuple(sorted(quoted)))


def _errors(seen: Observation) -> Iterator[Raised]:
    waiting = [seen.raised, seen.child_raised, *(test.error for test in seen.tests)]
    while waiting:
        if error := waiting.pop():
            yield error
            waiting += [error.cause, error.child, *error.members]
