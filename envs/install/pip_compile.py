"""Runs `uv pip compile`, once for each question that the resolver has."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from bisect_core.candidates.recipes import Python
from bisect_core.model.secrets import without_logins
from envs.install.installer import Installer, as_of
from envs.install.pylock import Lock
from envs.system.scratch import scratch_folder


@dataclass(frozen=True)
class Cutoff:
    """Hides the files that were uploaded after a moment, except for those of some packages."""

    moment: datetime
    exempt: Collection[str] = ()


@dataclass(frozen=True)
class Compiler:
    """Resolves requirements for one interpreter, with or without builds from source."""

    installer: Installer
    python: Python
    wheels_only: bool
    subject: str = ""  # the package under test, which no cut-off hides
    constraints: Sequence[str] = ()
    overrides: Sequence[str] = ()  # pins that win over what any package asks for

    def lock(self, requirements: Sequence[str], cutoff: Cutoff | None = None) -> Lock:
        """Lock the requirements and all that they need."""
        return self._lock(requirements, self._dating(cutoff))

    def lock_exactly(self, pins: Sequence[str]) -> Lock:
        """Lock these packages and no others, whether or not they fit together."""
        return self._lock(pins, ["--no-deps"])

    def names_without_subject(self, requirements: Sequence[str]) -> set[str]:
        """Return the packages that the requirements bring, less the subject and what only it needs."""
        if not requirements:
            return set()
        if not self.subject:
            return self.lock(requirements).names
        with scratch_folder() as folder:
            excludes = _write_lines(folder / "excludes.txt", [self.subject])
            return self._lock(requirements, ["--excludes", excludes]).names

    def pins(
        self, requirements: Sequence[str], preferred: Sequence[str], cutoff: Cutoff | None = None
    ) -> dict[str, str]:
        """Return a pin for each package that the requirements bring, keeping to `preferred` where it fits."""
        with scratch_folder() as folder, self._turn(requirements):
            # uv keeps to what its output file held before, where it can.
            output = _write_lines(folder / "output.txt", preferred)
            text = self._run(requirements, ["--output-file", output, "--no-annotate", *self._dating(cutoff)])
        return {name_in(line): line for line in text.splitlines() if name_in(line)}

    def _lock(self, requirements: Sequence[str], options: Sequence[str]) -> Lock:
        """uv downloads a file that has no hash for every lock, so its table is taken from an earlier one."""
        circumstances = repr(
            (self.python.path, self.wheels_only, self.installer.indexes, self.installer.first_index)
        )
        known = self.installer.locked_before.setdefault(circumstances, {})
        with self._turn(requirements):
            pins = self._run(requirements, [*options, "--no-annotate"]).splitlines() if known else []
            reused = [pin for pin in pins if pin in known]
            left_out = [f"--no-emit-package={name_in(pin)}" for pin in reused]
            text = self._run(requirements, [*options, *left_out, "--format", "pylock.toml"])
            lock = Lock(self.python.series, without_logins(text)).with_tables([known[pin] for pin in reused])
            known.update(lock.costly_tables())
        return lock

    def _turn(self, requirements: Sequence[str]) -> AbstractContextManager[None]:
        """Resolves side by side would all read the same metadata, which may take the whole wheel."""
        may_take_minutes = not self.wheels_only or any(map(_is_located, requirements))
        return nullcontext() if may_take_minutes else self.installer.taking_turns()

    def _dating(self, cutoff: Cutoff | None) -> list[str]:
        if cutoff is None:
            return []
        return as_of(cutoff.moment, {self.subject, *cutoff.exempt} - {""})

    def _run(self, requirements: Sequence[str], options: Sequence[str]) -> str:
        command = ["pip", "compile", "--no-header", "--python", self.python.path]
        command += [*options, *self.installer.index_options]
        # A folder or a repository of the user's has to be built, whatever the rule for releases.
        if self.wheels_only and not any(map(_needs_building, requirements)):
            command += ["--only-binary", ":all:"]
        with scratch_folder() as folder:
            command.append(_write_lines(folder / "requirements.txt", requirements))
            if self.constraints:
                command += ["--constraints", _write_lines(folder / "constraints.txt", self.constraints)]
            if self.overrides:
                command += ["--overrides", _write_lines(folder / "overrides.txt", self.overrides)]
            if own_projects := [name for name in self.installer.never_from_an_index if name != self.subject]:
                command += ["--excludes", _write_lines(folder / "own-projects.txt", own_projects)]
            return self.installer.run(*command)


def name_in(line: str) -> str:
    """Return the canonical name in a requirement, or an empty string for a bare path or URL."""
    requirement = _parse(line)
    if requirement is None:
        return ""
    return canonicalize_name(requirement.name)


def is_pin(line: str) -> bool:
    """Return whether a requirement asks for one version or one file."""
    requirement = _parse(line)
    if requirement is None or requirement.url:
        return True
    return any(specifier.operator in ("==", "===") for specifier in requirement.specifier)


def _is_located(line: str) -> bool:
    requirement = _parse(line)
    return requirement is None or bool(requirement.url)


def _needs_building(line: str) -> bool:
    requirement = _parse(line)
    location = requirement.url if requirement else line
    return location is not None and ".whl" not in location


def _parse(line: str) -> Requirement | None:
    try:
        return Requirement(line)
    except InvalidRequirement:
        return None  # a bare path or URL


def _write_lines(path: Path, lines: Sequence[str]) -> str:
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return str(path)
