"""Why a hunt has ended without naming a step. The first sentence of each is its headline."""

from typing import assert_never

from bisect_core.evidence.number_templates import count_places
from bisect_core.findings import stops
from bisect_core.findings.finding import PackageChanges
from bisect_core.findings.stops import Cause, CommitTrouble, DeadEnd
from bisect_core.model.lookups import Commit
from bisect_core.model.runs import Verdict
from bisect_core.telling import amounts, behaviours, wording
from bisect_core.telling.answer.remark_words import shares, tell_remark
from bisect_core.telling.notes.window_notes import build_estimate
from bisect_core.telling.sentences import Sentence, Tip, all_changes, from_saved_words, some_changes

NO_COMMIT = "No commit is named."
_NO_GOOD_RELEASE = "No good release was found."
_BUILD_NOT_IMPORTED = "The script does not import what the commit builds."
_DEAD_ENDS: dict[DeadEnd, list[Sentence]] = {
    DeadEnd.NO_GOOD_RELEASE: [_NO_GOOD_RELEASE],
    DeadEnd.NONE_JUDGED_GOOD: [
        "No release was judged good.",
        Tip("Try an older --good.", "Try an older one."),
    ],
    DeadEnd.NOTHING_LEFT_TO_RUN: ["None of the suspects can be run again."],
    DeadEnd.NO_MACHINE_SHOWS_IT: ["No machine shows the difference by itself."],
    DeadEnd.SAME_PACKAGES: ["The two environments have the same packages."],
    DeadEnd.OTHER_PYTHON: ["The script is good on the Python of the release's own time."],
}
_DOUBTS = {
    stops.Doubt.NO_STEP: "On borrowed binaries the commits show no step, as when it lies in compiled code.",
    stops.Doubt.UNTESTABLE: "Borrowed binaries cannot test the commits in between.",
    stops.Doubt.UNLIKE_THE_RELEASES: (
        "On borrowed binaries there is a step, but the commits beside it do not behave wholly as the two "
        "sides do, so a mismatch may have made it."
    ),
    stops.Doubt.BINARIES_MATTER: "On borrowed binaries there is a step, but it depends on whose they are.",
    stops.Doubt.NO_LENDER: "It has compiled code, and only a hunt of releases has binaries to borrow.",
    stops.Doubt.UNFIT_HUNT: "Borrowed binaries cannot serve this kind of hunt.",
}


