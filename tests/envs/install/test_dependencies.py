"""Which dependencies a release is installed with."""

import pytest

from testbed.index import wheel
from tests.support.command import packages
from tests.support.widget import BAD, GOOD, VIA_GEAR


def test_dependencies_are_those_of_a_week_after_each_release(index, firstbad):
    index.publish("gear", "1.0", GOOD, days_ago=300)
    index.publish("gear", "1.5", BAD, days_ago=25)
    index.publish("gear", "2.0", "raise ImportError('too new')", days_ago=1)
    index.history(*[VIA_GEAR] * 4, requires=["gear"])
    result = firstbad.hunt()
    assert (result["first_bad"], result["blame"]) == ("1.2", None)
    assert "gear 1.0 → 1.5" in result["message"]
    assert firstbad.hunt("--deps", "latest")["status"] == "no-difference"


@pytest.mark.parametrize("requirement", ["tool==2.0", "tool"])
def test_the_cutoff_spares_what_the_user_asks_for_and_what_that_needs(index, firstbad, requirement):
    index.publish("gear", "1.0", days_ago=300)
    index.publish("gear", "2.0", days_ago=1)
    index.publish("bolt", "1.0", days_ago=1)
    index.publish("tool", "2.0", days_ago=1, requires=["bolt"])
    index.history(GOOD, BAD, requires=["gear"])
    assert firstbad.hunt("--with", requirement)["first_bad"] == "1.1"
    assert packages(firstbad, "1.0") == {"widget": "1.0", "gear": "1.0", "tool": "2.0", "bolt": "1.0"}


def test_a_dependency_on_an_index_without_dates_is_still_found(index, firstbad, folder):
    name, data = wheel("gear", "1.0", "")
    (folder / "private/gear").mkdir(parents=True)
    (folder / "private/gear" / name).write_bytes(data)
    (folder / "private/gear/index.html").write_text(f'<a href="{name}">{name}</a>')
    index.history(GOOD, BAD, requires=["gear"])
    result = firstbad.hunt("--extra-index-url", (folder / "private").as_uri())
    assert result["first_bad"] == "1.1"
    assert "no dates for gear" in result["message"]


def test_a_well_known_package_that_the_good_end_forgot_to_require_is_added(index, firstbad):
    index.publish("six", "1.0", days_ago=300)
    index.history(f"import six\n{GOOD}", f"import six\n{GOOD}", BAD)
    result = firstbad.hunt()
    assert result["first_bad"] == "1.2"
    assert "six was added" in result["message"]


@pytest.mark.parametrize(
    ("requirement", "expected"),
    [
        ("pytest", {"pytest": "2.0", "pluggy": "2.0", "pytest-cov": "2.0"}),
        ("pytest==1.0", {"pytest": "1.0", "pluggy": "2.0", "pytest-cov": "1.0"}),
    ],
)
def test_a_test_runner_is_todays_but_what_others_need_too_is_of_its_day(
    index, firstbad, requirement, expected
):
    for version, days_ago in (("1.0", 300), ("2.0", 1)):
        for name in ("gear", "bolt", "pluggy"):
            index.publish(name, version, days_ago=days_ago)
        index.publish("tool", version, days_ago=days_ago, requires=["bolt"])
        index.publish("pytest_cov", version, days_ago=days_ago, requires=["pytest"])
        index.publish("pytest", version, days_ago=days_ago, requires=["pluggy", "gear"])
    index.publish("pytest", "3.0", days_ago=1, requires=["pluggy", "gear>=2"])
    index.history(GOOD, BAD, requires=["gear"])
    firstbad.hunt("--with", requirement, "--with", "pytest-cov", "--with", "tool")
    assert (
        packages(firstbad, "1.0") == {"widget": "1.0", "gear": "1.0", "tool": "1.0", "bolt": "1.0"} | expected
    )
