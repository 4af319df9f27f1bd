"""Ends that are alike, swapped or unusable."""

from tests.support.histories import answer, story


def test_ends_alike_say_what_failure_rate_is_ruled_out():
    result = story("....").finish().result
    assert (result.status, result.suspects) == ("no-difference", ())
    assert "is ruled out" in result.message


def test_swapped_ends_are_called_that():
    result = story("BB..").finish().result
    assert result.status == "inconclusive"
    assert "--good 3 --bad 0" in result.message


def test_a_good_end_that_fails_otherwise_is_replaced_by_one_that_passes():
    assert answer(story("oo..BB")) == ("found", "3", "4")
    assert story("o..oBB").finish().result.suspects == ("3", "4")


def test_a_stand_in_for_an_end_never_makes_it_no_difference():
    assert answer(story("s..BB")) == ("found", "2", "3")
    assert answer(story("sBBBB"))[0] == "inconclusive"
