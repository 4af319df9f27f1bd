"""Notices a file that an index has replaced under its old name.

uv keeps what a wheel requires by its name alone, so it would resolve the new file with the old one's needs.
"""

from collections.abc import Sequence

from bisect_core.model.secrets import without_logins
from envs.install.pylock import Lock
from envs.system import files
from envs.system.home import cache_folder


def changed_packages(lock: Lock, sources: Sequence[str]) -> set[str]:
    """Note the hashes of a lock's files, and return the packages that had others on these indexes."""
    folder = cache_folder() / "seen" / files.name_for([without_logins(url) for url in sources])
    changed = set()
    for package, filename, digest in lock.downloads:
        note = folder / files.name_for(filename)
        try:
            if note.read_bytes() == digest.encode():
                continue
            changed.add(package)
        except FileNotFoundError:
            pass
        files.write_atomically(note, digest.encode())
    return changed
