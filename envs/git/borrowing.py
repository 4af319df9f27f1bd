"""Makes a commit's environment with no build, by laying its files over those of a release."""

import hashlib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile

from bisect_core.model.environments import Loan
from bisect_core.telling.notes import install_notes
from envs.git import source_files
from envs.git.git_command import git_bytes
from envs.git.repository import Repository
from envs.install.environment import Environment
from envs.install.installer import Refused
from envs.install.site_packages import installed_in
from envs.system.inside.janitor import remove_folder

_STAMPED_BY_A_BUILD = "_version.py"  # versioneer's is in the repository too, where it would ask git
_BINARIES = (".so", ".pyd")
_EXTENSION_SOURCES = (".pyx", ".c", ".cc", ".cpp")
_FIRST_TIME = 1_400_000_000


class Unborrowable(Refused):
    """A commit's files cannot be laid over the package."""

    @property
    def reason(self) -> str:
        return self.log

    @property
    def build_error(self) -> str:
        return self.log


@dataclass(frozen=True)
class _Lent:
    """The files of the lender's package, by their paths in site-packages."""

    installed: set[str]
    blobs: dict[str, str]  # the hashes of those that come from the repository, as the wheel has them
    stamped: set[str]  # in the repository, but written anew by the build
    left_out: set[str]  # in the repository, and not in the wheel


class Borrower:
    """Lays the commits of one repository over environments. Safe to use from several threads."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._lent: dict[Loan, _Lent] = {}
        self._laid: dict[tuple[str, str], list[Path]] = {}  # earlier copies, by path and hash

    def lay_over(self, environment: Environment, commit: str, loan: Loan) -> None:
        """Change a copy of the lender's environment. Its files may be links, so none is written to."""
        site = environment.site
        if loan not in self._lent:
            self._lent[loan] = self._survey(site, loan)
        lent = self._lent[loan]
        own = self._files_of(commit, lent.installed)
        if not own:
            raise Unborrowable(install_notes.commit_lacks_the_package(loan.package))

        wanted = {
            path: blob
            for path, blob in own.items()
            if path in lent.installed or not (path in lent.left_out or source_files.is_compiled_source(path))
        }
        for path in lent.blobs.keys() - lent.stamped:
            if wanted.get(path) != lent.blobs[path]:
                _remove(site / path, site)
        differing = {
            path: blob
            for path, blob in wanted.items()
            if lent.blobs.get(path) != blob and path not in lent.stamped
        }
        self._write(site, differing)
        _ask_for_placeholders(site, lent, own)

    def _survey(self, site: Path, loan: Loan) -> _Lent:
        packages = [one for one in installed_in(site) if one.name == loan.package]
        recorded = [file.path for one in packages for file in one.files if file.is_in_site]
        installed = {path for path in recorded if (site / path).is_file()}
        tracked = self._files_of(loan.commit, installed)
        blobs = {path: _blob_of(site / path, like=tracked[path]) for path in installed & tracked.keys()}
        stamped = {
            path
            for path in blobs
            if PurePosixPath(path).name == _STAMPED_BY_A_BUILD and blobs[path] != tracked[path]
        }
        return _Lent(installed, blobs, stamped, tracked.keys() - installed)

    def _files_of(self, commit: str, installed: set[str]) -> dict[str, str]:
        blobs = source_files.blobs_of(self._repository, commit)
        return source_files.as_installed(blobs, installed, self._repository.subfolder)

    def _write(self, site: Path, blobs: dict[str, str]) -> None:
        unseen = {}
        for path, blob in blobs.items():
            target = site / path
            _remove(target, site)
            target.parent.mkdir(parents=True, exist_ok=True)
            copies = self._laid.setdefault((path, blob), [])
            if not _link_earlier_copy(copies, target, blob):
                unseen[target] = blob
            copies.append(target)
        for (target, blob), content in zip(unseen.items(), self._read(list(unseen.values())), strict=True):
            target.write_bytes(content)
            os.utime(target, (_time_of(blob), _time_of(blob)))

    def _read(self, blobs: list[str]) -> list[bytes]:
        with TemporaryFile() as names:
            names.write("".join(f"{blob}\n" for blob in blobs).encode())
            names.seek(0)
            output = git_bytes(self._repository.clone, "cat-file", "--batch=%(objectsize)", source=names)
        contents = []
        end = -1
        for _ in blobs:
            start = output.index(b"\n", end + 1) + 1
            size = output[end + 1 : start].decode().strip()
            if not size.isdigit():  # a partial clone lacks the file
                raise Unborrowable(install_notes.commit_is_incomplete())
            end = start + int(size)
            contents.append(output[start:end])
        return contents


