"""The commands and their options."""

import argparse
from pathlib import Path
from typing import NoReturn

from bisect_core.errors import Problem

_EXAMPLES = """examples:
  firstbad                    open the window (also: firstbad SCRIPT)
  firstbad demo               watch a real hunt
  firstbad run repro.py --package torch --good 1.9.0 --bad 1.12.0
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
    demo = command("demo", "a real hunt in a small public package, with a bundled script")
    _add_index_options(demo)
    demo.add_argument(
        "--fetch-python", action="store_true", help="allow a missing interpreter to be downloaded"
    )

    resume = command("resume", "go on with a hunt", "id")
    resume.add_argument("--max-runs", type=int, metavar="N", help="a new limit on runs")
    resume.add_argument("--confidence", type=float, metavar="P", help="a new confidence")
    resume.add_argument("--symptom", metavar="KEY", help="search for another of the differences")
    _add_credential_options(resume)

    command("list", "list the saved hunts")
    show = command("show", "show a hunt's result, or one candidate's logs and packages", "id")
    show.add_argument("candidate", nargs="?", metavar="CANDIDATE")
    report = command("report", "print the issue, as Markdown", "id", json=False)
    report.add_argument("--out", type=Path, metavar="DIR", help="also save it as DIR/issue.md")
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
    _add_index_options(command("doctor", "check the interpreters, the indexes, the disk and the display"))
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
    add("--good", metavar="X", help="a version or date that worked (default: look backwards for one)")
    add("--bad", metavar="X", help="a version or date that is broken (default: the newest)")
    add("--pre", action="store_true", help="include pre-releases")

    add = run.add_argument_group("what bad means (default: whatever differs between the ends)").add_argument
    add("--bad-if", metavar="REGEX", help="a run whose output matches is bad")
    add("--good-if", metavar="REGEX", help="a run whose output matches is good")
    add("--metric", metavar="NAME", help="a number: time, memory, size, or one printed as `NAME: 1.23`")
    add(
        "--symptom",
        metavar="KEY",
        help="one of several differences: crash, stdout, stderr, or a line (stdout:2)",
    )
    add("--by-hand", action="store_true", help="you judge each release")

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
    _add_index_options(run)

    add = run.add_argument_group("limits").add_argument
    add(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help="a longer run is a hang (default: from the good end's time)",
    )
    add("--confidence", type=float, metavar="P", help="how sure to be (default: 0.99)")
    add("--max-runs", type=int, metavar="N", help="give up after this many runs (default: 1000)")
    add("--quick", action="store_true", help="stop at the first answer, as every hunt now does")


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
