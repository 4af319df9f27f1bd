"""The parts of an issue, by topic. The plain layout or a project's form puts them in order."""

import shlex
from dataclasses import dataclass
from statistics import median

from bisect_core.evidence.transcripts import transcript
from bisect_core.model.environments import Build
from bisect_core.model.result import ProbeSummary
from bisect_core.report import failed_install, issue_summary
from bisect_core.report.case import BUNDLED_HARNESS, Case
from bisect_core.report.forms import Topic
from bisect_core.report.markdown import cut, fenced, folded, inert, paragraphs, table
from bisect_core.report.published_script import BUNDLED_SCRIPT, BUNDLED_SETTINGS, PublishedScript
from bisect_core.telling import amounts, file_words, own_project_words, tables, wording
from bisect_core.viewing.view import Side

# With more packages than this, a command that names them all no longer fits a line.
_MOST_PINS = 20
_GRID_ROOM = 20_000
_UNFOLDED_SCRIPT_LINES = 80
_UNFOLDED_PROBES = 8
_QUOTED_MISMATCHES = 10


@dataclass(frozen=True)
class Part:
    heading: str
    markdown: str
    # The same without markup, for a field that its form shows as code.
    code: str = ""

    def with_heading(self, level: int) -> str:
        if not self.heading:
            return self.markdown
        return f"{'#' * level} {self.heading}\n\n{self.markdown}"


Parts = dict[Topic, Part]


def write(case: Case, room: int) -> Parts:
    """Return the parts that have something to say. No script, log or table exceeds `room` characters."""
    parts = {
        Topic.VERDICT: Part("", issue_summary.verdict(case)),
        Topic.SCRIPT: _script(case, room),
        Topic.NUMBERS: _numbers(case, room),
    }
    if builds := failed_install.builds_at_the_step(case):
        parts.update(_failed_install(case, *builds, room))
    if case.sides and not case.result.kernels:
        parts.update(_outputs(case, room))
    parts[Topic.FILE] = _written_file(case, room)
    parts[Topic.WHY] = _why(case, room)
    if case.sides:
        parts[Topic.COMMANDS] = _commands(case, room)
    parts[Topic.CONDITIONS] = _conditions(case)
    parts[Topic.EVIDENCE] = _evidence(case, room)
    if case.sides:
        parts[Topic.ENVIRONMENT] = _environment(case, room)
    return {topic: part for topic, part in parts.items() if part.markdown}


def _prose(case: Case, text: str) -> str:
    """Make text that may hold the user's own words fit to publish outside a code block."""
    return inert(case.scrub(text))


def _script(case: Case, room: int) -> Part:
    notes = []
    if case.needed_files:
        where = "too" if case.surroundings.folder else "beside it"
        notes.append(f"It needs {wording.join(case.needed_files)} {where}.")
    if projects := case.request.workload.projects:
        notes.append(own_project_words.needed_by_the_script(projects))
    published = case.published
    if published is None:
        code = case.scrub(case.command)
        blocks = [fenced(code, "sh")]
    else:
        # The script matters more than any log, so it gets twice the room.
        code = cut(case.scrub(case.script or ""), 2 * room)
        listing = folded(BUNDLED_SCRIPT, fenced(code, "python"), _UNFOLDED_SCRIPT_LINES)
        blocks = [_how_to_save(case, published), listing]
        if settings := cut(case.scrub(published.settings), room):
            blocks += [
                f"And this as `{BUNDLED_SETTINGS}`:",
                folded(BUNDLED_SETTINGS, fenced(settings, "ini")),
            ]
        if case.uses_harness:
            work = "runs its benchmarks as asv does" if case.is_asv_file else "times its bench_* functions"
            notes.append(f"{BUNDLED_HARNESS}, which {work}, is in the bundle.")
    blocks += [_prose(case, note) for note in notes]
    return Part("To reproduce", paragraphs(*blocks), code)


