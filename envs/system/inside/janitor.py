"""Removes the scratch folders of a firstbad process that has died.

Each line of standard input is a JSON list of all the folders that are in use, each with its lock file.
Standard input ends when firstbad does, however it ends, and what the last line named is then removed.
"""

import json
import os
import shutil
import stat
import sys
import time

# The wardens are ending the jobs meanwhile, and a job may write to its folder until it is ended.
PAUSES_BETWEEN_SWEEPS = (0.2, 0.8)


def long_form(path: str) -> str:
    """Return a spelling of a path that works beyond the 260 characters at which Windows stops."""
    if sys.platform != "win32" or path.startswith("\\\\?\\"):
        return path
    whole = os.path.abspath(path)
    is_on_a_server = whole.startswith("\\\\")
    if is_on_a_server:
        return "\\\\?\\UNC" + whole[1:]
    return "\\\\?\\" + whole


def remove_folder(folder: str) -> None:
    """Remove as much of a folder as can be removed, even if a script has made parts of it read-only."""
    folder = long_form(folder)
    shutil.rmtree(folder, ignore_errors=True)
    if is_real_folder(folder):
        make_writable(folder)
        shutil.rmtree(folder, ignore_errors=True)


def remove_entry(path: str) -> None:
    """Remove a file, a folder or a link, and never what a link leads to."""
    if is_real_folder(path):
        remove_folder(path)
    elif os.path.lexists(path):
        allow_removal(path)
        os.unlink(path)


def is_real_folder(path: str) -> bool:
    """Return whether a path is a folder, and neither a symbolic link nor a junction to one."""
    try:
        status = os.lstat(path)
    except OSError:
        return False
    is_junction = sys.platform == "win32" and status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return stat.S_ISDIR(status.st_mode) and not is_junction


def allow_removal(path: str) -> None:
    """Only on Windows is a file's own mode an obstacle. A link would share the change with its target."""
    if sys.platform == "win32":
        status = os.lstat(path)
        if stat.S_ISREG(status.st_mode):
            os.chmod(path, stat.S_IWRITE)


def make_writable(folder: str) -> None:
    try:
        os.chmod(folder, stat.S_IRWXU)
        entries = list(os.scandir(folder))
        for entry in entries:
            if is_real_folder(entry.path):
                make_writable(entry.path)
            else:
                allow_removal(entry.path)
    except OSError:
        pass


def remove_lock(folder: str, lock: str) -> None:
    """Remove a folder's lock file, unless the folder is still there for a later sweep to find."""
    if os.path.exists(folder):
        return
    try:
        os.remove(lock)
    except OSError:
        pass


def main() -> None:
    in_use = []
    for line in sys.stdin.buffer:
        if line.endswith(b"\n"):
            in_use = json.loads(line)
    if not in_use:
        return

    for pause in (0, *PAUSES_BETWEEN_SWEEPS):
        time.sleep(pause)
        for folder, _ in in_use:
            remove_folder(folder)
    for folder, lock in in_use:
        remove_lock(folder, lock)


if __name__ == "__main__":
    main()
