"""What runs shared in spite of their mirrors, and what they had better share."""

from bisect_core.evidence.log import Log
from bisect_core.findings.finding import Finding
from bisect_core.findings.remedies import KeepPaths, Remedy


class PassedBetweenRuns(Finding, frozen=True):
    """One run wrote these files outside its mirror, and a later one read them or tested for them."""

    paths: tuple[str, ...]


class WrittenByEachRun(Finding, frozen=True):
    """Each run writes these large files again, with the same content."""

    paths: tuple[str, ...]
    size: int

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return (KeepPaths(self.paths),)


class OnlyLinked(Finding, frozen=True):
    """These parts of the user's folder were too large to copy."""

    paths: tuple[str, ...]


Sharing = PassedBetweenRuns | WrittenByEachRun | OnlyLinked


def sharing_in(log: Log) -> list[Sharing]:
    found: list[Sharing] = []
    if log.footprints.inherited:
        found.append(PassedBetweenRuns(log.footprints.inherited))
    if repeated := written_by_each_run(log):
        found.append(repeated)
    if log.footprints.linked:
        found.append(OnlyLinked(log.footprints.linked))
    return found


def written_by_each_run(log: Log) -> WrittenByEachRun | None:
    repeated = [bulk for bulk in log.footprints.repeated if bulk.path not in log.request.workload.keep]
    if not repeated:
        return None
    return WrittenByEachRun(tuple(bulk.path for bulk in repeated), sum(bulk.size for bulk in repeated))
