"""Runs both sides with their statements followed, until a value is shown to differ or none does."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace

from bisect_core.editing import syntax_trees
from bisect_core.editing.cells.script_cells import line_for_line
from bisect_core.evidence import metrics
from bisect_core.evidence.log import Run
from bisect_core.findings.signs import Fails, MatchesPattern, MovesNumber, PrintsOther, Sign, Weight
from bisect_core.followups.why.allowance import affords
from bisect_core.followups.why.values.dependence import Sources, showing, with_role
from bisect_core.followups.why.values.trail_comparison import TrailComparison
from bisect_core.model.failures import FailureKind
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.runs import Conditions, Verdict
from bisect_core.model.why.divergences import Divergence
from bisect_core.model.why.trails import Role, Trail
from bisect_core.stages.behaviour.by_symptom import BySymptom
from bisect_core.stages.numbers.by_number import ByNumber
from bisect_core.stages.story import Story

_FOLLOWING = Purpose.of(Stage.WHY, "values")
# A coin falls one way on each good run and the other way on each bad one with a chance of 2 in 4 ** runs.
_RUNS_TO_NAME = 4
_RUNS_AGAINST_LUCK = 7
_SMALL_SHIFT = 1e-4
_RUNS_PYTHON = re.compile(r"python|pytest|\.py\b")


def find_divergence(story: Story) -> None:
    sign = story.context.symptom
    if not (sign and _is_about_values(sign) and _has_values(story) and _is_repeatable(story)):
        return
    if not affords(story, 2 * _RUNS_TO_NAME):
        return

    search = story.search
    conditions = _following(story, sign)
    for count in range(1, _RUNS_AGAINST_LUCK + 1):
        # The sides take turns, so a clock cannot tell them apart.
        search.require(_FOLLOWING, story.sides, count, conditions)
        good, bad = (tuple(search.log.runs(side, _FOLLOWING)[:count]) for side in story.sides)
        for verdict, runs in ((Verdict.GOOD, good), (Verdict.BAD, bad)):
            if not runs or not all(_keeps(verdict, run, story) for run in runs):
                story.why = replace(story.why_so_far, changed_by_watching=verdict)
                return
        found, needed = _remembered(story, sign, good, bad)
        if found is None or not affords(story, 2 * needed):
            return
        if count >= needed:
            story.why = replace(story.why_so_far, divergence=found)
            return


def _is_about_values(sign: Sign) -> bool:
    match sign:
        case Fails(failure):
            return failure.kind is not FailureKind.HANG
        case PrintsOther(weight=weight):
            return weight not in (Weight.WARNING, Weight.TIME)
        case MovesNumber(shift):
            return shift.metric not in metrics.BUILT_IN
    return isinstance(sign, MatchesPattern)


def _has_values(story: Story) -> bool:
    """Return whether there may be a variable to follow, so that a script without one costs no run."""
    request = story.search.request
    workload = request.workload
    if workload.script is None:
        return request.followups.why or _RUNS_PYTHON.search(workload.command or "") is not None
    if workload.kernel is not None:
        return False
    tree = syntax_trees.parse(line_for_line(workload.script))
    if tree is None:
        return True
    return any(isinstance(node, ast.Store | ast.arg | ast.Return) for node in ast.walk(tree))


def _is_repeatable(story: Story) -> bool:
    """With a flaky symptom, nothing would show whether watching has changed the verdict."""
    oracle = story.oracle
    if isinstance(oracle, BySymptom):
        good, bad = map(oracle.judge.tally, story.sides)
        return not (good.bad or bad.good)
    return isinstance(oracle, ByNumber) and all(map(oracle.measurer.is_warm, story.sides))


def _following(story: Story, sign: Sign) -> Conditions:
    script = story.search.request.workload.script
    files = (script.name, script.module_file) if script else ()
    test = sign.failure.test if isinstance(sign, Fails) else None
    variables = (("FIRSTBAD_FOLLOWED_FILES", "\n".join(files)), ("FIRSTBAD_FOLLOWED_TEST", test or ""))
    return Conditions(variables=variables, watcher="following")


def _keeps(verdict: Verdict, run: Run, story: Story) -> bool:
    """Return whether a watched run behaves as its side does."""
    oracle = story.oracle
    if isinstance(oracle, BySymptom):
        return oracle.judge.judgement(run).verdict is verdict
    assert isinstance(oracle, ByNumber)
    measurer = oracle.measurer
    number = measurer.value(run)
    if number is None:
        return False
    own, other = story.sides if verdict is Verdict.GOOD else reversed(story.sides)
    usual = [measurer.value(one) or 0 for one in story.search.log.runs(own) if measurer.has_number(one)]
    distance = abs(number - measurer.typical(own))
    # A noisy number may come nearer to the other side's by itself.
    is_within_noise = distance <= 2 * (max(usual) - min(usual))
    return is_within_noise or distance < abs(number - measurer.typical(other))


def _remembered(
    story: Story, sign: Sign, good: Sequence[Run], bad: Sequence[Run]
) -> tuple[Divergence | None, int]:
    def compare() -> tuple[Divergence | None, int]:
        before = {package.name: package.version for package in good[0].build.packages}
        after = {package.name: package.version for package in bad[0].build.packages}
        versions = [(old, after[name]) for name, old in before.items() if after.get(name, old) != old]
        trails = ([run.load().trail or Trail() for run in runs] for runs in (good, bad))
        script = story.search.request.workload.script
        comparison = TrailComparison(next(trails), next(trails), versions)
        return first_that_matters(comparison, sign, echoes=script is not None and script.has_cells)

    return story.search.shared.remember((_FOLLOWING, sign, good, bad), compare)


def first_that_matters(
    comparison: TrailComparison, sign: Sign, *, echoes: bool
) -> tuple[Divergence | None, int]:
    """Return what these runs suggest, and how many runs of each side it takes to name that."""
    bad = comparison.bad
    shown_by = showing(sign, bad, echoes=echoes)
    choices = [(shown_by, True, counts_rounding) for counts_rounding in _roundings(sign)]
    # A value can also reach the symptom through a file or a library's state, by a statement with an effect.
    # That is no way to a printed number, which may be a time.
    if not isinstance(sign, MovesNumber):
        effects = with_role(bad, Role.ACTS) if shown_by else list(bad.moves)
        choices.append((effects, False, False))

    for moves, is_used, counts_rounding in choices:
        sources = Sources(comparison.trails, [move.key for move in moves])
        if first := comparison.first_among(sources, counts_rounding=counts_rounding):
            move, found = first
            is_doubtful = found.varies_on or comparison.may_be_luck(move)
            return replace(found, is_used=is_used), _RUNS_AGAINST_LUCK if is_doubtful else _RUNS_TO_NAME
    return None, 0


def _roundings(sign: Sign) -> tuple[bool, ...]:
    """Return whether last digits count, for each look at the values."""
    match sign:
        case PrintsOther(weight=Weight.LAST_DIGITS):
            return (True,)
        case MovesNumber(shift) if shift.ratio is not None and abs(shift.ratio - 1) < _SMALL_SHIFT:
            return (True,)
        case Fails(failure) if failure.name == "AssertionError":
            return (False, True)  # it may ask for equal floats
    return (False,)
