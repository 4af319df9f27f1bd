"""Our own clone of a repository. The user's checkout is only ever fetched from."""

import hashlib
import re
import shutil
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from bisect_core.candidates import links
from bisect_core.model.lookups import Commit
from bisect_core.model.request import repository_name
from bisect_core.model.secrets import redact, without_logins
from bisect_core.telling.problems import git_problems
from bisect_core.telling.problems.git_problems import GitRefused
from envs import projects
from envs.git.cloning import clone_or_update, is_url
from envs.git.git_command import git, slow_git
from envs.system.file_locks import locked
from envs.system.home import cache_folder
from envs.system.stopping import Stop

__all__ = ["GitRefused", "Repository", "is_url"]

_PULL_REQUEST_MENTION = re.compile(
    r"\AMerge pull request #(\d+)|\A.*\(#(\d+)\)$|^Pull Request resolved: \S+/(\d+)", re.MULTILINE
)
_NIGHTLY_SUBJECT = re.compile(r"\d{4}-\d\d-\d\d nightly release \(([0-9a-f]{40})\)")
_DECLARING_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
_DECLARED_NAME = re.compile(r"""(?:^[ \t]*|setup\()name[ \t]*=[ \t]*["']?([\w.-]+)""", re.MULTILINE)
_LONGEST_DIFF = 100_000
_MOST_CHANGED_FILES = 200


