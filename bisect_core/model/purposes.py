"""Why a run is made. A stage finds its own runs in the log again by their purpose."""

from dataclasses import dataclass
from enum import StrEnum


class Stage(StrEnum):
    """The values are saved in hunts and shown in the JSON, so they never change. The names may."""

    ENDS = "ends"
    LOOK_BACK = "look-back"
    TODAY = "today"
    TODAYS_ENDS = "today-ends"
    SAMPLE = "sample"
    TRACEBACK = "traceback"  # shows which of several packages to search
    INTERPRETER = "interpreter"
    QUALIFY = "qualify"
    SEARCH = "search"
    CONFIRM = "confirm"
    COMMON_PYTHON = "common-python"
    COMMON_VARIANT = "common-variant"
    BY_HAND = "by-hand"
    RERUN = "rerun"
    CONTROL = "control"  # tells a fault of a release from an outage

    WARM_UP = "warm-up"  # a first run pays for bytecode and cold caches, so its number is not used
    REST = "rest"
    RANK = "rank"
    CHECK = "check"  # looks for wrong results and leaks in kernels; its times are not used
    ROUND = "round"

    EARLIER = "earlier"
    BLAME = "blame"
    WARNINGS = "warnings"
    FIX = "fix"
    NIGHTLY = "nightly"
    COMMIT = "commit"
    RECORDED_COMMIT = "recorded-commit"
    CLEAN = "clean"
    WHY = "why"  # a run that is watched from inside or has a switch on, so it judges no candidate
    GRID = "grid"
    SHRINK = "shrink"
    ENVIRONMENT = "environment"

    @property
    def runs_the_users_script(self) -> bool:
        return self not in (Stage.WHY, Stage.SHRINK, Stage.ENVIRONMENT, Stage.RECORDED_COMMIT)


@dataclass(frozen=True, slots=True)
class Purpose:
    stage: Stage
    subject: str = ""  # tells apart several uses of one stage, such as the two releases being confirmed
    within: "Purpose | None" = None  # the later search that the run is a part of

    @classmethod
    def of(cls, stage: Stage, *subjects: object) -> "Purpose":
        return cls(stage, " ".join(map(str, subjects)))

    @property
    def outermost(self) -> Stage:
        """The stage that the run counts for."""
        return (self.within or self).stage

    def __str__(self) -> str:
        own = f"{self.stage} {self.subject}" if self.subject else str(self.stage)
        if self.within is None:
            return own
        return f"{self.within} › {own}"
