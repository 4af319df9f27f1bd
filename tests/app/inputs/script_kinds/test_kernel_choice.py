"""Which files the harness runs, and what it measures of asv's."""

import pytest

from app.inputs import scripts
from app.inputs.imports.script_needs import survey
from app.inputs.script_kinds.kernel_choice import with_kernel
from bisect_core.model.errors import Problem
from bisect_core.model.request import Criteria, Request, Script, Target, Workload

SUITE = """
import widget
from asv_runner.benchmarks.mark import SkipNotImplemented
from .common import Base as _Base

class Joins(_Base):
    def peakmem_outer(self): pass
    def bench_helper(self): pass

def track_rows(): return 1
"""


@pytest.fixture
def asked(tmp_path):
    (tmp_path / "common.py").write_text("class Base:\n    def time_inner(self): pass")
    (tmp_path / "bench_join.py").write_text(SUITE)

    def request(kernel=None, metric=None):
        workload = Workload(str(tmp_path), scripts.load(tmp_path / "bench_join.py"), kernel=kernel)
        return Request(Target("widget"), workload, criteria=Criteria(metric=metric))

    return request


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ((None, "time"), ("", "time")),
        (("Joins", None), ("Joins", "time")),
        (("peakmem_outer", None), ("peakmem_outer", "memory")),
        (("bench_join.Joins.time_inner[3]", None), ("Joins.time_inner[3]", "time")),
        (("*float64*", None), ("*float64*", "time")),
        ((None, None), (None, None)),
    ],
)
def test_the_kernel_and_its_metric(asked, given, expected):
    request, _ = with_kernel(asked(*given))
    assert (request.workload.kernel, request.criteria.metric) == expected


def test_a_hunt_names_what_it_leaves_out_and_installs_no_asv(asked):
    request, notes = with_kernel(asked(metric="time"))
    assert notes == ["The hunt by time leaves out Joins.peakmem_outer and track_rows."]
    assert [one.module for one in survey(request).imports] == ["widget"]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        (("Join", None), "there is no kernel Join; there are Joins.peakmem_outer, Joins.time_inner"),
        (("peakmem_outer", "time"), "Joins.peakmem_outer cannot be measured by time"),
        (("track_rows", None), "are not run: track_rows"),
    ],
)
def test_what_cannot_be_measured_is_refused(asked, given, said):
    with pytest.raises(Problem, match=said):
        with_kernel(asked(*given))


@pytest.mark.parametrize(
    ("rest", "is_suite"),
    [
        ("", True),
        ("np.random.seed(0)\ntime_step.params = sizes()", True),
        ("time_step()", False),
        ("for _ in range(9):\n    state = time_step()", False),
        ("def main():\n    return time_step()\nresult = main()", False),
        ("seconds = timeit.timeit(time_step)", False),
        ("if __name__ == '__main__':\n    widget.run()", False),
        ("class Model:\n    def time_step(self): pass\nstate = Model().time_step()", False),
    ],
)
def test_a_script_that_defines_time_step_stays_a_script(rest, is_suite):
    script = Script("model.py", f"def time_step(): pass\n{rest}")
    request, _ = with_kernel(
        Request(Target("widget"), Workload(script=script), criteria=Criteria(metric="time"))
    )
    assert (request.workload.kernel is not None) is is_suite
