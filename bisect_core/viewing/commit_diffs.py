"""The diffs that a screen shows, each with the hunk that the script runs marked."""

from collections.abc import Sequence

from bisect_core.model.lookups import Reply
from bisect_core.model.result import Result
from bisect_core.model.why.explanation import Why
from bisect_core.telling.why.commit_words import with_the_hunk_marked


def shown_diffs(result: Result, replies: Sequence[Reply]) -> dict[str, str]:
    """Return that of the commit that was found, or else those of the likely ones, by their hashes."""
    why = result.why or Why()
    diffs: dict[str, str] = {}
    for reply in replies:
        if reply.diff and reply.commit:
            diffs.setdefault(reply.commit.sha, reply.diff)
        for one in reply.studied:
            if one in (why.commit, *why.guesses):
                diffs[one.sha] = with_the_hunk_marked(reply.diffs[one.sha], one.hunk)
    wanted = [result.commit.sha] if result.commit else why.likely_commits
    return {sha: diffs[sha] for sha in wanted if diffs.get(sha)}
