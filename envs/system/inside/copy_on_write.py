"""Keeps what Python code writes from passing through the links of a mirror (Python 3.6+).

A mirror holds the real path /a/b at ROOT/a/b, and what is too large to copy is a link to the real thing. Just
before a change would pass through such a link, an audit hook (Python 3.8+) replaces a linked file by a copy,
and a linked folder by a real one that holds links. The hook also reports the files that are written outside
the mirror, and any use of those that earlier runs left there.

firstbad itself imports this file for the way in which links are made.
"""

import _thread
import marshal
import os
import stat
import sys

TYPE_CHECKING = False  # importing typing would slow down every start
if TYPE_CHECKING:
    from typing import Any, Callable

BYTECODE = "__pycache__"
LARGEST_PRIVATE_COPY = 2**30  # a larger file is often opened for update only to be mapped and read
MOST_LINKS_IN_A_PATH = 40
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# These functions of the standard library walk a tree, and pass over the linked folders in it.
WALKERS = ("walk", "_walk", "_iterate_directories", "select_recursive_step")
# What is about to happen to a path: to its name alone, to what it holds, or to all that it holds.
NAME, CONTENT, EMPTIED = "name", "content", "emptied"


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def place_in(root: str, path: str) -> str:
    """Return where an absolute path lies in the mirror. On Windows, each drive is a folder of the root."""
    drive, rest = os.path.splitdrive(path)
    drive_folder = drive.replace(":", "").replace(os.sep, "_")
    return os.path.join(root, drive_folder, rest.lstrip(os.sep)).rstrip(os.sep)


def link_target(path: str) -> "str | None":
    """Return where a symbolic link or a junction leads, or None for anything else."""
    try:
        target = os.readlink(path)
    except (OSError, ValueError):
        return None
    is_long_form = sys.platform == "win32" and target.startswith("\\\\?\\") and target[5:6] == ":"
    return target[4:] if is_long_form else target


def target_for(root: str, real: str) -> str:
    """Return where the mirror's link for a real path leads. A link of the user's own stays in the mirror."""
    own = link_target(real)
    if own is None:
        return real
    return place_in(root, own) if os.path.isabs(own) else own


def make_link(target: str, path: str) -> None:
    """Make a symbolic link or, where Windows allows none, a junction, a hard link or a copy."""
    if sys.platform != "win32":
        os.symlink(target, path)
        return

    source = os.path.join(os.path.dirname(path), target)
    try:
        os.symlink(target, path, target_is_directory=os.path.isdir(source))
        os.lstat(path)  # Wine reports success, and makes nothing
    except OSError:
        make_stand_in(source, path)


def make_stand_in(source: str, path: str) -> None:
    """Make what comes nearest to a symbolic link. A drive without junctions goes without the folder."""
    if sys.platform == "win32" and os.path.isdir(source):
        import _winapi

        try:
            _winapi.CreateJunction(source, path)
        except OSError:
            if os.path.isdir(path):
                os.rmdir(path)  # the empty folder that was to become the junction
            raise FileNotFoundError(source) from None
        return

    # A read-only hard link cannot be removed without making the user's file writable.
    if os.access(source, os.W_OK):
        try:
            os.link(source, path)
            return
        except OSError:
            pass  # it is on another drive, or on one without hard links
    copy_file(source, path)


def copy_file(real: str, path: str, with_content: bool = True) -> None:
    """Make a new file like a real one. It fails where `path` exists, so it never writes through a link."""
    status = os.stat(real)
    with open(path, "xb") as copy:
        if with_content:
            with open(real, "rb") as original:
                for block in iter(lambda: original.read(2**20), b""):
                    copy.write(block)
    take_on(status, path)


def take_on(status: os.stat_result, path: str) -> None:
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    os.chmod(path, stat.S_IMODE(status.st_mode))


def absolute(path: "Any", folder_descriptor: "int | None" = None) -> str:
    """Return the whole path that a system call is given. It keeps any `..`, which may follow a link."""
    text = os.fsdecode(path)
    if os.path.isabs(text):
        return text
    if folder_descriptor is None or folder_descriptor < 0:
        return os.path.join(os.getcwd(), text)
    return os.path.join(link_target("/proc/self/fd/%d" % folder_descriptor) or os.devnull, text)