def link_copy(lender: Environment, environment: Environment) -> None:
    """Make an environment out of links to the files of another, bytecode included."""
    remove_folder(str(environment.folder))
    shutil.copytree(lender.prefix, environment.prefix, symlinks=True, copy_function=_link)
    # A command such as pytest names its interpreter, and would test the lender.
    theirs = os.fsencode(lender.programs / "python")
    ours = os.fsencode(environment.programs / "python")
    for program in environment.programs.iterdir():
        if program.is_file() and not program.is_symlink() and theirs in (content := program.read_bytes()):
            program.unlink()
            program.write_bytes(content.replace(theirs, ours))
            shutil.copymode(lender.programs / program.name, program)


def _link(source: Path | str, target: Path | str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)  # the drive has no links


def _link_earlier_copy(copies: list[Path], target: Path, blob: str) -> bool:
    """Link a copy that no run has changed, with its bytecode if any has some. Return whether there is one."""
    intact = [copy for copy in copies if copy.exists() and copy.stat().st_mtime == _time_of(blob)]
    if not intact:
        return False
    _link(intact[0], target)
    for compiled in next(filter(None, map(_bytecode_of, intact)), []):
        (target.parent / "__pycache__").mkdir(exist_ok=True)
        _link(compiled, target.parent / "__pycache__" / compiled.name)
    return True


def _time_of(blob: str) -> int:
    """Bytecode is tied to its source's time and size, so each content gets a time of its own."""
    return _FIRST_TIME + int(blob[:7], 16)


def _bytecode_of(source: Path) -> list[Path]:
    folder = source.parent / "__pycache__"
    if source.suffix != ".py" or not folder.is_dir():
        return []
    names = os.listdir(folder)  # noqa: PTH208 - Path would take most of the time
    return [folder / name for name in names if name.startswith(source.stem + ".") and name.endswith(".pyc")]


def _remove(file: Path, site: Path) -> None:
    """Remove a file with its bytecode. An empty folder goes too, since it could still be imported."""
    if not file.is_file():
        return
    for path in (file, *_bytecode_of(file)):
        path.unlink()
    for folder in file.parents:
        if folder == site or any(path.name != "__pycache__" for path in folder.iterdir()):
            return
        shutil.rmtree(folder)


def _blob_of(file: Path, like: str) -> str:
    """Return a file's hash as git computes it, with the algorithm of another hash."""
    content = file.read_bytes()
    algorithm = "sha1" if len(like) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0" % len(content) + content).hexdigest()


def _ask_for_placeholders(site: Path, lent: _Lent, own: dict[str, str]) -> None:
    """Tell `_firstbad/placeholders.py` which modules are borrowed, and which the lender does not have."""
    packages = {path.partition("/")[0] for path in own}
    made = [
        path for path in lent.installed - lent.blobs.keys() - own.keys() if not path.endswith("__init__.py")
    ]
    borrowed = {
        _module_at(path)
        for path in made
        if path.endswith(_BINARIES) or (path.endswith(".py") and path.partition("/")[0] in packages)
    }
    absent = {_module_at(path) for path in own if path.endswith(_EXTENSION_SOURCES)} - borrowed
    if borrowed or absent:
        call = f"_firstbad.placeholders.start({sorted(borrowed)!a}, {sorted(absent)!a})"
        (site / "_firstbad_borrowed.pth").write_text(f"import _firstbad.placeholders; {call}\n")


def _module_at(path: str) -> str:
    return path.partition(".")[0].replace("/", ".")
