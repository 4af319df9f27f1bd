"""What a run sees of the user's files: the real ones, or a mirror that is put back after it."""

import json
import logging
import marshal
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from bisect_core.model.request import Workload
from bisect_core.model.secrets import redact
from bisect_core.model.written_files import Bulk, Footprint, WrittenFile
from envs.run.mirror import leavings
from envs.run.mirror.layout import Layout
from envs.run.mirror.outside_files import OutsideFiles, Trail
from envs.run.mirror.places import HOME_VARIABLES, Places, users_home
from envs.run.mirror.tree import Stray, Tree
from envs.system.inside.copy_on_write import is_within, make_link, place_in
from envs.system.inside.janitor import remove_entry
from envs.system.scratch import scratch_folder

logger = logging.getLogger(__name__)

_MARSHAL_VERSION = 2  # every tested interpreter reads it
_MOST_PATHS_TOLD = 5
# A path begins a word or follows an option. After a colon it may be on another machine.
_START_OF_A_PATH = r"""(?<![^\s'"=<>(,;])"""
_END_OF_A_NAME = r"""(?![^\s'"/\\;,):])"""


@dataclass
class Visit:
    """One run's use of a view. What it left is known once the visit is over."""

    files: tuple[WrittenFile, ...] = ()
    footprint: Footprint = field(default_factory=Footprint)


class InPlace:
    """The view of a run that is made in the user's real folder and home."""

    def inside(self, path: str) -> str:
        """Return the path by which a run reaches a real file or folder."""
        return path

    def with_paths_inside(self, text: str) -> str:
        """Return an argument or a command with its absolute paths to the user's files leading inside."""
        return text

    def with_real_paths(self, text: str) -> str:
        """Return what a run has printed or reported as it would read had it run in place."""
        return text

    def variables(self, usual: Mapping[str, str]) -> dict[str, str]:
        return dict(usual)

    @contextmanager
    def visit(self, own_folders: Sequence[Path], secrets: Sequence[str]) -> Iterator[Visit]:
        """Have the view ready for one run, which is free to write to `own_folders`."""
        yield Visit()


