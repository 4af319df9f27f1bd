"""The commands and their options."""

import argparse
from pathlib import Path
from typing import NoReturn

from bisect_core.model.errors import Problem
from kernels_bench import CHART_KINDS, SAVED_AS

_EXAMPLES = """examples:
  firstbad                    open the window (also: firstbad SCRIPT)
  firstbad demo               watch a real hunt
  firstbad run repro.py --package torch --good 1.9.0 --bad 1.12.0
  firstbad run repro.py --good old-freeze.txt --bad new-freeze.txt
  firstbad bench --package numpy --versions 1.26.4 2.0.0 --chart numpy.png
  firstbad report last        print the issue

An ID may be a unique prefix, or `last`.
Exit status: 0 found; 1 any other finished hunt; 2 unusable input; 130 interrupted."""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Problem(f"{message} (see `{self.prog} --help`)")


def make_parser() -> tuple[Parser, list[str]]:
    """The parser, and the names of its commands."""
    parser = Parser(
        prog="firstbad",
        description="Find the first release of a package that breaks or slows down your script.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="print firstbad's version")
    commands = parser.add_subparsers(dest="action", metavar="COMMAND")

    def command(name: str, job: str, *positionals: str, json: bool = True) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=job, description=job, allow_abbrev=False)
        for positional in positionals:
            sub.add_argument(positional, metavar=positional.upper())
        if json:
            sub.add_argument("--json", action="store_true", help="print the result alone, as JSON")
        return sub

    _add_run_options(command("run", "find the first bad release"))
    _add_bench_options(command("bench", "compare kernels across versions"))
    demo = command("demo", "a real hunt in a small public package, with a bundled script")
    _add_index_options(demo)
    demo.add_argument(
        "--fetch-python", action="store_true", help="allow a missing interpreter to be downloaded"
    )

    resume = command("resume", "go on with a hunt", "id")
    resume.add_argument("--max-runs", type=int, metavar="N", help="a new limit on runs")
    resume.add_argument("--confidence", type=float, metavar="P", help="a new confidence")
    resume.add_argument("--symptom", metavar="KEY", help="search for another of the differences")
    resume.add_argument(
        "--thorough", action="store_true", default=None, help="run the follow-ups, with no limit on downloads"
    )
    resume.add_argument("--quick", action="store_true", default=None, help="settle for the first answer")
    _add_commit_options(resume)
    _add_machine_options(resume)
    _add_credential_options(resume)
    grid = command("grid", "rerun both sides under other conditions", "id")
    grid.add_argument(
        "--vary", action="append", required=True, metavar="NAME=A,B", help="python, gpu, index or env:VAR"
    )
    _add_credential_options(grid)
    shrink = command("shrink", "cut the script down to what shows the bug", "id")
    shrink.add_argument("--out", type=Path, metavar="FILE", help="where to save it (default: print it)")
    _add_credential_options(shrink)
    pin = command(
        "pin", "print the diff that keeps a requirements file off the bad releases", "id", json=False
    )
    pin.add_argument("file", type=Path, metavar="FILE", help="requirements*.txt or pyproject.toml")
    pin.add_argument("--write", action="store_true", help="apply it")

    command("list", "list the saved hunts")
    show = command("show", "show a hunt's result, or one candidate's logs and packages", "id")
    show.add_argument("candidate", nargs="?", metavar="CANDIDATE")
    show.add_argument("--diff", action="store_true", help="print the diff of the commit that was found")
    _add_chart_options(show)
    report = command("report", "print the issue, as Markdown", "id", json=False)
    report.add_argument("--out", type=Path, metavar="DIR", help="also write the bundle")
    report.add_argument(
        "--template", type=Path, metavar="FILE", help="an issue form or template (default: the project's)"
    )
    report.add_argument("--plain", action="store_true", help="use no template, and ask GitHub for none")
    report.add_argument("--original", action="store_true", help="show the whole script, not the shrunk one")
    report.add_argument(
        "--links", action="store_true", help="also print the links that file it and search for duplicates"
    )
    mark = command("mark", "overrule a verdict, or undo that", "id", "candidate")
    mark.add_argument("verdict", choices=("good", "bad", "skip", "undo"))
    _add_credential_options(command("rerun", "run one candidate once more", "id", "candidate"))
    _add_credential_options(
        command("shell", "open a shell in a candidate's environment", "id", "candidate", json=False)
    )

    cache = command("cache", "show the cache's use of the disk, or prune it")
    cache.add_argument(
        "--limit", metavar="SIZE", help="keep the cache under this size from now on, such as 30GB"
    )
    cache.add_argument("--prune", action="store_true", help="evict down to the limit now")
    cache.add_argument("--clear", action="store_true", help="remove all that is not in use")
    doctor = command("doctor", "check the interpreters, the GPUs, the indexes, the disk and the display")
    _add_index_options(doctor)
    _add_machine_options(doctor)
    return parser, list(commands.choices)