class Guard:
    """Makes paths private before they are changed. Its settings are those of envs/run/mirror/private_view."""

    def __init__(self, settings: "dict[str, Any]") -> None:
        self.root = str(settings["root"])
        self.drafts = str(settings["drafts"])
        self.trail = str(settings["trail"])
        self.shared = list(settings["shared"])
        self.left_over = set(settings["left_over"])
        self.reported: "set[tuple[str, str]]" = set()

    def prepare(self, path: str, change: str) -> str:
        """Replace each link of ours on the way to a path, and return where the path then leads."""
        if sys.platform == "win32" or not is_within(path, self.root):
            return self.follow(path, change)
        import fcntl

        # The processes and threads of one run may write to the same linked folder at once.
        lock = os.open(self.drafts, os.O_RDONLY)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
            return self.follow(path, change)
        finally:
            fcntl.flock(lock, fcntl.LOCK_UN)
            os.close(lock)

    def follow(self, path: str, change: str, links_left: int = MOST_LINKS_IN_A_PATH) -> str:
        drive, rest = os.path.splitdrive(path)
        names = [name for name in rest.replace("/", os.sep).split(os.sep) if name]
        current = drive + os.sep
        while names:
            current = os.path.normpath(os.path.join(current, names.pop(0)))
            if not names and change == NAME:
                break
            self.replace_link(current, is_emptied=not names and change == EMPTIED)
            target = link_target(current)
            if target and links_left:
                onward = os.path.join(os.path.dirname(current), target, *names)
                return self.follow(onward, change, links_left - 1)
        return current

    def replace_link(self, path: str, is_emptied: bool = False) -> None:
        real = self.original_of(path)
        if real is None:
            return
        status = os.stat(real)
        is_folder = stat.S_ISDIR(status.st_mode)
        # An emptied folder is about to be removed, which shutil refuses to do to a link.
        if self.leads_to_shared(path, real) and not (is_folder and is_emptied):
            return
        is_small_enough = is_emptied or status.st_size <= LARGEST_PRIVATE_COPY
        if not is_folder and not (stat.S_ISREG(status.st_mode) and is_small_enough):
            return

        draft = os.path.join(self.drafts, os.urandom(8).hex())
        if is_folder:
            os.mkdir(draft)
            for name in [] if is_emptied else os.listdir(real):
                if name != BYTECODE:
                    self.link_if_there(os.path.join(real, name), os.path.join(draft, name))
        else:
            copy_file(real, draft, with_content=not (is_emptied and os.access(real, os.W_OK)))
        self.swap(draft, path, status)

    def link_if_there(self, real: str, path: str) -> None:
        try:
            make_link(target_for(self.root, real), path)
        except (FileNotFoundError, PermissionError):
            pass  # on Windows, a dangling link or a file in use; the write must still be kept private

    def original_of(self, path: str) -> "str | None":
        """Return the real file or folder that a path of the mirror is a link to."""
        if not is_within(path, self.root):
            return None
        target = link_target(path)
        if target is None:
            is_hard_link = sys.platform == "win32" and os.path.isfile(path) and os.stat(path).st_nlink > 1
            return path if is_hard_link else None
        leads_out = os.path.isabs(target) and not is_within(target, self.root)
        return target if leads_out and os.path.exists(target) else None

    def swap(self, draft: str, path: str, original: os.stat_result) -> None:
        folder = os.path.dirname(path)
        mode = stat.S_IMODE(os.stat(folder).st_mode)
        os.chmod(folder, mode | stat.S_IRWXU)
        try:
            if os.path.isdir(draft):
                os.unlink(path)
            os.replace(draft, path)
            take_on(original, path)
        finally:
            os.chmod(folder, mode)

    def is_shared(self, path: str) -> bool:
        return any(is_within(path, folder) for folder in self.shared)

    def leads_to_shared(self, link: str, real: str) -> bool:
        is_hard_link = real == link  # only its place tells which file it stands for
        if is_hard_link:
            return any(is_within(link, place_in(self.root, folder)) for folder in self.shared)
        return self.is_shared(real)

    def report(self, fact: str, path: str) -> None:
        is_ours = is_within(path, self.root) or self.is_shared(path)
        if is_ours or BYTECODE in path or (fact, path) in self.reported:
            return
        self.reported.add((fact, path))
        with open(self.trail, "ab") as trail:
            trail.write(fact.encode() + b" " + os.fsencode(path) + b"\0")

    def on_look(self, path: "Any") -> None:
        if self.left_over:
            real = os.path.realpath(absolute(path))
            if real in self.left_over:
                self.report("read", real)

    def on_open(self, path: "Any", _: object, flags: int) -> None:
        is_emptied = bool(flags & os.O_TRUNC)
        only_adds = flags & os.O_WRONLY and not flags & os.O_EXCL
        if not is_emptied and not only_adds:
            self.on_look(path)
        if not flags & WRITING:
            return
        whole = absolute(path)
        if flags & os.O_EXCL:
            self.report("changed", self.prepare(whole, NAME))
        elif is_emptied and not os.path.isdir(whole):
            self.report("replaced", self.prepare(whole, EMPTIED))
        else:
            self.report("changed", self.prepare(whole, CONTENT))

    def on_name(self, path: "Any", folder_descriptor: "int | None" = None) -> str:
        return self.prepare(absolute(path, folder_descriptor), NAME)

    def on_content(self, path: "Any", folder_descriptor: "int | None" = None) -> None:
        self.prepare(absolute(path, folder_descriptor), CONTENT)

    def on_move(self, old: "Any", new: "Any", old_folder: int, new_folder: int) -> None:
        # Where it goes, a link might no longer be known for one of ours.
        self.replace_link(self.on_name(old, old_folder))
        destination = self.on_name(new, new_folder)
        if os.path.isdir(destination):
            self.replace_link(destination)
        self.report("replaced", destination)

    def on_rmdir(self, path: "Any", folder_descriptor: int) -> None:
        self.replace_link(self.on_name(path, folder_descriptor))

    def on_rmtree(self, path: "Any", folder_descriptor: "int | None" = None) -> None:
        folder = self.on_name(path, folder_descriptor)
        if os.path.isdir(folder):
            self.replace_link(folder, is_emptied=True)

    def on_database(self, name: "Any") -> None:
        path, _, options = os.fsdecode(name).partition("?")
        if path.startswith("file:"):
            path = path[len("file:") :]
        if path not in ("", ":memory:") and "mode=ro" not in options:
            self.on_open(path, None, os.O_RDWR)

    def on_listing(self, path: "Any") -> None:
        """Let a walk enter the linked folders, as it would enter the real ones."""
        frame = sys._getframe(1)
        callers: "list[str]" = []
        while frame.f_back and len(callers) < 2:
            frame = frame.f_back
            callers.append(frame.f_code.co_name)
        if not set(callers).intersection(WALKERS):
            return
        folder = os.path.realpath(absolute(path))
        if is_within(folder, self.root) and os.path.isdir(folder):
            for entry in list(os.scandir(folder)):
                if self.original_of(entry.path) and entry.is_dir():
                    self.prepare(entry.path, CONTENT)