def tell_cause(cause: Cause) -> list[Sentence]:
    match cause:
        case DeadEnd():
            return list(_DEAD_ENDS[cause])

        # Trouble with the ends
        case stops.EndUntestable(side, label, reason):
            return [f"The {side} end, {label}, cannot be tested.", f"Reason: {behaviours.reason(reason)}."]
        case stops.EndOverruled(side, label):
            return [
                f"You overruled {label}, so the hunt has no {side} end.",
                Tip(
                    f"Undo the mark, or give another --{side}.",
                    f"Undo the mark, or choose another {side} end.",
                ),
            ]
        case stops.GoodEndHangs(label, limit, swapped):
            return [
                f"The good end, {label}, did not finish in {wording.duration(limit)}.",
                "The bad end did, so the ends look swapped." if swapped else "",
                Tip("If it needs longer, give --timeout."),
            ]
        case stops.EndsSwapped(good, bad, sign, cure, (new_good, new_bad)):
            return [
                "The ends look swapped.",
                f"{good}, given as good, {behaviours.sign(sign)}; {bad} does not.",
                tell_remark(cure) if cure else "",
                Tip(f"If that is the bug, run again with --good {new_good} --bad {new_bad}."),
            ]
        case stops.BadEndNotBad(label):
            return [f"The bad end, {label}, was not judged bad."]
        case stops.NoNumberAtEnd(label, "gpu-memory"):
            return [f"On {label} the script was seen on no GPU."]
        case stops.NoNumberAtEnd(label, template) if count_places(template):
            return [f"On {label} the script prints nothing like “{template}”."]
        case stops.NoNumberAtEnd():
            name = cause.metric
            how = f"Print it as “{name}: 1.23” or “{name}=1.23”."
            return [f"On {cause.label} the script prints no number called {name}.", Tip(how, how)]

        # No symptom that can be searched for
        case stops.SymptomAbsent(key):
            return [f"The ends do not differ in {key}."]
        case stops.ChangeAbsent(wanted, candidates):
            changes = wording.join(list(map(wording.short, candidates)))
            return [f"Nothing was seen to change in {wanted}.", f"The behaviour changes in {changes}."]
        case stops.TooSeldom(good, bad, edit):
            repeat = "Have the script repeat its work, or name the wrong output"
            return [
                f"{good} and {bad} differ too seldom to search for it.",
                f"Now and then {bad} {behaviours.edit(edit)}.",
                Tip(f"{repeat} with --bad-if.", f"{repeat} under “Bad means”."),
            ]
        case stops.OnlyNoise(good, bad, number):
            return [
                f"The output of {good} and {bad} cannot be told apart from noise.",
                "It changes from run to run of one release.",
                Tip(
                    f"Fix the script's seeds, or judge by --bad-if REGEX or --metric {number or 'NAME'}.",
                    "Fix the script's seeds, or choose a pattern or a number under “Bad means”.",
                ),
            ]
        case stops.OnlyWithTodays():
            return _only_with_todays(cause)
        case stops.WhichIsRight():
            return _which_is_right(cause)
        case stops.NoBetterNumber(oldest, metric):
            closely = "and the two are compared more closely."
            return [
                _NO_GOOD_RELEASE,
                f"Back to {oldest}, none that was tried has a clearly better {amounts.name(metric)}.",
                Tip(f"Name one with --good, {closely}", f"Name one under “Worked in”, {closely}"),
            ]

        # A search that did not come to one step
        case stops.OutOfRuns(runs, leading, next_limit):
            suspects = wording.join(list(map(_suspect, leading)))
            return [
                f"No sure answer after {wording.count(runs, 'run')}.",
                f"The leading suspects are {suspects}." if suspects else "",
                Tip(f"Resume with --max-runs {next_limit} to go on."),
            ]
        case stops.NoneStandsOut(good, bad, shift, steps):
            return [
                "No one release stands out.",
                f"From {good} to {bad} it {amounts.moved(shift)}.",
                f"The steps found are {shares(steps)}." if steps else "No two neighbours differ clearly.",
                Tip("Try a narrower range.", "Try a narrower range."),
            ]
        case stops.InterpreterInDoubt():
            return _interpreter_in_doubt(cause)
        case stops.VariantInDoubt():
            return _variant_in_doubt(cause)
        case stops.PackageNotImported(good, bad, name, others):
            return [f"The step from {good} to {bad} cannot be put down to {name}.", others_differ(others)]
        case stops.CommitNotImported(good, bad):
            return [f"The step from {good} to {bad} cannot be put down to a commit.", _BUILD_NOT_IMPORTED]
        case stops.CauseAmongSeveral(changes, untestable):
            why = behaviours.untestable(untestable) if untestable else "No mix of the two shows a clear step."
            return [f"The cause is among {some_changes(changes)}.", why]
        case stops.NoCommit(trouble):
            return [NO_COMMIT, *tell_commit_trouble(trouble)]
    assert_never(cause)


def tell_blocked(blocked: stops.Blocked) -> list[str]:
    if blocked.failure:
        does = behaviours.failure_in_full(blocked.failure)
    elif blocked.printed:
        does = f"prints “{blocked.printed}”"
    else:
        does = "leaves out some of its output"
    return [
        f"The script has stopped working on {blocked.label}, where it worked before.",
        f"Now it {does}.",
        "Something that it needs, such as a file or a server, may have gone away.",
        "The runs since then do not count.",
    ]


