"""Decides whether the harness runs a script, which of its kernels, and what is measured of them."""

from dataclasses import replace
from pathlib import Path

from app.inputs import scripts
from app.inputs.script_kinds import asv_outline
from bisect_core.model.request import KERNEL_METRICS, HuntKind, Request, Script
from bisect_core.telling.notes import input_notes
from bisect_core.telling.problems import input_problems
from kernels_bench.inside import asv_files


def with_kernel(request: Request) -> tuple[Request, list[str]]:
    """Mark a file of kernels as such. Also return a note on those that a hunt leaves out."""
    script = request.workload.script
    has_a_metric = request.criteria.metric in KERNEL_METRICS
    measures_kernels = has_a_metric and script is not None and scripts.is_of_kernels(script)
    if not (request.kind is HuntKind.BENCHMARK or request.workload.kernel or measures_kernels):
        return request, []

    if script and (kernels := scripts.kernels(script)):
        return _with_ours(request, kernels), []
    if script and (benchmarks := asv_outline.benchmarks(script)):
        return _with_asvs(request, script, benchmarks)
    if script and (error := scripts.syntax_error(script)):
        raise error
    raise input_problems.no_kernels(request.subject)


def _with_ours(request: Request, kernels: list[str]) -> Request:
    given = request.workload.kernel or ""
    kernel = given.removeprefix("bench_")
    # A size may follow the name, as in matmul[1024].
    if given and kernel.partition("[")[0] not in kernels:
        raise input_problems.no_such_kernel(given, kernels)
    return _measuring(request, kernel, request.criteria.metric or "time")


def _with_asvs(request: Request, script: Script, benchmarks: list[str]) -> tuple[Request, list[str]]:
    # asv's own names begin with the module's.
    kernel = (request.workload.kernel or "").rpartition(f"{Path(script.name).stem}.")[2]
    if _matching(request.workload.kernel or "", benchmarks):
        kernel = request.workload.kernel or ""
    chosen = _matching(kernel, benchmarks)
    if not chosen:
        # A star may be meant for parameters, which only a run can tell.
        if "*" in kernel or asv_outline.may_have_others(script):
            return _measuring(request, kernel, request.criteria.metric or _usual_metric([kernel])), []
        raise input_problems.no_such_kernel(kernel, benchmarks)

    metric = request.criteria.metric or _usual_metric(chosen)
    kinds = {name: asv_outline.kind(name) for name in chosen}
    if set(kinds.values()).issubset(asv_files.LEFT_OUT):
        raise input_problems.only_left_out(chosen)
    if request.kind is HuntKind.BENCHMARK:
        return _measuring(request, kernel, metric), []

    hunted = asv_files.hunted_kinds(set(kinds.values()), by_memory=metric == "memory")
    left_out = [name for name in chosen if kinds[name] not in hunted]
    if left_out == chosen:
        raise input_problems.unfit_for_metric(chosen, metric)
    notes = [input_notes.benchmarks_left_out(left_out, metric)] if left_out else []
    return _measuring(request, kernel, metric), notes


def _matching(kernel: str, benchmarks: list[str]) -> list[str]:
    pattern = kernel.partition("[")[0] or "*"
    return [name for name in benchmarks if asv_files.is_chosen(pattern, name, name)]


def _usual_metric(benchmarks: list[str]) -> str:
    kinds = {asv_outline.kind(name.partition("[")[0]) for name in benchmarks}
    return "memory" if kinds.difference(asv_files.LEFT_OUT) == {"peakmem"} else "time"


def _measuring(request: Request, kernel: str, metric: str) -> Request:
    return replace(
        request,
        workload=replace(request.workload, kernel=kernel),
        criteria=replace(request.criteria, metric=None if request.kind is HuntKind.BENCHMARK else metric),
    )