def audit_hook(guard: Guard) -> "Callable[[str, tuple[Any, ...]], None]":
    handlers: "dict[str, Callable[..., object]]" = {
        "open": guard.on_open,
        "os.remove": guard.on_name,
        "os.mkdir": lambda path, mode, folder: guard.on_name(path, folder),
        "os.symlink": lambda target, path, folder: guard.on_name(path, folder),
        "os.rename": guard.on_move,
        "os.link": guard.on_move,
        "os.rmdir": guard.on_rmdir,
        "shutil.rmtree": guard.on_rmtree,
        "os.truncate": lambda path, length: guard.on_content(path),
        "os.chmod": lambda path, mode, folder: guard.on_content(path, folder),
        "os.chown": lambda path, user, group, folder: guard.on_content(path, folder),
        "os.utime": lambda path, times, nanoseconds, folder: guard.on_content(path, folder),
        "os.setxattr": lambda path, *_: guard.on_content(path),
        "os.removexattr": lambda path, *_: guard.on_content(path),
        # A process that has entered a linked folder is in the real one.
        "os.chdir": guard.on_content,
        "subprocess.Popen": lambda program, arguments, folder, *_: guard.on_content(folder),
        "sqlite3.connect": guard.on_database,
        "os.scandir": guard.on_listing,
    }
    busy = set()

    def hook(event: str, arguments: "tuple[Any, ...]") -> None:
        if event not in handlers or _thread.get_ident() in busy:
            return
        busy.add(_thread.get_ident())
        try:
            handlers[event](*arguments)
        # A descriptor in place of a path, or a path that the call itself will refuse. Any other error,
        # such as a full disk, stops the call, which would otherwise reach the user's file.
        except (TypeError, ValueError, FileNotFoundError):
            pass
        finally:
            busy.discard(_thread.get_ident())

    return hook


def notice_tests_for_files(guard: Guard) -> None:
    """Have `exists` and its like report a look at a left-over file, since they raise no audit event."""
    import functools
    import genericpath
    import pathlib

    def noticing(test: "Callable[..., bool]") -> "Callable[..., bool]":
        @functools.wraps(test)
        def noticed(*arguments: "Any", **options: "Any") -> bool:
            try:
                guard.on_look(arguments[0])
            except (TypeError, ValueError, IndexError, OSError):
                pass
            return test(*arguments, **options)

        return noticed

    for name in ("exists", "isfile"):
        wrapped = noticing(getattr(os.path, name))
        setattr(os.path, name, wrapped)
        setattr(genericpath, name, wrapped)  # where pickle looks for it
    for name in ("exists", "is_file"):
        setattr(pathlib.Path, name, noticing(getattr(pathlib.Path, name)))


def install() -> None:
    settings_path = os.environ.get("FIRSTBAD_MIRROR")
    if not settings_path or not hasattr(sys, "addaudithook") or not os.path.exists(settings_path):
        return
    with open(settings_path, "rb") as file:
        guard = Guard(marshal.load(file))
    if guard.left_over:
        notice_tests_for_files(guard)
    sys.addaudithook(audit_hook(guard))


if __name__ == "_firstbad.copy_on_write":
    install()
