"""Our own clone of a repository. The user's checkout is only ever fetched from."""

import hashlib
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from packaging.version import Version

from bisect_core.candidates import links
from bisect_core.model.environments import SHORT_HASH
from bisect_core.model.errors import Problem, Unavailable
from bisect_core.model.lookups import Commit
from bisect_core.model.secrets import redact, without_logins
from bisect_core.telling import wording
from envs import projects
from envs.system.file_locks import locked
from envs.system.home import cache_folder
from envs.system.processes import Job, Processes
from envs.system.stopping import Stop

_REFS = (
    "+HEAD:refs/firstbad/head",
    *(f"+refs/{kind}/*:refs/{kind}/*" for kind in ("heads", "tags", "remotes")),
)
_PULL_REQUEST = re.compile(
    r"\AMerge pull request #(\d+)|\A.*\(#(\d+)\)$|^Pull Request resolved: \S+/(\d+)", re.M
)
_NIGHTLY = re.compile(r"\d{4}-\d\d-\d\d nightly release \(([0-9a-f]{40})\)")
_LONGEST_DIFF = 100_000
_MOST_FILES = 200


class GitRefused(Problem):
    def __init__(self, message: str) -> None:
        super().__init__(message, "repo")


def is_url(source: str) -> bool:
    return "://" in source or re.match(r"[\w.-]+@[\w.-]+:", source) is not None


