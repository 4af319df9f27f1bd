"""The facts from which a report is written."""

import json
import re
import shlex
from dataclasses import dataclass, field

from bisect_core.evidence.file_differences import FileDifference
from bisect_core.evidence.log import Log
from bisect_core.findings.answers import Step
from bisect_core.findings.slowdowns import Slowdown, worst_slowdown
from bisect_core.model.environments import PYTHON, Build, Package
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.request import Request
from bisect_core.model.result import Result, Status
from bisect_core.report.privacy import Scrubber
from bisect_core.report.published_script import BUNDLED_SCRIPT, PublishedScript, Surroundings
from bisect_core.viewing.view import Side, View

# The purpose of the run in which the bad environment is asked about itself.
COLLECTING_FACTS = Purpose(Stage.ENVIRONMENT)
_FIRST_BENCHMARK_ROUND = Purpose.of(Stage.ROUND, 0)

# What the benchmark harness is called in the bundle.
BUNDLED_HARNESS = "harness.py"
LARGEST_BUNDLED_FILE = 5 * 2**20  # bytes, of a file that a side wrote


@dataclass(kw_only=True)
class Case:
    """A hunt that has an answer, and what the app has gathered about it."""

    view: View
    result: Result
    log: Log
    scrub: Scrubber
    use_shrunk: bool = True
    # The address from which other people can install a commit.
    repository: str = ""
    # The indexes that this hunt was given, as arguments for pip.
    index_options: list[str] = field(default_factory=list)
    needed_files: list[str] = field(default_factory=list)
    surroundings: Surroundings = field(default_factory=Surroundings)
    is_asv_file: bool = False
    # Set when the symptom is a written file.
    file_difference: FileDifference | None = None

    @property
    def request(self) -> Request:
        return self.view.request

    @property
    def has_step(self) -> bool:
        """Whether the hunt found a place where good turns into bad."""
        return self.result.status in (Status.FOUND, Status.RANGE)

    @property
    def step(self) -> Step | None:
        answer = self.view.conclusion.findings.outcome.answer
        return answer if isinstance(answer, Step) else None

    @property
    def culprit(self) -> str:
        """The name of the project that the issue is for."""
        return self.view.culprit

    @property
    def is_shrunk(self) -> bool:
        return self.use_shrunk and self.result.shrunk_script is not None

    @property
    def uses_harness(self) -> bool:
        """Whether the script is a benchmark file, which cannot run alone."""
        return self.request.workload.kernel is not None

    @property
    def published(self) -> PublishedScript | None:
        script = self.request.workload.script
        if script is None:
            return None
        fails_in_a_formatter = any("in _repr_" in side.seen.stderr for side in self.sides)
        return PublishedScript(script, self.surroundings, self.uses_harness, fails_in_a_formatter)

    @property
    def script(self) -> str | None:
        """The text of the script to publish. A hunt that runs a command has none."""
        published = self.published
        if published is None:
            return None
        shrunk = self.result.shrunk_script if self.use_shrunk else None
        return published.code(shrunk or published.script.text)

    @property
    def worst(self) -> Slowdown | None:
        """What the headline of a benchmark names, or else its worst result."""
        return worst_slowdown(self.view.conclusion.findings.table.kernels)

    @property
    def sides(self) -> tuple[Side, ...]:
        """The good side and the bad side, or nothing if two sides never ran."""
        if self.view.sides:
            return self.view.sides
        worst = self.worst
        if worst is None:
            return ()
        return self._benchmark_side(worst.fast.candidate), self._benchmark_side(worst.slow.candidate)

    @property
    def named_sides(self) -> dict[str, Side]:
        """The sides by their names in the bundle, and between them the first failure, if that is another."""
        if not self.sides:
            return {}
        good, bad = self.sides
        between = {"first-failure": self.view.first_failure} if self.view.first_failure else {}
        return {"good": good, **between, "bad": bad}

    def _benchmark_side(self, label: str) -> Side:
        builds = {recipe.label: build for recipe, build in self.log.builds.items()}
        build = builds[label]
        first_run = self.log.runs(build.recipe, _FIRST_BENCHMARK_ROUND)[0]
        return Side(label=label, build=build, seen=first_run.load(), outcome="exit 0", alike=1, runs=1)

    @property
    def bad_side(self) -> Side | None:
        sides = self.sides
        return sides[1] if sides else None

    @property
    def gpus(self) -> list[str]:
        """The cards that either side ran on, each named once."""
        names: list[str] = []
        for side in self.sides:
            names += side.seen.gpus
        return list(dict.fromkeys(names))

    @property
    def collected(self) -> str:
        """What the bad environment has said about itself. It is empty until the collector has run."""
        bad = self.bad_side
        if bad is None:
            return ""
        runs = self.log.runs(bad.build.recipe, COLLECTING_FACTS)
        if not runs:
            return ""
        seen = runs[-1].load()
        return "\n".join([*seen.gpus, seen.stdout]).strip()

    def collected_fact(self, name: str) -> str:
        """Return the value on one line of the collector's output, such as `OS: Debian 12`."""
        line = re.search(rf"(?m)^{name}: (.*)", self.collected)
        return line[1].strip() if line else ""

    @property
    def metric(self) -> str | None:
        """What the report's numbers are of."""
        return self.worst.kernel.metric if self.worst else self.view.metric

    @property
    def harness_arguments(self) -> list[str]:
        """What follows `python` in the bundle's folder, to measure the kernels that the report is about."""
        worst = self.worst
        settings = {
            "strict": True,
            "only": worst.kernel.key if worst else self.request.workload.kernel,
            "memory": self.metric == "memory",
        }
        if not settings["only"]:
            settings["summed"] = True
        return [
            BUNDLED_HARNESS,
            BUNDLED_SCRIPT,
            BUNDLED_SCRIPT,
            ".",
            json.dumps(settings, ensure_ascii=False),
        ]

    @property
    def command(self) -> str:
        """The line that runs the workload in a POSIX shell, in the bundle's folder."""
        workload = self.request.workload
        settings = [f"{name}={shlex.quote(value)}" for name, value in workload.variables.items()]
        if self.published is None:
            program = workload.command or ""
        elif self.is_asv_file:
            program = shlex.join(["python", *self.harness_arguments])  # the whole file could take hours
        elif self.uses_harness:
            program = shlex.join(["python", BUNDLED_HARNESS, BUNDLED_SCRIPT])
        else:
            program = shlex.join(["python", *self.published.arguments, *workload.args])
        return " ".join([*settings, program])

    def title_of(self, side: Side) -> str:
        """Return the side's label with the package's name before it, such as `numpy 2.0.0`."""
        name = side.build.subject or self.request.name
        if not name or side.label.startswith((f"{name} ", f"{PYTHON} ")):
            return side.label
        return f"{name} {side.label}"

    def requirement(self, build: Build, package: Package) -> str:
        """Return the line by which anyone can install this package of the build."""
        commit = build.recipe.commit
        if commit and package.name == build.subject:
            return f"{package.name} @ git+{self.repository}@{commit}"
        return package.requirement

    def requirements(self, build: Build) -> list[str]:
        return [self.requirement(build, package) for package in build.packages]