def _how_to_save(case: Case, published: PublishedScript) -> str:
    file = case.scrub(published.file)
    name = _prose(case, file) if "`" in file else f"`{file}`"
    if case.is_shrunk:
        return f"Save this as {name} (it was shrunk from a longer script):"
    return f"Save this as {name}:"


def _commands(case: Case, room: int) -> Part:
    workload = case.request.workload
    program = case.command
    needs_shell = workload.command or workload.variables
    if needs_shell:
        program = f"sh -c {shlex.quote(program)}"
    lines = []
    for side in case.named_sides.values():
        lines.append(f"# {case.title_of(side)}")
        lines.append(f"uv run {shlex.join(_uv_options(case, side))} {program}")
    text = case.scrub(cut("\n".join(lines), room))
    return Part("Both sides, in one line each", fenced(text, "sh"))


def _uv_options(case: Case, side: Side) -> list[str]:
    """Return the options with which `uv run` makes this side's environment."""
    build = side.build
    options = ["--no-project", "--python", build.python_series, *case.index_options]
    pins = case.requirements(build)
    cutoff = build.recipe.cutoff
    imported = [one.name for one in build.others if one.name in case.request.setup.imported]
    may_have_later_imports = bool(imported and build.notes)
    if len(pins) > _MOST_PINS and cutoff and build.subject and not may_have_later_imports:
        # The date brings the same dependencies, without naming each.
        options += ["--exclude-newer", f"{cutoff:%Y-%m-%d}"]
        searched = [package for package in build.packages if package.name == build.subject]
        pins = [case.requirement(build, package) for package in searched]
        pins += case.request.setup.requirements
        pins += [name for name in imported if name not in pins]
    for pin in pins:
        options += ["--with", pin]
    return options


def _failed_install(case: Case, good: Build, bad: Build, room: int) -> Parts:
    commands = case.scrub(failed_install.commands(case, good, bad))
    log = cut(case.scrub(bad.log or bad.error or ""), room)
    machine = f"Python {good.python} on {good.platform}"
    return {
        Topic.SCRIPT: Part("To reproduce", fenced(commands, "sh"), commands),
        Topic.ACTUAL: Part("What the installer says", fenced(log), log),
        Topic.ENVIRONMENT: Part("Environment", _prose(case, machine), machine),
    }


