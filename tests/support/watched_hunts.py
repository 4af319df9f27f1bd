"""A simulated hunt between two releases, whose watched runs are real processes."""

import json
import os
import subprocess
import sys
from dataclasses import replace

from bisect_core.model.options import with_values
from bisect_core.model.runs import Timing
from bisect_core.telling.why import why_words
from bisect_core.telling.why.section import SideLabels
from envs.install import hooks
from envs.run.run_report import RunReport
from kernels_bench import HARNESS
from testbed.simulation import Simulation


def run_watched(site, script, variables, kernel=None, python=sys.executable):
    """Run a script beside the packages in `site`, and return the process and its report."""
    hooks.install(site)
    report = site / "report"
    report.write_text("")
    (site / "sitecustomize.py").write_text("import _firstbad")
    orders = {"strict": True, "only": kernel, "memory": "FIRSTBAD_ALLOCATIONS" in variables}
    program = [HARNESS, script, script, script.parent, json.dumps(orders)] if kernel else [script]
    own = {"PYTHONPATH": str(site), "FIRSTBAD_REPORT": str(report), "TMPDIR": str(site)}
    done = subprocess.run(
        [python, *program],
        env=os.environ | own | variables,
        cwd=script.parent,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done, RunReport(report)


class WatchedHunt(Simulation):
    """`releases` holds each side's files, and `figures` the time or the memory that the hunt measures there."""

    def __init__(self, folder, script, releases, figures, metric, package="demo", kernel=None):
        self.printed = []
        self._kernel = kernel
        self._script = folder / "work" / "repro.py"
        self._sites = [folder / "good", folder / "bad"]
        files = {self._script: script}
        for site, release in zip(self._sites, releases, strict=True):
            files |= {site / name: text for name, text in release.items()}
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")

        def history(place, _):
            figure = figures[place]
            if kernel is None:
                return {"seconds" if metric == "time" else "peak_memory": figure}
            fields = {"seconds": None if "peakmem" in kernel else 1}
            fields["seconds" if metric == "time" else "memory"] = figure
            return {"timings": (Timing(kernel, kernel, **fields),)}

        super().__init__(history, 2, builds=lambda _: {"subject": package}, metric=metric, why=True)
        self.log.add(with_values(self.log.request, {"package": package, "kernel": kernel}))

    def carry_out(self, probe):
        conditions = probe.conditions
        if not (conditions and conditions.watcher in ("allocations", "operators")):
            super().carry_out(probe)
            return
        add = self.log.add
        variables = {"FIRSTBAD_WATCHER": conditions.watcher, **dict(conditions.variables)}

        def add_what_was_watched(seen):
            site = self._sites[self.place_of(seen.recipe)]
            done, report = run_watched(site, self._script, variables, self._kernel)
            self.printed.append(done.stdout)
            add(report.with_outcomes(replace(seen, stdout=done.stdout), ()))

        self.log.add = add_what_was_watched
        super().carry_out(probe)
        del self.log.add

    def why(self):
        return self.finish().result.why


def told(why, title):
    sections = why_words.sections(why, SideLabels("1.0", "1.1"), is_asked=True)
    (section,) = [section for section in sections if section.title == title]
    return section
