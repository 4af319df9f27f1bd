"""The files of a mirror: made once, kept in step with the user's, and put back after each run.

The user's files are only ever read here. Every change is made in a folder that was just seen to be a real
folder of the mirror, from the root down, so that no removal and no write can follow a link.
"""

import logging
import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from envs.run.mirror.layout import Layout
from envs.system.inside.copy_on_write import (
    BYTECODE,
    LARGEST_PRIVATE_COPY,
    copy_file,
    link_target,
    make_link,
    place_in,
    take_on,
    target_for,
)
from envs.system.inside.janitor import is_real_folder, remove_entry

logger = logging.getLogger(__name__)

_MOST_LINKS_READ_AGAIN = 2000


class Stamp(NamedTuple):
    """What changes when a file does."""

    inode: int
    size: int
    modified: int
    mode: int
    touched: int


class Stray(NamedTuple):
    """A file, folder or link that a run has made or changed."""

    path: str  # in the mirror
    real: str


@dataclass
class _Folder:
    real: str
    path: str
    real_stamp: Stamp | None = None
    stamp: Stamp | None = None
    links: dict[str, str] = field(default_factory=dict)  # their targets, by name
    copies: dict[str, tuple[Stamp | None, Stamp | None]] = field(default_factory=dict)  # the real, the own
    folders: dict[str, "_Folder"] = field(default_factory=dict)
    missing: set[str] = field(default_factory=set)  # the names to add at the next refresh
    last_listed: list[str] = field(default_factory=list)  # its links, in the system's own order

    def entry(self, name: str) -> Stray:
        return Stray(self.path + os.sep + name, self.real.rstrip(os.sep) + os.sep + name)

    def forget(self, name: str) -> None:
        for held in (self.links, self.copies, self.folders):
            held.pop(name, None)
        self.missing.add(name)


class Tree:
    """Holds the real path /a/b at `root`/a/b."""

    def __init__(self, root: str, layout: Layout) -> None:
        self._root = root
        self._layout = layout
        anchors = [path for path in layout.folders if os.path.dirname(path) == path]
        self._tops = [_Folder(anchor, place_in(root, anchor)) for anchor in anchors]

    def refresh(self) -> None:
        """Make the mirror show the user's files as they are now."""
        for top in self._tops:
            if top.stamp is None:
                os.makedirs(top.path, exist_ok=True)
            self._refresh(top)

    def strays(self) -> list[Stray]:
        """Return what a run has made or changed, which the caller must remove before the next refresh."""
        found: list[Stray] = []
        for index, top in enumerate(self._tops):
            if is_real_folder(top.path):
                found += self._strays_in(top)
            else:
                remove_entry(top.path)
                self._tops[index] = _Folder(top.real, top.path)
        return found

    def _refresh(self, folder: _Folder) -> None:
        real_stamp = stamp_of(folder.real)
        if real_stamp != folder.real_stamp:
            _unseal(folder)
            if folder.real_stamp:
                self._layout.admit(folder.real)
            self._match_entries(folder)
            folder.real_stamp = real_stamp

        for name, (was, _) in list(folder.copies.items()):
            if stamp_of(folder.entry(name).real) != was:
                _unseal(folder)
                self._drop(folder, name)
        while folder.missing:
            self._add_if_there(folder, folder.missing.pop())
        if folder.stamp is None:
            _seal(folder)
        for subfolder in folder.folders.values():
            self._refresh(subfolder)

    def _match_entries(self, folder: _Folder) -> None:
        """Drop what the real folder no longer has in that form, and note what it has gained."""
        names, users_links = self._listing(folder.real)
        held = {*folder.links, *folder.copies, *folder.folders}
        outdated = held - names
        outdated.update(name for name, one in folder.folders.items() if not is_real_folder(one.real))
        for name, target in folder.links.items():
            was_the_users = not target.startswith(folder.real) or target.startswith(self._root)
            is_a_link_of_theirs = was_the_users or name in users_links
            if is_a_link_of_theirs and target != target_for(self._root, folder.entry(name).real):
                outdated.add(name)
        for name in outdated:
            self._drop(folder, name)
        folder.missing = (folder.missing | (names - held)) & names

    def _listing(self, real: str) -> tuple[set[str], set[str]]:
        """Return the names in a real folder, and those among them that are links."""
        try:
            with os.scandir(real) as listing:
                entries = {entry.name: entry.is_symlink() for entry in listing}
        except OSError as error:
            logger.debug("Cannot list %s: %s", real, error)
            known = self._layout.known_names[real]
            entries = {name: os.path.islink(os.path.join(real, name)) for name in known}
        # Each run compiles the user's modules for itself, so no bytecode is stale or names a real path.
        entries.pop(BYTECODE, None)
        return set(entries), {name for name, is_link in entries.items() if is_link}

    def _add_if_there(self, folder: _Folder, name: str) -> None:
        try:
            self._add(folder, name)
        except (FileNotFoundError, PermissionError) as error:
            logger.debug("Leaving %s out of the mirror: %s", name, error)

    def _add(self, folder: _Folder, name: str) -> None:
        path, real = folder.entry(name)
        if real in self._layout.folders and is_real_folder(real):
            os.mkdir(path)
            folder.folders[name] = _Folder(real, path)
            return

        real_stamp = stamp_of(real) if real in self._layout.copies else None
        if real_stamp and _try_copy(real, real_stamp, path):
            folder.copies[name] = (real_stamp, stamp_of(path))
            return

        target = target_for(self._root, real)
        make_link(target, path)
        is_stand_in = os.name == "nt" and link_target(path) is None
        if is_stand_in:
            folder.copies[name] = (stamp_of(real), stamp_of(path))
        else:
            folder.links[name] = target

    def _drop(self, folder: _Folder, name: str) -> None:
        remove_entry(folder.entry(name).path)
        folder.forget(name)

    def _strays_in(self, folder: _Folder) -> Iterator[Stray]:
        if stamp_of(folder.path) != folder.stamp:
            _unseal(folder)
            yield from self._new_entries(folder)

        for name, (_, was) in list(folder.copies.items()):
            entry = folder.entry(name)
            now = stamp_of(entry.path)
            if now != was:
                _unseal(folder)
                folder.forget(name)
                if now and was and (now.inode, now.size, now.modified) == (was.inode, was.size, was.modified):
                    remove_entry(entry.path)  # only its mode or its number of names has changed
                else:
                    yield entry
        for subfolder in folder.folders.values():
            yield from self._strays_in(subfolder)

    def _new_entries(self, folder: _Folder) -> Iterator[Stray]:
        """Yield what is not ours in a folder, and forget what is gone from it."""
        links, others = _links_and_others(folder.path)
        if _has_all_its_links(folder, links):
            suspects = others
            expected = [*folder.copies, *folder.folders]
        else:
            suspects = others + links
            expected = [*folder.copies, *folder.folders, *folder.links]
        for name in set(expected).difference(suspects):
            folder.forget(name)

        # Reading each link of a crowded folder again would take longer than many a run.
        if len(suspects) > _MOST_LINKS_READ_AGAIN:
            suspects = others + [name for name in links if name not in folder.links]
        for name in suspects:
            if not self._is_still_ours(folder, name):
                if name in folder.links or name in folder.folders:
                    folder.forget(name)
                yield folder.entry(name)

    def _is_still_ours(self, folder: _Folder, name: str) -> bool:
        path = folder.entry(name).path
        if name in folder.links:
            return link_target(path) == folder.links[name] or self._adopt(folder, name)
        if name in folder.folders:
            return is_real_folder(path)
        return name in folder.copies  # its stamp will tell

    def _adopt(self, parent: _Folder, name: str) -> bool:
        """Keep a folder of links that the hook has made for a linked one, so that it is made only once."""
        path, real = parent.entry(name)
        if not is_real_folder(path) or not is_real_folder(real) or self._layout.is_shared(real):
            return False
        folder = _Folder(real, path)
        names, users_links = self._listing(real)
        for one in names:
            entry = folder.entry(one)
            folder.links[one] = target_for(self._root, entry.real) if one in users_links else entry.real
        del parent.links[name]
        parent.folders[name] = folder
        return True