def _outputs(case: Case, room: int) -> Parts:
    good, bad = case.sides
    good_role, bad_role = ("Expected", "Actual") if case.has_step else ("Output", "Output")
    if case.step and case.step.fails_since:
        good_role = "Before"
    actual = _output(case, bad, bad_role, room)
    if case.view.first_failure:
        first = _output(case, case.view.first_failure, bad_role, room // 2)
        then = _output(case, bad, "Then", room // 2)
        markdown = paragraphs(first.markdown, f"**{then.heading}**", then.markdown)
        code = paragraphs(first.code, case.scrub(f"Then, with {case.title_of(bad)}:"), then.code)
        actual = Part(first.heading, markdown, code)
    return {Topic.EXPECTED: _output(case, good, good_role, room), Topic.ACTUAL: actual}


def _output(case: Case, side: Side, role: str, room: int) -> Part:
    text = cut(case.scrub(transcript(side.seen)) or "(no output)", room)
    caption = f"{side.outcome}, in {side.alike} of {wording.count(side.runs, 'run')}"
    if side.seen.slot:
        caption += f", on {side.seen.slot}"
    body = paragraphs(_prose(case, caption), folded("Output", fenced(text)))
    return Part(f"{role}: {_prose(case, case.title_of(side))}", body, text)


def _written_file(case: Case, room: int) -> Part:
    if case.file_difference is None:
        return Part("", "")
    good, bad = case.sides
    text = file_words.difference_text(
        case.file_difference, (good.label, bad.label), _QUOTED_MISMATCHES, case.scrub
    )
    text = cut(case.scrub(text), room)
    return Part("The file that differs", fenced(text), text)


def _why(case: Case, room: int) -> Part:
    blocks = []
    for section in case.view.why_sections:
        if not section.is_finding:
            continue
        blocks.append(f"**{section.title}.** {_prose(case, section.text)}")
        if section.code:
            blocks.append(fenced(cut(case.scrub(section.code), room)))
        if section.rows:
            blocks.append(_table(case, list(map(list, section.rows)), room))
    return Part("Why", paragraphs(*blocks))


def _numbers(case: Case, room: int) -> Part:
    if case.result.kernels:
        return Part("Measurements", _table(case, tables.kernels(case.result.kernels), room))
    measured = [cell for cell in case.view.cells if cell.values]
    if not measured:
        return Part("Measurements", "")
    metric = case.view.metric or ""
    rows = [["", f"median {amounts.name(metric)}", "runs"]]
    for cell in measured:
        rows.append([cell.label, amounts.show(metric, median(cell.values)), str(len(cell.values))])
    return Part("Measurements", _table(case, rows, room))


def _conditions(case: Case) -> Part:
    settings = [f"{name}={value}" for name, value in case.request.workload.variables.items()]
    items = [f"- {_prose(case, condition)}" for condition in [*settings, *case.gpus]]
    blocks = ["\n".join(items)]
    if case.result.grid:
        blocks.append(_table(case, tables.grid(case.result.grid), _GRID_ROOM))
    return Part("Conditions", paragraphs(*blocks))


def _evidence(case: Case, room: int) -> Part:
    result = case.result
    if result.kernels:
        method = "Versions ran in turns, each time in a fresh process. Intervals hold 99% or more."
        return Part("Evidence", method)
    runs = wording.count(sum(probe.runs for probe in result.probes), "run")
    environments = wording.count(len(result.probes), "isolated environment")
    method = f"Tested with firstbad, by {runs} in {environments}."
    if result.confidence:
        method += f" Confidence: {wording.percent(result.confidence)}."
    rows = [["Tested", "Verdict", "Bad runs", "Python", ""]]
    rows += [_probe_row(probe) for probe in result.probes]
    tested = folded("What was tested", _table(case, rows, room), _UNFOLDED_PROBES)
    return Part("Evidence", paragraphs(method, tested))


def _probe_row(probe: ProbeSummary) -> list[str]:
    notes = []
    if probe.reason:
        notes.append(probe.reason)
    if probe.marked:
        notes.append("by hand")
    notes += filter(None, probe.machines)
    return [
        wording.short(probe.candidate),
        probe.verdict,
        f"{probe.failures} of {probe.runs}",
        probe.python or "",
        wording.shorten(", ".join(notes)),
    ]


def _environment(case: Case, room: int) -> Part:
    good, bad = case.sides
    good_facts = _environment_facts(good)
    bad_facts = _environment_facts(bad)
    rows = [["", good.label, bad.label]]
    for name in good_facts | bad_facts:
        rows.append([name, good_facts.get(name, "–"), bad_facts.get(name, "–")])
    collected = cut(case.scrub(case.collected), room)
    listed = case.scrub("\n".join(f"{name}: {value}" for name, value in bad_facts.items()))
    blocks = [folded("Both environments", _table(case, rows, room))]
    if collected:
        blocks.append(folded("Collected on the bad side", fenced(collected)))
    code = cut(paragraphs(listed, collected).strip(), room)
    return Part("Environment", paragraphs(*blocks), code)


def _environment_facts(side: Side) -> dict[str, str]:
    build = side.build
    cutoff = build.recipe.cutoff
    facts = {
        "Platform": build.platform,
        "Python": build.python or "",
        "Dependencies as of": f"{cutoff:%Y-%m-%d}" if cutoff else "–",
    }
    return facts | {package.name: package.version for package in build.packages}


def _table(case: Case, rows: list[list[str]], room: int) -> str:
    """Return a scrubbed table, with as many whole rows as there is room for."""
    scrubbed = [list(map(case.scrub, row)) for row in rows]
    text = table(scrubbed)
    if len(text) <= room:
        return text
    whole_rows = text[:room].rpartition("\n")[0]
    return f"{whole_rows}\n\nThe other rows are cut."