def git(folder: Path, *arguments: str | Path, stop: Stop | None = None) -> str:
    """With `stop`, for what may take long: it runs under a warden, so it ends when the hunt does."""
    if not shutil.which("git"):
        raise GitRefused("git is not installed, or not on PATH; a search of commits needs it")
    from git import Git

    # Inside a hook, these would point every command at the user's own repository.
    for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"):
        os.environ.pop(name, None)
    settings = ["-c", f"core.hooksPath={os.devnull}", "-c", "core.quotePath=false", "-c", "gc.auto=0"]
    command, quiet = (
        ["git", *settings, *map(str, arguments)],
        {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"},
    )
    if stop:
        with closing(Processes()) as processes:
            ended = processes.run(Job(command, str(folder), {**os.environ, **quiet}), stop)
        status, output, error = ended.status, ended.stdout.encode(), ended.stderr
    else:
        status, output, error = Git(folder).execute(
            command, with_extended_output=True, with_exceptions=False, stdout_as_string=False, env=quiet
        )
    if status:
        raise GitRefused(wording.shorten(redact(re.sub(r"(?m)^(fatal|error): ", "", error)), 200))
    text: str = output.decode(errors="replace")
    return text


class Repository:
    def __init__(self, source: str) -> None:
        self._source = source
        self.key = "repo-" + hashlib.sha256(without_logins(source).encode()).hexdigest()[:16]
        self.folder = cache_folder() / "repos" / self.key
        self.clone = self.folder / "clone.git"

    def __call__(self, *arguments: str | Path) -> str:
        return git(self.clone, *arguments)

    def open(self, stop: Stop, *, fetch: bool = False) -> None:
        """Clone it if need be."""
        with locked(cache_folder() / "locks" / self.key, stop):
            if fetch or not (self.folder / "used").exists():
                self._fetch(stop)
            (self.folder / "used").touch()

    @property
    def subfolder(self) -> str:
        """Where the project is, if a folder inside a checkout was given."""
        return self("config", "--default", "", "firstbad.subfolder")

    @property
    def page(self) -> str | None:
        return links.forge(self("config", "--default", "", "remote.origin.url"))

    def resolve(self, revision: str, field: str = "repo") -> str:
        if re.fullmatch(r"\d{4}-\d\d-\d\d", revision):
            if sha := self("rev-list", "-1", "--first-parent", f"--before={revision}T23:59:59Z", "HEAD"):
                return sha
            raise Problem(f"the repository had no commit yet on {revision}", field)
        for spelling in (revision, f"origin/{revision}"):
            with suppress(GitRefused):
                return self("rev-parse", "--verify", "--end-of-options", f"{spelling}^{{commit}}")
        raise Problem(f"the repository has no revision {revision}", field)

    def tagged(self, name: str, version: str) -> str:
        """The commit of a release."""
        own = [tag.replace("{version}", version.partition("+")[0]) for tag in projects.known(name).tags]
        prefix = re.compile(
            rf"(?i)(?:{re.sub(r'[-_.]', '[-_.]', name)}|rel|release|version|ver)?[-_/@ ]?[vr]?\.?(?=\d)"
        )
        wanted, tags = Version(Version(version).public), self("tag", "--list").splitlines()
        for tag in sorted(tags, key=lambda tag: tag not in own):
            with suppress(ValueError):
                if tag in own or (
                    (start := prefix.match(tag)) and Version(tag[start.end() :].replace("_", ".")) == wanted
                ):
                    return self.resolve(f"refs/tags/{tag}")
        raise Problem(
            f"the repository has no tag for {version}; name its commit with --good-commit or --bad-commit",
            "repo",
        )

    def real_commit(self, recorded: str) -> str:
        """A nightly of PyTorch records a generated commit, whose subject names the real one."""
        sha = self.resolve(recorded)
        real = _NIGHTLY.match(self("log", "-1", "--format=%s", sha))
        return self.resolve(real[1]) if real else sha

    def merge_base(self, old: str, new: str) -> str:
        try:
            return self("merge-base", old, new)
        except GitRefused:
            raise GitRefused(f"{old[:SHORT_HASH]} and {new[:SHORT_HASH]} have unrelated histories") from None

    def first_parents(self, new: str, since: str | None, paths: Sequence[str] = ()) -> list[tuple[str, int]]:
        """From old to new, each with its time. `new` is among them, whatever it touches."""
        span = [new, *([f"^{since}"] if since else [])]
        lines = self("rev-list", "--first-parent", "--timestamp", *span, "--", *paths).splitlines()
        found = [(sha, int(time)) for time, sha in map(str.split, reversed(lines))]
        return found if new == since or (found and found[-1][0] == new) else [*found, self.dated(new)]

    def dated(self, sha: str) -> tuple[str, int]:
        return sha, int(self("log", "-1", "--no-show-signature", "--format=%ct", sha))

    def commit(self, sha: str) -> Commit:
        fields = self("log", "-1", "--no-show-signature", "--format=%s%x00%an%x00%aI%x00%P%x00%B", sha)
        subject, author, date, parents, body = redact(fields).split("\0", 4)
        request, page = _PULL_REQUEST.search(body), self.page
        return Commit(
            sha,
            subject,
            author,
            date,
            int(next(filter(None, request.groups()))) if request else None,
            tuple(parents.split()),
            tuple(self._changes(sha, "--name-only").splitlines()[:_MOST_FILES]),
            page and f"{page}/commit/{sha}",
        )

    def diff(self, sha: str) -> str:
        return redact(self._changes(sha, "--patch")[:_LONGEST_DIFF])

    def files(self, revision: str, folder: str) -> dict[str, str]:
        names = self("ls-tree", "--name-only", revision, f"{folder}/").splitlines()
        return {name.rpartition("/")[2]: self("show", f"{revision}:{name}") for name in names}

    def check_out(self, sha: str, tree: Path, stop: Stop) -> None:
        if not (tree / ".git").exists():
            shutil.rmtree(tree, ignore_errors=True)
            with locked(cache_folder() / "locks" / self.key, stop):
                self("worktree", "prune")
                self("worktree", "add", "--detach", "--no-checkout", "--force", tree, sha)
        Path(git(tree, "rev-parse", "--absolute-git-dir"), "index.lock").unlink(
            missing_ok=True
        )  # of a killed run
        git(tree, "checkout", "--force", "--detach", sha)
        if (tree / ".gitmodules").exists():
            local = [] if is_url(self._source) else ["-c", "protocol.file.allow=always"]
            git(tree, "submodule", "sync", "--recursive")
            git(tree, *local, "submodule", "update", "--init", "--recursive", "--force", stop=stop)

    def _changes(self, sha: str, form: str) -> str:
        return self(
            "log", "-1", "-m", "--first-parent", "--format=", "--no-color", "--no-ext-diff", form, sha
        )

    def _fetch(self, stop: Stop) -> None:
        source, origin, subfolder = self._source, without_logins(self._source), ""
        if not is_url(source):
            source, origin, subfolder = _checkout_at(Path(source))
        self.folder.mkdir(parents=True, exist_ok=True)
        if not (is_url(source) or self.clone.exists()):
            with suppress(
                GitRefused
            ):  # only a head start: it links the objects, which a fetch would pack anew
                git(
                    self.folder,
                    "clone",
                    "--quiet",
                    "--bare",
                    "--template=",
                    "--",
                    source,
                    self.clone,
                    stop=stop,
                )
        self.clone.mkdir(exist_ok=True)
        self("init", "--bare", "--template=")
        self("config", "remote.origin.url", origin)
        self("config", "firstbad.subfolder", subfolder)
        try:
            git(
                self.clone,
                "fetch",
                "--quiet",
                "--force",
                "--update-head-ok",
                "--no-recurse-submodules",
                "--",
                source,
                *_REFS,
                stop=stop,
            )
        except GitRefused as refused:
            raise Unavailable(f"cannot fetch {redact(source)}: {refused}", "repo") from None
        self("update-ref", "--no-deref", "HEAD", "refs/firstbad/head")


def _checkout_at(path: Path) -> tuple[str, str, str]:
    """Its repository, where that came from, and the folder within it."""
    if not path.is_dir():
        raise GitRefused(f"there is no repository at {path}")
    try:
        shallow, folder, *subfolder = git(
            path, "rev-parse", "--is-shallow-repository", "--absolute-git-dir", "--show-prefix"
        ).splitlines()
    except GitRefused as refused:
        raise GitRefused(f"{path} cannot be searched: {refused}") from None
    if shallow == "true":
        raise GitRefused(f"{path} is a shallow clone, without the history; run `git fetch --unshallow` in it")
    origin = git(path, "config", "--default", folder.removesuffix("/.git"), "remote.origin.url")
    return (
        folder,
        without_logins(origin),
        git(path, "config", "--default", "".join(subfolder), "firstbad.subfolder"),
    )
