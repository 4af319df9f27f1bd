"""The packages that run a script of each kind. They are installed beside what the script itself needs."""

from app.inputs.script_kinds import pytest_needs
from bisect_core.model.request import Request, ScriptKind


def requirements(request: Request) -> list[str]:
    workload = request.workload
    script = workload.script
    is_run_by_the_harness = workload.kernel is not None
    if script is None or is_run_by_the_harness:
        return []
    if script.kind is ScriptKind.TESTS:
        return pytest_needs.requirements(script, workload.folder)
    return []
