"""The candidates of a range, and the interpreter of each."""

from datetime import UTC, datetime

import pytest
from packaging.tags import Tag
from packaging.version import Version

from bisect_core.candidates import recipes
from bisect_core.candidates.releases import File, Release, span
from bisect_core.model.errors import MissingPython
from bisect_core.model.request import Request, Target, Workload


def python(minor):
    return recipes.Python(
        f"3.{minor}.0", frozenset({Tag("py3", "none", "any"), Tag(f"cp3{minor}", "abi", "os")})
    )


def release(version, year, requires=None, minors=()):
    tags = [Tag(f"cp3{minor}", "abi", "os") for minor in minors] or [Tag("py3", "none", "any")]
    uploaded = datetime(year, 6, 1, tzinfo=UTC)
    return Release(
        Version(version), tuple(File(str(tag), frozenset({tag}), requires, uploaded) for tag in tags)
    )


@pytest.mark.parametrize(
    ("releases", "expected"),
    [
        ([release("1", 2020), release("2", 2024, ">=3.7")], ["3.8", "3.8"]),
        ([release("1", 2019), release("2", 2021), release("3", 2024, ">=3.8")], ["3.7", "3.8", "3.8"]),
        ([release("1", 2020, minors=[7, 8]), release("2", 2024, minors=[10, 12])], ["3.8", "3.12"]),
        ([release("1", 2012), release("2", 2013)], ["3.7", "3.7"]),
    ],
)
def test_each_release_gets_an_interpreter_of_its_time_and_the_range_as_few_as_can_be(releases, expected):
    listing = recipes.make_listing(
        releases,
        Request(target=Target(package="w", good="1"), workload=Workload(folder=".")),
        list(map(python, (12, 10, 8, 7))),
    )
    assert [candidate.recipe.pythons[0] for candidate in listing.candidates] == expected


def test_a_missing_interpreter_is_offered():
    releases = [release("1", 2021, minors=[8, 9]), release("2", 2022, minors=[9, 12])]
    with pytest.raises(MissingPython, match=r"--fetch-python to download Python 3\.9") as caught:
        recipes.check_pythons(
            releases,
            Request(target=Target(package="w", good="1"), workload=Workload(folder=".")),
            [python(12)],
            [python(8), python(9)],
        )
    assert caught.value.essential


def test_an_end_may_be_a_date():
    releases = [release(str(year), year) for year in range(2019, 2025)]
    chosen = span(
        releases,
        Request(
            target=Target(package="w", good="2020-12-31", bad="2023-05-31"), workload=Workload(folder=".")
        ),
    )
    assert [str(one.version) for one in chosen] == ["2020", "2021", "2022"]