class Mirror(InPlace):
    """The private view of one slot. It is made in `scratch`, at its first visit."""

    def __init__(
        self, workload: Workload, scratch: Path, interpreters: Sequence[Path], outside: OutsideFiles
    ) -> None:
        self._workload = workload
        self._scratch = scratch.resolve()
        self._root = str(self._scratch / "mirror")
        self._drafts = self._scratch / "drafts"
        self._outside = outside
        self._places = Places.of(workload, [*interpreters, self._scratch])

    def inside(self, path: str) -> str:
        if not Path(path).is_absolute() or is_within(path, self._root):
            return path
        return place_in(self._root, path)

    def with_paths_inside(self, text: str) -> str:
        return self._users_folders.sub(lambda found: self.inside(found[0]), text)

    def with_real_paths(self, text: str) -> str:
        if self._scratch.name not in text:
            return text
        for spelling, real in self._spellings:
            text = text.replace(spelling, real)
        return text

    def variables(self, usual: Mapping[str, str]) -> dict[str, str]:
        variables = dict(usual)
        for name in self._workload.variables.keys() & variables.keys():
            variables[name] = self.with_paths_inside(variables[name])
        variables.setdefault("USERPROFILE" if sys.platform == "win32" else "HOME", users_home(usual))
        for name in variables.keys() & HOME_VARIABLES:
            variables[name] = self.inside(variables[name])
        if "HOMEPATH" in variables:
            home = self.inside(users_home(usual))
            variables["HOMEDRIVE"], variables["HOMEPATH"] = os.path.splitdrive(home)
        if "PYTHONPATH" in variables:
            entries = variables["PYTHONPATH"].split(os.pathsep)
            variables["PYTHONPATH"] = os.pathsep.join(map(self.inside, entries))

        variables["PWD"] = self.inside(self._workload.folder)
        # Git must not find a repository around the mirror, nor refresh the index of a linked one.
        variables.setdefault("GIT_CEILING_DIRECTORIES", str(self._scratch))
        variables.setdefault("GIT_OPTIONAL_LOCKS", "0")
        variables["FIRSTBAD_MIRROR"] = str(self._scratch / "settings")
        return variables

    @contextmanager
    def visit(self, own_folders: Sequence[Path], secrets: Sequence[str]) -> Iterator[Visit]:
        self._tree.refresh()
        trail = Trail(self._scratch / "trail", self._named_outside, self._outside)
        self._instruct_the_hook(own_folders)
        visit = Visit()
        strays = None
        try:
            yield visit
            strays = self._tree.strays()
            files, bulk = self._take_stock(strays)
            visit.files = self._describe(files, secrets)
            visit.footprint = Footprint(
                inherited=tuple(_told(path, secrets) for path in trail.finish()[:_MOST_PATHS_TOLD]),
                bulk=tuple(one for one in bulk if one.path == _told(one.path, secrets)),
                linked=tuple(_told(path, secrets) for path in self._only_linked),
            )
        finally:
            self._put_back(self._tree.strays() if strays is None else strays)

    def _instruct_the_hook(self, own_folders: Sequence[Path]) -> None:
        self._drafts.mkdir(exist_ok=True)
        own = [folder.resolve() for folder in own_folders]
        settings = {
            "root": self._root,
            "drafts": str(self._drafts),
            "trail": str(self._scratch / "trail"),
            "shared": [str(path) for path in (*self._places.kept, *self._places.foreign, *own)],
            "left_over": self._outside.left_over,
        }
        (self._scratch / "settings").write_bytes(marshal.dumps(settings, _MARSHAL_VERSION))

    def _take_stock(self, strays: list[Stray]) -> tuple[list[tuple[str, Path]], list[Bulk]]:
        """Return the name and the path of each written file, and what among them is large."""

        def name_of(stray: Stray) -> str:
            return self._places.name_of(Path(stray.real))

        written = []
        bulk = []
        for stray in sorted(leavings.sort_out(strays, self._places)):
            files = list(leavings.files_in(stray))
            written += [(name_of(file), Path(file.path)) for file in files]
            if large := leavings.bulk_of(name_of(stray), files):
                bulk.append(large)
        return written, bulk

    def _describe(self, files: list[tuple[str, Path]], secrets: Sequence[str]) -> tuple[WrittenFile, ...]:
        if not files:
            return ()
        from envs.run.written import describe  # its readers take a while to load

        described = describe(files, secrets)
        return tuple(replace(file, rendition=self.with_real_paths(file.rendition)) for file in described)

    def _put_back(self, strays: list[Stray]) -> None:
        for stray in strays:
            remove_entry(stray.path)
        remove_entry(str(self._drafts))

    @cached_property
    def _layout(self) -> Layout:
        return Layout(self._places, self._workload)

    @cached_property
    def _tree(self) -> Tree:
        logger.info("Making a mirror of %s and %s in %s", self._places.folder, self._places.home, self._root)
        return Tree(self._root, self._layout)

    @cached_property
    def _only_linked(self) -> tuple[str, ...]:
        return tuple(map(self._places.name_of, self._layout.only_linked[:_MOST_PATHS_TOLD]))

    @cached_property
    def _named_outside(self) -> list[str]:
        paths = [Path(os.path.realpath(path)) for path in self._layout.named_in_full]
        return [str(path) for path in paths if not self._places.is_shared(path)]

    @cached_property
    def _users_folders(self) -> re.Pattern[str]:
        home = users_home({**os.environ, **self._workload.variables})
        folders = {*self._places.code, self._places.home, Path(self._workload.folder), Path(home)}
        names = sorted(re.escape(str(folder)) for folder in folders if folder.name)
        if not names:
            return re.compile("(?!)")
        return re.compile(f"{_START_OF_A_PATH}(?:{'|'.join(names)}){_END_OF_A_NAME}")

    @cached_property
    def _spellings(self) -> list[tuple[str, str]]:
        """The start of a path of the mirror and of its real one: plain, in a repr, in JSON and in a URL."""
        ways: list[Callable[[str], str]] = [
            str,
            lambda path: repr(path)[1:-1],
            lambda path: repr(os.fsencode(path))[2:-1],
            lambda path: json.dumps(path)[1:-1],
            lambda path: quote(os.fsencode(path)),
        ]
        pairs = []
        for anchor in {path.anchor for path in (*self._places.code, self._places.home)}:
            top = place_in(self._root, anchor)
            pairs += [(spell(start), spell(anchor)) for spell in ways for start in (top + os.sep, top)]
        return list(dict.fromkeys(pairs))


def can_link_folders() -> bool:
    """Return whether a mirror can show the folders that it does not copy. On FAT and in Wine it cannot."""
    if sys.platform != "win32":
        return True
    with scratch_folder(in_cache=True) as scratch:
        (scratch / "folder").mkdir()
        with suppress(OSError):
            make_link(str(scratch / "folder"), str(scratch / "link"))
        return (scratch / "link").is_dir()


def _told(path: str, secrets: Sequence[str]) -> str:
    """A name on disk need not be valid Unicode, but one in the store must."""
    return redact(path.encode(errors="replace").decode(), secrets)