def tell_commit_trouble(trouble: CommitTrouble) -> list[Sentence]:
    match trouble:
        case stops.RepositoryRefuses(problem):
            return [from_saved_words(wording.sentence(wording.capital(problem)))]
        case stops.BuildNotImported():
            return [_BUILD_NOT_IMPORTED]
        case stops.BuildsAnother(built, wanted):
            return [f"The repository builds {built}, and not {wanted}."]
        case stops.NoStepInCommits(old, new):
            return [f"The commits from {wording.short(old)} to {wording.short(new)} show no clear step."]
        case stops.OnOlderBranch():
            return [_on_older_branch(trouble)]
        case stops.CommitUntestable(label, reason):
            return [wording.sentence(f"Commit {label} cannot be tested: {behaviours.reason(reason)}")]
        case stops.CommitUnlikeRelease(label, verdict):
            return [
                f"Commit {label} is {verdict}, unlike the release.",
                Tip(
                    "If it is the wrong commit, give --good-commit or --bad-commit.",
                    "If it is the wrong commit, name the right one under “Find the commit”.",
                ),
            ]
        case stops.LeftToBuild(doubt, commits, builds, is_compiled):
            cost = build_estimate(builds, is_pure=not is_compiled)
            left = f"That leaves {wording.count(commits, 'commit')}. {cost}"
            return [_DOUBTS[doubt], Tip(left, left)]
    assert_never(trouble)


def commit_in_brief(commit: Commit) -> str:
    said = f"“{wording.shorten(commit.subject, 80)}” by {commit.author}, {commit.date[:10]}"
    return f"{said} (pull request {commit.pull_request})" if commit.pull_request else said


def others_differ(changes: PackageChanges) -> str:
    return f"Other packages differ between the two, and may be the cause: {all_changes(changes)}."


def _only_with_todays(cause: stops.OnlyWithTodays) -> list[Sentence]:
    on_python = f" on Python {cause.python}" if cause.python else ""
    is_good = f"{cause.label} is good with the dependencies of its day"
    return [
        f"Today's dependencies are the difference, not {cause.name} itself.",
        f"{is_good}, but with today's{on_python} it {behaviours.sign(cause.sign)}.",
        f"These differ: {all_changes(cause.changes)}.",
    ]


def _which_is_right(cause: stops.WhichIsRight) -> list[Sentence]:
    times = "once" if len(cause.changes) == 1 else f"{len(cause.changes)} times"
    said: list[Sentence] = [f"The behaviour changed {times}. Which is right?"]
    for change in cause.changes:
        does = behaviours.sign(change.sign)
        if change.is_gone:
            does = f"no longer {does}"
        said.append(f"After {change.before}, {change.after} {does}.")
    return [*said, Tip("Name a release that is right with --good, or the wrong output with --bad-if.")]


def _interpreter_in_doubt(cause: stops.InterpreterInDoubt) -> list[Sentence]:
    headline = f"Something changes between {cause.good} and {cause.bad}, but what?"
    old, new = cause.pythons
    ran = f"{cause.good} ran on Python {old} and {cause.bad} on Python {new}"
    doubt = "so the interpreter may be the cause."
    if cause.common is None:
        return [headline, f"{ran}, and no interpreter here installs both, {doubt}"]
    unconfirmed = f"{ran}. With both on {cause.common} the difference is not confirmed, {doubt}"
    return [headline, unconfirmed, Tip(f"Try --python {cause.common}.")]


def _variant_in_doubt(cause: stops.VariantInDoubt) -> list[Sentence]:
    headline = f"The step from {cause.good} to {cause.bad} cannot be put down to the release."
    if cause.verdict is None:
        return [
            headline,
            "The variant changes there too, and the two could not be compared in any one variant.",
        ]
    builds = f"their {cause.common or 'usual'} builds"
    return [
        headline,
        f"Both releases are {cause.verdict} with {builds}, so the variant makes the difference.",
    ]


def _on_older_branch(trouble: stops.OnOlderBranch) -> str:
    other = Verdict.GOOD if trouble.base_verdict is Verdict.BAD else Verdict.BAD
    commit = trouble.commit
    by_which = f" by {wording.short(commit.sha)}, {commit_in_brief(commit)}," if commit else ""
    return (
        f"The merge base, {wording.short(trouble.base)}, is {trouble.base_verdict} already, so the change is "
        f"on the older branch: that was made {other}{by_which} and the newer one never was."
    )


def _suspect(suspect: stops.Suspect) -> str:
    span = wording.short(suspect.first)
    if suspect.last != suspect.first:
        span += f" to {wording.short(suspect.last)}"
    return f"{span} ({wording.percent(suspect.chance)})"
