"""What is known of particular projects: one TOML file each, here or in the user's `projects` folder."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

import msgspec

from bisect_core.telling.problems import system_problems
from bisect_core.telling.why import why_problems
from envs.system import files
from envs.system.home import data_folder

# This prints every attribute in which packages commonly record the commit that they were built from.
_USUAL_COMMIT_SCRIPT = """
import importlib, os
module = importlib.import_module(os.environ["FIRSTBAD_MODULES"].split()[0])
for holder in (module, getattr(module, "version", None), getattr(module, "_version", None)):
    for name in ("__git_version__", "__commit__", "__commit_id__", "git_revision", "git_version"):
        print(str(getattr(holder, name, "")).lstrip("g"))
"""


@dataclass(frozen=True)
class Project:
    """The content of one project's file."""

    names: tuple[str, ...] = ()  # of its distributions, besides the file's own name
    repository: str | None = None
    tags: tuple[str, ...] = ()  # with {version}
    commit: str = _USUAL_COMMIT_SCRIPT  # Python that prints the commit of a build
    collector: str | None = None  # Python that prints what its maintainers want to know
    nightly_index: str | None = None  # may hold {variant}
    variant_index: str | None = None  # with {variant}
    variants: tuple[str, ...] = ()  # those worth asking for; there may be others, or fewer
    companions: tuple[str, ...] = ()  # constraints, which may hold {version}
    suite: str | None = None
    switches: tuple[str, ...] = ()  # each a NAME=VALUE, or a line of Python

    def __post_init__(self) -> None:
        for switch in self.switches:
            if fault := why_problems.fault_of(switch):
                raise ValueError(fault)

    def index_of(self, variant: str) -> str:
        """Return the index of a variant such as cu124. A URL or a path stands for itself."""
        is_location = "/" in variant or "\\" in variant
        if is_location or self.variant_index is None:
            return variant
        return self.variant_index.replace("{variant}", variant)


def known(name: str) -> Project:
    """Return what is known of a package, which is only the defaults if no file names it."""
    users_files = sorted(data_folder().glob("projects/*.toml"))
    our_files = sorted(Path(__file__).parent.glob("*.toml"))
    for path in users_files + our_files:
        project = _read(path)
        if name == path.stem or name in project.names:
            return project
    return Project()


def _read(path: Path) -> Project:
    text = files.decode(files.read_bytes(path))
    try:
        return msgspec.convert(tomllib.loads(text), Project)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise system_problems.unusable_project_file(str(path), str(error)) from None