def _add_run_options(run: argparse.ArgumentParser) -> None:
    run.add_argument(
        "script",
        nargs="?",
        type=Path,
        metavar="SCRIPT",
        help="a .py file or a notebook; its arguments follow --",
    )
    run.add_argument("--command", metavar="CMD", help="a shell command to run in place of a script")

    add = run.add_argument_group("what to search").add_argument
    add(
        "--package",
        metavar="P",
        help="the package, extras allowed (default: the one that the script imports)",
    )
    add(
        "--good",
        metavar="X",
        help="a version, revision, date, freeze file or environment that worked (default: look backwards)",
    )
    add("--bad", metavar="X", help="one that is broken (default: the newest)")
    add("--pre", action="store_true", help="include pre-releases")

    add = run.add_argument_group("what bad means (default: whatever differs between the ends)").add_argument
    add("--bad-if", metavar="REGEX", help="a run whose output matches is bad")
    add("--good-if", metavar="REGEX", help="a run whose output matches is good")
    add(
        "--metric", metavar="NAME", help="time, memory, gpu-memory, size, or a number printed as `NAME: 1.23`"
    )
    add(
        "--kernel",
        metavar="NAME",
        help="of a file of bench_* functions, the one to measure (default: their sum)",
    )
    add(
        "--symptom",
        metavar="KEY",
        help="one of several differences: crash, stdout, gpu, stderr, or a line (stdout:2)",
    )
    add("--by-hand", action="store_true", help="you judge each release")

    _add_environment_options(run)
    _add_commit_options(run)
    add = _add_limits(run).add_argument
    add(
        "--quick",
        action="store_true",
        help="stop at the first answer: is it fixed, and whose fault, stay open",
    )
    add("--thorough", action="store_true", help="lift the follow-ups' limit of 5 GB of downloads")


def _add_bench_options(bench: argparse.ArgumentParser) -> None:
    add = bench.add_argument
    add("script", nargs="?", type=Path, metavar="FILE", help="a file of bench_* functions")
    add(
        "--suite",
        metavar="NAME",
        help="a ready one: jax, numpy, onnxruntime or torch (default: the package's)",
    )
    add("--package", metavar="P", help="the package, extras allowed (default: the one that the file imports)")
    add(
        "--versions",
        nargs="+",
        required=True,
        metavar="V",
        help="releases, variants, wheel files or revisions; the first is the baseline",
    )
    add("--kernel", metavar="NAME", help="this one alone")
    add("--repo", metavar="PATH_OR_URL", help="the repository of the revisions")
    add("--build", metavar="CMD", help="how to build and install a commit")
    _add_chart_options(bench)
    _add_environment_options(bench)
    _add_limits(bench)


def _add_chart_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--chart",
        action="append",
        default=[],
        type=_export_path,
        metavar="FILE",
        help="save as .png, .svg, .csv or .json",
    )
    add("--chart-kind", choices=CHART_KINDS, help="default: the ratios above the times by version")


def _export_path(text: str) -> Path:
    if Path(text).suffix.lower() not in SAVED_AS:
        raise argparse.ArgumentTypeError(f"{text} must end in one of {' '.join(SAVED_AS)}")
    return Path(text)


def _add_commit_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("nightlies and commits").add_argument
    add("--repo", metavar="PATH_OR_URL", help="search its commits; with a package, after the releases")
    add(
        "--build",
        metavar="CMD",
        help="how to build and install a commit, where `pip install .` is not enough",
    )
    add("--path", dest="paths", action="append", metavar="PATH", help="try the commits that touch it first")
    add(
        "--good-commit",
        metavar="REV",
        help="the commit of the last good release, where its tag is wrong or missing",
    )
    add("--bad-commit", metavar="REV", help="the same for the first bad release")
    add("--nightly-index", metavar="URL", help="an index or a folder of nightlies (default: the project's)")
    add("--wheel-url", metavar="PATTERN", help="where a commit's wheel is, with {commit} or {short} in it")
    add("--no-build", action="store_true", default=None, help="stop at the range of commits")


def _add_machine_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("other machines").add_argument
    add("--ssh", action="append", metavar="HOST", help="run the probes there; repeat it for more")
    add("--cluster", metavar="ADDRESS", help="run them on the workers of this Dask scheduler")
    add(
        "--send",
        action="append",
        metavar="PATH",
        help="a file or folder that the script needs, and does not name",
    )


def _add_environment_options(run: argparse.ArgumentParser) -> None:
    add = run.add_argument_group("the environments").add_argument
    add(
        "--with",
        dest="requirements",
        action="append",
        default=[],
        metavar="REQ",
        help="another package to install",
    )
    add(
        "-r",
        "--requirement",
        dest="files",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="a requirements file",
    )
    add(
        "--deps",
        choices=("dated", "latest"),
        default="dated",
        help="as of 7 days after each release, or of today",
    )
    add("--python", metavar="X", help="a version or a path (default: one of each release's own time)")
    add("--fetch-python", action="store_true", help="allow a missing interpreter to be downloaded")
    add("--env", action="append", default=[], metavar="K=V", help="an environment variable for the script")
    add(
        "--gpu",
        dest="gpus",
        action="append",
        metavar="INDEX_OR_UUID",
        help="pin runs to a card (0,1 for two); repeat it to run side by side",
    )
    add("--variant", metavar="NAME", help="a build of the package, such as cu124, rocm6.2 or cpu")
    _add_index_options(run)
    _add_machine_options(run)


def _add_limits(run: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    limits = run.add_argument_group("limits")
    add = limits.add_argument
    add(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help="a longer run is a hang (default: from the good end's time)",
    )
    add("--confidence", type=float, metavar="P", help="how sure to be (default: 0.99)")
    add("--max-runs", type=int, metavar="N", help="give up after this many runs (default: 1000)")
    return limits


def _add_index_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("indexes, as in pip, whose configuration is the default").add_argument
    add("-i", "--index-url", metavar="URL")
    add("--extra-index-url", action="append", default=[], metavar="URL")
    add("-f", "--find-links", action="append", default=[], metavar="PATH_OR_URL")
    add("--no-index", action="store_true")


def _add_credential_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "credentials are never saved; give any that the hunt needs again"
    ).add_argument
    options = ("--index-url", "--extra-index-url", "--find-links", "--with", "--command")
    add(*options, dest="texts", action="append", default=[], metavar="AS_BEFORE")
    add("--env", action="append", default=[], metavar="K=V")
