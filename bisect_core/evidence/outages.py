"""Tells a fault of a release from an outage, in which something that the script needs has gone away.

The control is the first environment that worked, which is usually the good end. A run that ends as the
control does is sound. After one that ends in an unexpected way, the control is run. If that has stopped
working too, the runs since the last sound one are spoiled.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Generic, Protocol, TypeVar

from bisect_core.evidence.endings import Ending
from bisect_core.model.environments import Build, Recipe
from bisect_core.model.failures import Failure
from bisect_core.model.purposes import Purpose, Stage

_FEWEST_FAILURES = 3  # of the control, in a row
_CHANCE_OF_A_FLUKE = 1e-6  # that a flaky control fails so many times in a row
_LONG_WAIT = 60  # seconds of failures, after which a new kind of failure needs no more proof
_LONGEST_SPELL = 12  # of runs that end as a flaky control sometimes does
_DOUBTS_OF_A_KIND = 2  # an environment whose words differ in every run must not double the hunt
_OUTPUTS_TO_BE_STEADY = 2

_INSPECTIONS = (Stage.ENVIRONMENT, Stage.RECORDED_COMMIT)
# These are meant to end in other ways than usual.
_EXPERIMENTS = (Stage.QUALIFY, Stage.CHECK, Stage.WARNINGS, Stage.WHY, Stage.GRID, Stage.SHRINK)
# These learn the symptom. It may be a rare one, so a failure that does not come again is no stray there.
_FIRST_LOOKS = (Stage.ENDS, Stage.LOOK_BACK, Stage.SAMPLE, Stage.TODAY, Stage.TODAYS_ENDS, Stage.WARM_UP)


class Watched(Protocol):
    """What the watch reads of a run of the log."""

    @property
    def purpose(self) -> Purpose: ...
    @property
    def build(self) -> Build: ...
    @property
    def ending(self) -> Ending: ...
    @property
    def failure(self) -> Failure | None: ...
    @property
    def tests(self) -> Mapping[str, Failure | None]: ...
    @property
    def seconds(self) -> float: ...
    @property
    def slot(self) -> str: ...
    @property
    def timed_out(self) -> bool: ...


R = TypeVar("R", bound=Watched)


class OutageWatch(Generic[R]):
    """Sees each run once, in order."""

    def __init__(self) -> None:
        self.control: R | None = None  # its latest sound run
        self.outage: R | None = None  # the control's latest run, once it has surely stopped working
        self.streak: list[R] = []  # the control's runs since it last worked

        self._usual = Counter[Ending]()  # how the control ends when it works
        self._flukes = Counter[Ending]()  # how it has ended now and then
        self._spell: list[R] = []  # the runs since the last sound one, unless they are spoiled already
        self._vouched: set[Ending] = set()  # a sound run has come after each of these
        self._working: dict[Recipe, bool] = {}  # whether an environment has only had sound runs
        self._doubts = Counter[tuple[Recipe, tuple[str, ...]]]()
        self._is_in_doubt = False
        self._is_spoiling = False
        self._has_run_the_control = False  # hunts of format 1 never did, and must stay as they were
        self._lone: dict[Recipe, R] = {}  # the only run so far to end in its way
        self._repeated: set[Recipe] = set()

    def wanted(self, *, is_ending: bool) -> Recipe | None:
        """Return the environment to run before the hunt goes on, or ends."""
        if self.control is None:
            return None
        # An outage that looks like the symptom would make every later release seem bad.
        ends_on_trust = is_ending and self._has_run_the_control and any(map(_is_a_followup, self._spell))
        if self._is_in_doubt or ends_on_trust:
            return self.control.build.recipe
        return next((recipe for recipe, run in self._lone.items() if not _is_a_first_look(run)), None)

    def see(self, run: R) -> Sequence[R]:
        """Return the runs that this one shows to be spoiled, which may include itself."""
        if run.purpose.outermost in _INSPECTIONS:
            return ()
        if self.control is None:
            self._look_for_a_control(run)
            return ()
        if _is_an_experiment(run):
            return self._add_to_the_spell(run)

        strays = self._strays_shown_by(run)
        is_the_control = run.build.recipe == self.control.build.recipe
        self._has_run_the_control |= run.purpose.stage is Stage.CONTROL
        if is_the_control and self._is_as_usual(run, self.control):
            self._usual[run.ending] += 1
            self.control = run if run.slot == self.control.slot else self.control
            self._end_the_spell(run)
            return strays
        if is_the_control:
            return [*strays, *self._control_failed(run)]
        if run.ending in self._usual and not self._is_in_doubt:
            self._end_the_spell(run)
            return strays
        return [*strays, *self._add_to_the_spell(run)]

    def _look_for_a_control(self, run: R) -> None:
        works = run.failure is None or None in run.tests.values()
        if works and not _is_an_experiment(run):
            self.control = run
            self._usual[run.ending] += 1
        self._vouched.add(run.ending)

    def _is_as_usual(self, run: R, control: R) -> bool:
        if run.ending in self._usual:
            return True
        if run.failure:
            return False
        # A first run may say that it downloads something, and another machine may print its own name.
        outputs = [times for ending, times in self._usual.items() if not ending.errors]
        is_steady = len(outputs) == 1 and outputs[0] >= _OUTPUTS_TO_BE_STEADY
        has_flaky_output = any(not ending.errors for ending in self._flukes)
        words_vary = len({failed.ending for failed in [*self.streak, run] if not failed.failure}) > 1
        return not is_steady or has_flaky_output or words_vary or run.slot != control.slot

    def _end_the_spell(self, sound: R) -> None:
        if sound.purpose.stage is Stage.CONTROL:
            self._note_lone_runs()
        self._vouched.update(run.ending for run in [*self._spell, sound])
        self._working.setdefault(sound.build.recipe, True)
        if self.control and sound.build.recipe == self.control.build.recipe:
            if self.outage is None:
                self._flukes.update(run.ending for run in self.streak)
            self.streak = []
        self._spell = []
        self.outage = None
        self._is_in_doubt = self._is_spoiling = False

    def _add_to_the_spell(self, run: R) -> Sequence[R]:
        if self._is_spoiling:
            return [run]
        self._spell.append(run)
        recipe = run.build.recipe
        has_turned = False
        if not _is_an_experiment(run) and run.ending not in self._usual:
            has_turned = self._working.get(recipe, False)
            self._working[recipe] = False

        if run.ending in self._flukes:
            latest = self._spell[-_LONGEST_SPELL:]
            self._is_in_doubt |= sum(one.ending == run.ending for one in latest) == _LONGEST_SPELL
        elif has_turned or run.ending not in self._vouched:
            self._doubts[recipe, run.ending.errors] += 1
            self._is_in_doubt |= self._doubts[recipe, run.ending.errors] <= _DOUBTS_OF_A_KIND
        return ()

    def _control_failed(self, run: R) -> Sequence[R]:
        self.streak.append(run)
        is_known_fluke = run.ending in self._flukes
        if run.purpose.stage is not Stage.CONTROL:
            self._is_in_doubt |= not is_known_fluke
            return self._add_to_the_spell(run)

        self._is_in_doubt = True
        if self.outage or self._is_beyond_chance(run.ending):
            self.outage = run
        elif is_known_fluke:
            return self._add_to_the_spell(run)
        # Even an outage that is over by the next run has spoiled these.
        self._is_spoiling = True
        spell = [*self._spell, run]
        self._spell = []
        is_suspect = [one.ending == run.ending or one.ending not in self._vouched for one in spell]
        return spell[is_suspect.index(True) :]

    def _is_beyond_chance(self, ending: Ending) -> bool:
        if len(self.streak) < _FEWEST_FAILURES:
            return False
        is_costly = self.streak[-1].timed_out or sum(run.seconds for run in self.streak) >= _LONG_WAIT
        if is_costly and ending not in self._vouched and ending not in self._flukes:
            return True
        # The rate at which it fails by itself. Before it has run, that is taken to be one in four.
        flukes = self._flukes.total()
        rate = (flukes + 1) / (flukes + self._usual.total() + 4)
        return rate ** len(self.streak) <= _CHANCE_OF_A_FLUKE

    def _note_lone_runs(self) -> None:
        """The control works, but a short outage may have been over before it ran."""
        for run in self._spell:
            recipe = run.build.recipe
            is_new = run.ending not in self._vouched and not _is_an_experiment(run)
            if is_new and recipe not in self._repeated:
                self._repeated.add(recipe)
                self._lone[recipe] = run

    def _strays_shown_by(self, run: R) -> list[R]:
        lone = self._lone.pop(run.build.recipe, None)
        if lone is None or lone.ending == run.ending:
            return []
        fails_otherwise = bool(lone.failure and run.failure) and lone.ending.errors != run.ending.errors
        return [lone] if fails_otherwise or not _is_a_first_look(lone) else []


def _is_an_experiment(run: Watched) -> bool:
    return run.purpose.outermost in _EXPERIMENTS


def _is_a_first_look(run: Watched) -> bool:
    return run.purpose.outermost in (*_FIRST_LOOKS, Stage.RERUN)


def _is_a_followup(run: Watched) -> bool:
    return run.purpose.outermost in (Stage.BLAME, Stage.FIX, Stage.NIGHTLY, Stage.COMMIT, *_EXPERIMENTS)
