"""What is known of particular projects: one TOML file each, here or in the user's `projects` folder."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

import msgspec

from bisect_core.model.errors import Problem
from envs.system import files
from envs.system.home import data_folder

_USUAL_COMMIT = """
import importlib, os
module = importlib.import_module(os.environ["FIRSTBAD_MODULES"].split()[0])
for holder in (module, getattr(module, "version", None), getattr(module, "_version", None)):
    for name in ("__git_version__", "__commit__", "__commit_id__", "git_revision", "git_version"):
        print(str(getattr(holder, name, "")).lstrip("g"))
"""


@dataclass(frozen=True)
class Project:
    names: tuple[str, ...] = ()  # of its distributions, besides the file's own name
    repository: str | None = None
    tags: tuple[str, ...] = ()  # with {version}
    commit: str = _USUAL_COMMIT  # Python that prints the commit of a build
    collector: str | None = None  # Python that prints what its maintainers want to know
    nightly_index: str | None = None  # may hold {variant}
    variant_index: str | None = None  # with {variant}
    variants: tuple[str, ...] = ()
    companions: tuple[str, ...] = ()  # constraints, which may hold {version}
    suite: str | None = None

    def index_of(self, variant: str) -> str:
        """A URL or a path stands for itself."""
        if self.variant_index is None or "/" in variant or "\\" in variant:
            return variant
        return self.variant_index.replace("{variant}", variant)


def known(name: str) -> Project:
    for path in [
        *sorted(data_folder().glob("projects/*.toml")),
        *sorted(Path(__file__).parent.glob("*.toml")),
    ]:
        try:
            project = msgspec.convert(tomllib.loads(files.decode(files.read_bytes(path))), Project)
        except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
            raise Problem(f"{path} cannot be used: {error}") from None
        if name in (path.stem, *project.names):
            return project
    return Project()