class Repository:
    """The clone of a URL or a checkout. Call `open` before asking it anything."""

    def __init__(self, source: str) -> None:
        self._source = source
        self.key = "repo-" + hashlib.sha256(without_logins(source).encode()).hexdigest()[:16]
        self.folder = cache_folder() / "repos" / self.key
        self.clone = self.folder / "clone.git"

    def __call__(self, *arguments: str | Path) -> str:
        """Run git in the clone, and return its output."""
        return git(self.clone, *arguments)

    def open(self, stop: Stop, *, fetch: bool = False) -> None:
        """Clone it if need be. With `fetch`, also bring an existing clone up to date."""
        used = self.folder / "used"  # the cache evicts a clone by this file's time
        with self._locked(stop):
            if fetch or not used.exists():
                clone_or_update(self.clone, self._source, stop)
            used.touch()

    @property
    def subfolder(self) -> str:
        """Where the project is, if a folder inside a checkout was given."""
        return self("config", "--default", "", "firstbad.subfolder")

    @property
    def page(self) -> str | None:
        """The repository's web page, if it is on a known forge."""
        return links.forge(self("config", "--default", "", "remote.origin.url"))

    def resolve(self, revision: str, field: str = "repo") -> str:
        """Return the commit of a revision or a date, or raise a Problem that blames this field."""
        if re.fullmatch(r"\d{4}-\d\d-\d\d", revision):
            sha = self("rev-list", "-1", "--first-parent", f"--before={revision}T23:59:59Z", "HEAD")
            if not sha:
                raise git_problems.no_commit_yet(revision, field)
            return sha

        for spelling in (revision, f"origin/{revision}"):
            try:
                return self("rev-parse", "--verify", "--end-of-options", f"{spelling}^{{commit}}")
            except GitRefused:
                continue
        raise git_problems.no_such_revision(revision, field)

    def tagged(self, name: str, version: str) -> str:
        """Return the commit of a release, by the tags that its project is known to use or by a usual one."""
        public_version = version.partition("+")[0]
        known_forms = {form.replace("{version}", public_version) for form in projects.known(name).tags}
        tags = self("tag", "--list").splitlines()
        matches = [tag for tag in tags if tag in known_forms]
        if not matches:
            wanted = Version(public_version)
            matches = [tag for tag in tags if _version_in_tag(tag, name) == wanted]
        if not matches:
            raise git_problems.no_tag_for(version)
        return self.resolve(f"refs/tags/{matches[0]}")

    def package_names(self) -> tuple[str, ...]:
        """Return the names that its package may have: the declared one, its own, and those of its folders."""
        at = self.subfolder
        declared = []
        for file in _DECLARING_FILES:
            with suppress(GitRefused):
                declared += _DECLARED_NAME.findall(self("show", f"HEAD:{at}{file}"))[:1]
        own = [repository_name(self._source), repository_name(self.page or "")]
        folders = self("ls-tree", "-d", "--name-only", "HEAD", at or ".", f"{at}src/").splitlines()
        names = [*declared, *own, *map(repository_name, folders)]
        return tuple(dict.fromkeys(canonicalize_name(name) for name in names if name))

    def real_commit(self, recorded: str) -> str:
        """Return the commit behind one that a build records. A PyTorch nightly records a generated one."""
        sha = self.resolve(recorded)
        nightly = _NIGHTLY_SUBJECT.match(self("log", "-1", "--format=%s", sha))
        if nightly:
            return self.resolve(nightly[1])
        return sha

    def merge_base(self, old: str, new: str) -> str:
        try:
            return self("merge-base", old, new)
        except GitRefused:
            raise git_problems.unrelated_histories(old, new) from None

    def first_parents(self, new: str, since: str | None, paths: Sequence[str] = ()) -> list[tuple[str, int]]:
        """Return the commits from old to new, with their times. `new` is among them, whatever it touches."""
        span = f"{since}..{new}" if since else new
        listing = self("rev-list", "--first-parent", "--timestamp", span, "--", *paths)
        commits = []
        for line in reversed(listing.splitlines()):
            time, sha = line.split()
            commits.append((sha, int(time)))

        ends_at_new = bool(commits) and commits[-1][0] == new
        if not ends_at_new and new != since:
            commits.append(self.dated(new))
        return commits

    def dated(self, sha: str) -> tuple[str, int]:
        """Return a commit with its time."""
        return sha, int(self("log", "-1", "--no-show-signature", "--format=%ct", sha))

    def commit(self, sha: str) -> Commit:
        fields = self("log", "-1", "--no-show-signature", "--format=%s%x00%an%x00%aI%x00%P%x00%B", sha)
        subject, author, date, parents, message = redact(fields).split("\0", 4)
        changed_files = self._changes(sha, "--name-only").splitlines()
        page = self.page
        return Commit(
            sha=sha,
            subject=subject,
            author=author,
            date=date,
            pull_request=_pull_request_in(message),
            parents=tuple(parents.split()),
            files=tuple(changed_files[:_MOST_CHANGED_FILES]),
            link=f"{page}/commit/{sha}" if page else None,
        )

    def diff(self, sha: str) -> str:
        return redact(self._changes(sha, "--patch")[:_LONGEST_DIFF])

    def files(self, revision: str, folder: str) -> dict[str, str]:
        """Return the text of each file in a folder, by its name."""
        paths = self("ls-tree", "--name-only", revision, f"{folder}/").splitlines()
        return {path.rpartition("/")[2]: self("show", f"{revision}:{path}") for path in paths}

    def check_out(self, sha: str, tree: Path, stop: Stop) -> None:
        """Bring a work tree, which the caller has to itself, to a commit. Untracked files stay."""
        if not (tree / ".git").exists():
            shutil.rmtree(tree, ignore_errors=True)
            with self._locked(stop):
                self("worktree", "prune")
                self("worktree", "add", "--detach", "--no-checkout", "--force", tree, sha)

        lock_of_killed_checkout = Path(git(tree, "rev-parse", "--absolute-git-dir"), "index.lock")
        lock_of_killed_checkout.unlink(missing_ok=True)
        git(tree, "checkout", "--force", "--detach", sha)
        if (tree / ".gitmodules").exists():
            self._update_submodules(tree, stop)

    def _update_submodules(self, tree: Path, stop: Stop) -> None:
        settings = []
        if not is_url(self._source):
            # The user's own checkout may have submodules in other folders of theirs.
            settings = ["-c", "protocol.file.allow=always"]
        git(tree, "submodule", "sync", "--recursive")
        slow_git(tree, *settings, "submodule", "update", "--init", "--recursive", "--force", stop=stop)

    def _changes(self, sha: str, form: str) -> str:
        """Return what a commit changes against its first parent."""
        options = ["-m", "--first-parent", "--format=", "--no-color", "--no-ext-diff"]
        return self("log", "-1", *options, form, sha)

    def _locked(self, stop: Stop) -> AbstractContextManager[None]:
        return locked(cache_folder() / "locks" / self.key, stop)


def _version_in_tag(tag: str, project: str) -> Version | None:
    """Return the version in a tag such as v1.2, release-1.2 or widget_1_2."""
    name = re.sub(r"[-_.]", "[-_.]", project)
    prefix = re.match(rf"(?i)(?:{name}|rel|release|version|ver)?[-_/@ ]?[vr]?\.?(?=\d)", tag)
    if not prefix:
        return None
    try:
        return Version(tag[prefix.end() :].replace("_", "."))
    except InvalidVersion:
        return None


def _pull_request_in(message: str) -> int | None:
    mention = _PULL_REQUEST_MENTION.search(message)
    if not mention:
        return None
    return int(mention[1] or mention[2] or mention[3])
