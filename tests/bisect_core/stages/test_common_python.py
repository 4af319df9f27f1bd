"""A step that coincides with a change of interpreter."""

from datetime import UTC, datetime

import pytest

from bisect_core.candidates import recipes
from testbed.index import sdist
from tests.support.interpreters import SERIES, two_pythons
from tests.support.widget import BAD, GOOD


@two_pythons
def test_a_step_between_two_interpreters_with_none_in_common_is_inconclusive(index, firstbad):
    index.publish("widget", "1.0", GOOD, python=f"=={SERIES[0]}.*")
    index.publish("widget", "1.1", BAD, python=f"=={SERIES[-1]}.*")
    result = firstbad.hunt()
    assert (result["status"], result["first_bad"]) == ("inconclusive", None)
    assert "no interpreter here installs both" in result["message"]


@two_pythons
@pytest.mark.parametrize("is_the_release", [True, False])
def test_a_step_between_two_interpreters_is_checked_on_a_common_one(index, firstbad, is_the_release):
    old, new = SERIES[0], SERIES[-1]
    on_new = f"import sys\ndef spin():\n    assert sys.version_info[1] != {new[2:]}"
    index.publish("gear", "1.0", days_ago=300, tag=f"cp3{old[2:]}-none-any")
    index.publish("widget", "1.0", GOOD if is_the_release else on_new, requires=["gear"])
    index.publish("widget", "1.1", BAD if is_the_release else on_new)
    result = firstbad.hunt()
    if is_the_release:
        assert result["first_bad"] == "1.1"
        assert f"on Python {old}" in result["message"]
    else:
        assert (result["blame"]["package"], result["suspects"][-1]) == ("python", new)


@two_pythons
def test_a_step_that_was_confirmed_on_one_interpreter_can_be_tried_on_others(index, firstbad):
    old, new = SERIES[0], SERIES[-1]
    born = recipes.release_date_of_python(int(old[2:]))
    index.publish("widget", "1.0", GOOD, (datetime.now(UTC) - born).days - 100)
    index.publish("widget", "1.1", BAD, days_ago=1, python=f">={SERIES[1]}")
    assert "confirmed on Python" in firstbad.hunt()["message"]
    tried = dict.fromkeys([old, SERIES[1], new])
    rows = firstbad.json("grid", "last", "--vary", "python=" + ",".join(tried))["rows"]
    assert [row["bad"] for row in rows] == ["skip", *["bad"] * (len(tried) - 1)]


@two_pythons
def test_the_common_interpreter_is_one_on_which_nothing_is_compiled(index, firstbad):
    old = SERIES[0]
    index.publish("gear", "1.0", days_ago=300, tag=f"cp3{old[2:]}-none-any")
    index.upload(sdist("gear", "1.0", ""), 100)
    index.publish("widget", "1.0", GOOD, requires=["gear"])
    index.publish("widget", "1.1", BAD)
    assert f"on Python {old}" in firstbad.hunt()["message"]
