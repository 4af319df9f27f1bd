"""A script with several packages, of which the user names none, or the wrong one."""

import pytest

from tests.support.widget import BAD, GOOD, WRONG

# gear is used most, so it is the first guess.
RAISES = "import gear, widget\ngear.spin(); gear.spin()\nwidget.spin()\n"
ASSERTS = "import gear, widget\ngear.spin(); gear.spin()\nassert widget.spin() == 0\n"
TRUSTED = ("--with", "gear", "--with", "widget")


def named(result):
    return result["blame"]["package"], result["last_good"], result["first_bad"]


def test_the_traceback_chooses_the_package(index, firstbad):
    index.history(GOOD, GOOD, GOOD, name="gear")
    index.history(GOOD, BAD, BAD)
    result = firstbad.run(*TRUSTED, script=RAISES)
    assert named(result) == ("widget", "1.0", "1.1")
    assert "The error is raised in widget." in result["message"]
    assert firstbad.json("show", "last") == result
    assert "widget" in firstbad("list").stdout


@pytest.mark.parametrize("has_dates", [True, False])
def test_without_a_traceback_the_guess_is_never_named_even_in_a_hurry(index, firstbad, has_dates):
    index.html = not has_dates
    index.history(GOOD, GOOD, GOOD, name="gear")
    index.history(GOOD, GOOD, WRONG)
    assert named(firstbad.run(*TRUSTED, "--quick", script=ASSERTS)) == ("widget", "1.1", "1.2")


def test_a_guess_whose_last_release_is_old_leads_on_too(index, firstbad):
    index.publish("gear", "0.9", GOOD, days_ago=36)
    index.publish("gear", "1.0", GOOD, days_ago=35)
    index.history(GOOD, GOOD, WRONG, WRONG)
    assert named(firstbad.run(*TRUSTED, "--quick", script=ASSERTS)) == ("widget", "1.1", "1.2")


@pytest.mark.parametrize("script", [RAISES, ASSERTS])
def test_the_wrong_package_has_the_right_one_as_its_remedy(index, firstbad, script):
    index.html = True
    index.history(GOOD, GOOD, name="gear")
    index.history(GOOD, BAD if script is RAISES else WRONG)
    result = firstbad.run(*TRUSTED, "--package", "gear", "--good", "1.0", "--quick", script=script)
    assert result["status"] == "no-difference"
    assert result["remedies"][0]["text"] == "Search widget instead"
    assert firstbad.json(*result["remedies"][0]["args"])["first_bad"] == "1.1"


def test_a_script_that_fails_in_both_versions_is_followed_further_back(index, firstbad):
    index.history(GOOD, BAD, BAD, BAD)
    result = firstbad.run("--good", "1.2", "--quick")
    assert result["headline"] == "Your script fails with both widget 1.2 and 1.3."
    assert result["remedies"][0]["text"] == "Look further back"
    assert firstbad.json(*result["remedies"][0]["args"])["first_bad"] == "1.1"


def test_a_script_that_never_worked_can_be_run_again_once_it_is_mended(index, firstbad, folder):
    index.history(GOOD, BAD)
    result = firstbad.hunt("--python", "3.11", script="import widget\nwidgte.spin()\n")
    assert "The script itself may be at fault, at repro.py:2." in result["message"]
    (remedy,) = result["remedies"]
    (folder / "repro.py").write_text("import widget\nwidget.spin()\n")
    assert firstbad.json(*remedy["args"])["first_bad"] == "1.1"


def test_a_typo_sends_the_hunt_through_no_other_package(index, firstbad):
    index.history(GOOD, GOOD, name="gear")
    index.history(GOOD, GOOD)
    result = firstbad.run(*TRUSTED, "--python", "3.11", script=RAISES + "print(reslt)\n")
    assert result["headline"] == "Your script fails with both gear 1.0 and 1.1."
    assert "Search widget instead" in [remedy["text"] for remedy in result["remedies"]]