def stamp_of(path: str) -> Stamp | None:
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return None
    return Stamp(status.st_ino, status.st_size, status.st_mtime_ns, status.st_mode, status.st_ctime_ns)


def _links_and_others(folder: str) -> tuple[list[str], list[str]]:
    links = []
    others = []
    with os.scandir(folder) as listing:
        for entry in listing:
            if entry.is_symlink():
                links.append(entry.name)
            else:
                others.append(entry.name)
    return links, others


def _has_all_its_links(folder: _Folder, links: list[str]) -> bool:
    """Tell quickly that a crowded folder has our links and no others. For any other folder, say no."""
    if len(links) <= _MOST_LINKS_READ_AGAIN or len(links) != len(folder.links):
        return False
    if links != folder.last_listed and folder.links.keys() != set(links):
        return False
    folder.last_listed = links
    return True


def _try_copy(real: str, stamp: Stamp, path: str) -> bool:
    if not stat.S_ISREG(stamp.mode) or stamp.size > LARGEST_PRIVATE_COPY:
        return False
    try:
        copy_file(real, path)
    except (FileNotFoundError, PermissionError) as error:
        logger.debug("Linking %s, which cannot be copied: %s", real, error)
        remove_entry(path)
        return False
    return True


def _unseal(folder: _Folder) -> None:
    os.chmod(folder.path, stat.S_IRWXU)
    folder.stamp = None


def _seal(folder: _Folder) -> None:
    """Give a folder the mode and the times of the real one. Any later change then shows in its stamp."""
    try:
        status = os.stat(folder.real)
        take_on(status, folder.path)
        # Another's folder may be open to this user only through its group.
        os.chmod(folder.path, stat.S_IMODE(status.st_mode) | stat.S_IRUSR | stat.S_IXUSR)
    except OSError as error:
        logger.debug("Cannot make a folder like %s: %s", folder.real, error)
    folder.stamp = stamp_of(folder.path)
