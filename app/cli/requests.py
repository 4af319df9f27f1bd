"""From the options of `run` and `bench` to a request."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from app.inputs import scripts
from app.inputs.ranges import environment_pair
from bisect_core.model.errors import Problem
from bisect_core.model.options import declared, with_values
from bisect_core.model.request import Indexes, Request, Script, name_without_extras, parse_variables
from bisect_core.telling import wording

_FIELDS = declared(Request).keys() - {"script", "package"}


def for_run(options: Namespace) -> Request:
    if options.command is not None and options.args:
        raise Problem("with --command, the arguments go inside the command")
    script = scripts.load(options.script) if options.script else None
    if script is None and options.command is None:
        raise Problem("give a script or --command (see `firstbad run --help`)")
    has_needs = bool(options.files or options.requirements)
    needs_none = options.repo or environment_pair.are_ends(options.good, options.bad, ".", has_needs)
    return _request(options, script, options.package or ("" if needs_none else _imported(script)))


def for_bench(options: Namespace) -> Request:
    if options.script and options.suite:
        raise Problem("give a file or --suite, but not both")
    if options.script:
        script = scripts.load(options.script)
        return _request(options, script, options.package or ("" if options.repo else _imported(script)))
    package = options.package or options.suite or ""
    return _request(options, scripts.suite(options.suite, name_without_extras(package)), package)


def given(options: Namespace) -> dict[str, Any]:
    """The options that are named as a part of the request is."""
    chosen = {name: value for name, value in vars(options).items() if name in _FIELDS and value is not None}
    return {name: tuple(value) if isinstance(value, list) else value for name, value in chosen.items()}


def indexes(options: Namespace) -> Indexes:
    return Indexes(
        options.index_url, tuple(options.extra_index_url), tuple(options.find_links), options.no_index
    )


def _request(options: Namespace, script: Script | None, package: str) -> Request:
    settings = {
        "dated": options.deps == "dated",
        "variables": parse_variables(options.env),
        **asdict(indexes(options)),
        "package": package,
        "folder": str(Path.cwd()),
        "script": script,
    }
    return with_values(Request(), given(options) | settings)


def _imported(script: Script | None) -> str:
    imported = scripts.imported_packages(script) if script else []
    if len(imported) != 1:
        choice = f": the script imports {wording.join(imported)}" if imported else ""
        raise (script and scripts.syntax_error(script)) or Problem(f"name the package with --package{choice}")
    return imported[0]
