"""What a report is written from."""

import re
import shlex
from dataclasses import dataclass, field

from bisect_core.evidence.log import Log
from bisect_core.judging.symptoms import Symptom
from bisect_core.model.environments import Build
from bisect_core.model.request import Request
from bisect_core.model.result import Kernel, KernelResult, Result, Status
from bisect_core.report.privacy import Scrubber
from bisect_core.viewing.view import Side, View

ENVIRONMENT = "environment"  # the stage that asks the bad side about itself
SCRIPT = "repro.py"


@dataclass
class Case:
    view: View
    result: Result
    log: Log
    symptom: Symptom | None
    scrub: Scrubber
    use_shrunk: bool = True
    repository: str = ""  # from which others can install a commit
    index_options: list[str] = field(default_factory=list)  # as pip takes them
    needed_files: list[str] = field(default_factory=list)

    @property
    def request(self) -> Request:
        return self.view.request

    @property
    def has_step(self) -> bool:
        return self.result.status in (Status.FOUND, Status.RANGE)

    @property
    def culprit(self) -> str:
        return self.result.blame.package if self.result.blame else self.request.project

    @property
    def is_shrunk(self) -> bool:
        return self.use_shrunk and self.result.shrunk_script is not None

    @property
    def script(self) -> str | None:
        whole = self.request.workload.script.text if self.request.workload.script else None
        return self.result.shrunk_script if self.is_shrunk else whole

    @property
    def worst(self) -> tuple[Kernel, KernelResult] | None:
        """Of a benchmark."""
        compared = [
            (kernel, one) for kernel in self.result.kernels for one in kernel.results[1:] if one.ratio
        ]
        return max(compared, key=lambda pair: (pair[1].verdict == "slower", pair[1].ratio), default=None)

    @property
    def sides(self) -> tuple[Side, ...]:
        if self.view.sides or not self.worst:
            return self.view.sides or ()
        labels = (self.worst[0].results[0].candidate, self.worst[1].candidate)
        builds = {recipe.label: build for recipe, build in self.log.builds.items()}
        runs = {label: self.log.runs(builds[label].recipe, "round 0") for label in labels}
        return tuple(Side(label, builds[label], runs[label][0].load(), "exit 0", 1, 1) for label in labels)

    @property
    def collected(self) -> str:
        """What the bad environment says of itself."""
        runs = self.log.runs(self.sides[1].build.recipe, ENVIRONMENT) if self.sides else ()
        return "".join(
            "\n".join([*seen.gpus, seen.stdout]) for seen in (run.load() for run in runs[-1:])
        ).strip()

    @property
    def command(self) -> str:
        """For a POSIX shell, in the bundle's folder."""
        request = self.request
        harness = ["harness.py"] if request.workload.kernel is not None else []
        settings = "".join(
            f"{name}={shlex.quote(value)} " for name, value in request.workload.variables.items()
        )
        return settings + (
            request.workload.command
            or shlex.join(["python", *harness, SCRIPT, *(() if harness else request.workload.args)])
        )

    def title_of(self, side: Side) -> str:
        name = side.build.subject or self.request.name
        return side.label if side.label.startswith(f"{name} ") or not name else f"{name} {side.label}"

    def requirements(self, build: Build) -> list[str]:
        commit = build.recipe.commit
        return [
            f"{package.name} @ git+{self.repository}@{commit}"
            if commit and package.name == build.subject
            else package.requirement
            for package in build.packages
        ]

    def fact(self, name: str) -> str:
        """A line of what was collected, such as `OS`."""
        found = re.search(rf"(?m)^{name}: (.*)", self.collected)
        return found[1].strip() if found else ""
