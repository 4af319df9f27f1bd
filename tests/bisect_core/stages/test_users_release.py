"""With no bad end, the release that the user has installed is tried when the newest is good."""

from dataclasses import replace

import pytest

from bisect_core.model.environments import Imports
from testbed.simulation import Simulation
from tests.support.users_environment import install_for_user
from tests.support.widget import BAD, GOOD

SIZE = 200
BROKEN = (41, 42)  # too few for a sample to hit them
FAILS = {"exit_status": 1}


def hunt(ending, installed="42", **options):
    simulation = Simulation(
        lambda place, _: ending if place in BROKEN else {}, SIZE, **{"bad": None, **options}
    )
    imports = Imports(users_versions={"demo": installed})
    simulation.log.listing = replace(simulation.log.listing, imports=imports)
    return simulation.finish().result


@pytest.mark.parametrize("good", ["0", None])
@pytest.mark.parametrize(("ending", "metric"), [(FAILS, None), ({"seconds": 0.5}, "time")])
def test_a_bug_that_has_come_and_gone_is_found_from_it(good, ending, metric):
    result = hunt(ending, good=good, metric=metric)
    assert (result.status, result.first_bad) == ("found", "41")
    assert "The newest release, 199, is good, so the search began at the installed 42" in result.message


@pytest.mark.slow
def test_other_output_is_found_from_it_too():
    assert hunt({"stdout": "2\n"}).first_bad == "41"
    assert "41" in hunt({"stdout": "2\n"}, good=None).message


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"installed": "50"}, {"installed": "900"}, {"untestable": [42]}])
@pytest.mark.parametrize("good", ["0", None])
def test_one_that_is_good_or_cannot_be_tested_is_blamed_for_nothing(good, options):
    assert hunt(FAILS, good=good, **options).status == "no-difference"


def test_a_bad_end_that_was_named_is_not_second_guessed():
    assert hunt(FAILS, bad=str(SIZE - 1)).status == "no-difference"


def test_a_script_alone_is_followed_to_the_package_whose_installed_version_is_bad(index, firstbad, folder):
    index.publish("gear", "1.0", GOOD, days_ago=70)
    index.publish("gear", "1.1", GOOD, days_ago=1)
    index.history(GOOD, BAD, GOOD)
    install_for_user(folder / ".venv", "gear", "1.1")
    install_for_user(folder / ".venv", "widget", "1.1")
    result = firstbad.run("--quick", script="import gear, widget\ngear.spin(); gear.spin()\nwidget.spin()")
    assert (result["blame"]["package"], result["first_bad"]) == ("widget", "1.1")
    assert "Also installed, for the script's imports: gear." in result["message"]
