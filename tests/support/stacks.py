"""Simulated hunts between two environments, in which every package goes from release 0 to release 5."""

from packaging.requirements import Requirement

from bisect_core.model.environments import Candidate, Listing, Metadata, Noun, Package, Recipe
from bisect_core.model.lookups import ReleasesOf, Reply
from testbed.simulation import PYTHONS, Simulation

NEWEST = 5


def raises(error):
    traceback = f'Traceback (most recent call last):\n  File "repro.py", line 1, in <module>\n{error}\n'
    return {"exit_status": 1, "stderr": traceback}


class Stack(Simulation):
    """Each of `causes` gives the releases from which some packages break the script together.

    In each pair of `pinned` the first requires the second at its own version. Those of `unspoken` only
    check that when they are imported. In each pair of `capped`, the second only refuses an older first.
    """

    def __init__(self, names, causes, pinned=(), unspoken=(), capped=(), **options):
        self._causes = causes
        self._pinned = dict(pinned)
        self._unspoken = unspoken
        self._capped = capped
        super().__init__(self._run, 2, builds=self._contents)
        ends = [
            Candidate(Recipe("", PYTHONS, title=side, held=tuple(Package(name, str(at)) for name in names)))
            for side, at in (("good", 0), ("bad", NEWEST))
        ]
        options = {"package": "", "good": "good.txt", "bad": "bad.txt", "quick": True, **options}
        self._begin(tuple(ends), options, Noun.ENVIRONMENT)

    def is_broken(self, versions):
        return any(all(versions[name] >= start for name, start in cause.items()) for cause in self._causes)

    def place_of(self, recipe):
        """Resolve a recipe, and return its packages with their versions."""
        versions = {package.name: int(package.version) for package in recipe.held}
        if recipe.package:
            versions[recipe.package] = int(recipe.version)
            for wanted in map(Requirement, recipe.undeclared):
                versions[wanted.name] = max(map(int, wanted.specifier.filter(map(str, range(NEWEST + 1)))))
            for pair in self._pinned.items():
                if recipe.package in pair:
                    versions |= dict.fromkeys(pair, int(recipe.version))
        return tuple(sorted(versions.items()))

    def look_up(self, lookup):
        if not isinstance(lookup, ReleasesOf):
            return Reply(lookup)
        releases = tuple(Candidate(Recipe(str(at), PYTHONS)) for at in range(NEWEST + 1))
        return Reply(lookup, listing=Listing(releases))

    def _contents(self, recipe):
        versions = dict(self.place_of(recipe))
        return {
            "packages": tuple(Package(name, str(at)) for name, at in versions.items()),
            "metadata": {one: Metadata((f"{two}=={versions[one]}",)) for one, two in self._pinned.items()},
            "subject": recipe.package,
        }

    def _run(self, contents, _):
        versions = dict(contents)
        for one, two in self._unspoken:
            if versions[one] != versions[two]:
                return raises(f"RuntimeError: {one} is not compatible with {two}")
        for one, two in self._capped:
            if versions[one] < versions[two]:
                return raises(f"RuntimeError: {two} is newer than {one}")
        return raises("ValueError: shape mismatch") if self.is_broken(versions) else {"exit_status": 0}
