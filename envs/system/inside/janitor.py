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


def remove_folder(folder: str) -> None:
    """Remove as much of a folder as can be removed, even if a script has made parts of it read-only."""
    shutil.rmtree(folder, ignore_errors=True)
    if os.path.isdir(folder) and not os.path.islink(folder):
        make_writable(folder)
        shutil.rmtree(folder, ignore_errors=True)


def make_writable(folder: str) -> None:
    try:
        os.chmod(folder, stat.S_IRWXU)
        entries = list(os.scandir(folder))
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                make_writable(entry.path)
            elif sys.platform == "win32":
                # Elsewhere a file's own mode is no obstacle, and its hard links would share the change.
                os.chmod(entry.path, stat.S_IWRITE)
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
