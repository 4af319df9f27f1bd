"""What can be asked of a hunt that has its answer. Each is a change to its request, and then it goes on."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from app.hunt.saved_hunts import Hunt
from app.inputs.interpreters import Say
from app.inputs.ranges import commit_range
from bisect_core.candidates import links
from bisect_core.model.errors import Problem
from bisect_core.model.options import with_values
from bisect_core.model.request import DEFAULT_MAX_RUNS, Request
from bisect_core.model.result import Status
from bisect_core.model.secrets import is_secret
from bisect_core.viewing.view import View
from envs import projects
from envs.gpus.selection import find_cards
from envs.indexes import pip_config
from envs.install import pythons
from envs.system.stopping import Stop


def amend(hunt: Hunt, changes: Mapping[str, Any], say: Say, stop: Stop) -> None:
    request = with_values(hunt.log.request, changes)
    if changes.keys() & {"grid", "shrink"}:
        _require_step(hunt, request)
    if changes.keys() & {"grid", "shrink", "repo", "thorough", "quick"}:
        request = replace(
            request,
            limits=replace(
                request.limits, max_runs=max(request.limits.max_runs, hunt.log.spent + DEFAULT_MAX_RUNS)
            ),
        )
    if "repo" in changes:
        if not request.target.package or request.target.versions:
            raise Problem("only a hunt for a release can go on to the commits", "repo")
        request = commit_range.with_clone(request, say, stop)
    if "nightly_index" in changes and request.commits.nightly_index:
        request = replace(
            request,
            commits=replace(request.commits, nightly_index=pip_config.as_url(request.commits.nightly_index)),
        )
    if "grid" in changes:
        request = replace(
            request,
            followups=replace(
                request.followups,
                grid={
                    name: _values(request, name, values) for name, values in request.followups.grid.items()
                },
            ),
        )
    hunt.amend(request)


def parse_grid(settings: Iterable[str]) -> dict[str, tuple[str, ...]]:
    grid: dict[str, tuple[str, ...]] = {}
    for setting in settings:
        name, equals, values = setting.partition("=")
        if not equals or not (
            name in ("python", "gpu", "index") or name.removeprefix("env:") not in ("", name)
        ):
            raise Problem(
                "--vary takes python=…, gpu=…, index=… or env:NAME=…, with commas between the values", "grid"
            )
        given = (value.strip() for value in values.split(",") if value.strip() or name.startswith("env:"))
        grid[name] = tuple(dict.fromkeys([*grid.get(name, ()), *given]))
        if not grid[name]:
            raise Problem(f"{name} needs at least one value", "grid")
    return grid


def check_shrunk_path(request: Request, path: Path) -> None:
    if (
        request.workload.script
        and request.workload.script.path
        and path.resolve() == Path(request.workload.script.path)
    ):
        raise Problem(f"{path} is the original, which is never changed; choose another file")


def save_shrunk(request: Request, shrunk: str, path: Path) -> None:
    check_shrunk_path(request, path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(shrunk, encoding="utf-8")


def suggested_repository(view: View) -> str | None:
    name = view.request.name
    return (view.sides and links.repository(view.sides[1].build, name)) or projects.known(name).repository


def _require_step(hunt: Hunt, request: Request) -> None:
    result = hunt.view().result
    if result is None or result.status not in (Status.FOUND, Status.RANGE):
        raise Problem(f"hunt {hunt.id} has found no step, so there are no two sides to run")
    if request.criteria.by_hand:
        raise Problem(f"hunt {hunt.id} was judged by hand, so its runs cannot be judged without you")
    if request.followups.shrink and request.workload.script is None:
        raise Problem(f"hunt {hunt.id} ran a command, so there is no script to shrink")


def _values(request: Request, name: str, values: tuple[str, ...]) -> tuple[str, ...]:
    is_local = not (request.machines.ssh or request.machines.cluster)
    if name == "python" and is_local:
        return tuple(series for value in values for series in pythons.available(value))
    if name == "gpu" and is_local:
        from envs import gpus

        return tuple(str(find_cards(gpus.survey(), value)[0].index) for value in values)
    if name == "index":
        variants = projects.known(request.name).variants
        return tuple(value if value in variants else pip_config.as_url(value) for value in values)
    if name.startswith("env:") and any(is_secret(name[4:], value) for value in values):
        raise Problem(f"{name[4:]} looks like a credential, and the values of a grid are saved", "grid")
    return values
