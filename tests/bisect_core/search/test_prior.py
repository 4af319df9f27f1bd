"""The prior and the cache guide the search, and the answer owes nothing to either."""

import random
from dataclasses import replace
from statistics import mean

import pytest
from packaging.version import Version

from bisect_core.model.environments import Noun
from bisect_core.planning.planner import Planner
from bisect_core.search.prior import Prior, most_installs, release_weights
from bisect_core.stages.state import Positions
from testbed.simulation import Versions
from tests.support.histories import BEHAVIOURS

ENDS = 2


def in_series(lengths, form="1.{}.{}"):
    return [form.format(minor, patch) for minor, length in enumerate(lengths) for patch in range(length)]


def some_lengths(rng):
    return [rng.randint(1, rng.choice([2, 6, 25])) for _ in range(rng.randint(2, 12))]


def with_pre_and_post_releases(rng):
    versions = in_series(some_lengths(rng))
    extras = [version + rng.choice(["a1", "rc1", ".post1"]) for version in versions if rng.random() < 0.4]
    return sorted([*versions, *extras], key=Version)


SHAPES = {
    "one long series": lambda rng: in_series([rng.randint(3, 200)]),
    "a long series among short ones": lambda rng: in_series(rng.sample([1, 1, 2, 1, 2, 1, 1, 90], 8)),
    "many short series": lambda rng: in_series([rng.randint(1, 3) for _ in range(rng.randint(5, 60))]),
    "calendar": lambda rng: in_series(some_lengths(rng), "2024.{}.{}"),
    "0.x": lambda rng: in_series(some_lengths(rng), "0.{}.{}"),
    "two parts": lambda rng: [version.removesuffix(".0") for version in in_series(some_lengths(rng))],
    "pre and post": with_pre_and_post_releases,
    "no X.Y.0": lambda rng: in_series(some_lengths(rng), "1.{}.1{}"),
}
SIX_BY_SIX = in_series([6] * 6)


def sure(versions, step, **options):
    return Versions(lambda place, _: BEHAVIOURS["B" if place >= step else "."], versions, **options)


def probed(simulation):
    return [recipe.version for recipe in simulation.log.builds]


def halving(size, step):
    """Return the installs of plain bisection, without the ends."""
    good, bad, installs = 0, size - 1, 0
    while bad - good > 1:
        middle = (good + bad) // 2
        good, bad = (good, middle) if middle >= step else (middle, bad)
        installs += 1
    return installs


@pytest.mark.parametrize(
    ("versions", "features"),
    [
        ("1.0.0 1.0.1 1.1.0 1.1.1 2.0.0", "1.1.0 2.0.0"),
        ("1.0 1.0.1 1.1 1.1.post1 1.10", "1.1 1.10"),
        ("1.0.3 1.1.0rc1 1.1.0 1.2.1 1.2.2", "1.1.0rc1 1.2.1"),
        ("2 2.0.1 1!2.0 1!2.0.1", "1!2.0"),
        ("2.0.1+cpu 2.1.0+cpu 2.1.1+cpu mine yours", "2.1.0+cpu mine yours"),
    ],
)
def test_the_first_release_of_a_series_is_its_feature_release(versions, features):
    weighted = list(zip(versions.split(), release_weights(versions.split()), strict=True))
    assert [version for version, weight in weighted[1:] if weight > 1] == features.split()


def test_feature_releases_are_suspected_first():
    outcomes = {step: sure(SIX_BY_SIX, step).finish() for step in range(6, 36, 6)}
    assert all(outcome.result.first_bad == SIX_BY_SIX[step] for step, outcome in outcomes.items())
    assert mean(outcome.installs for outcome in outcomes.values()) <= 5.6


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
def test_any_culprit_costs_at_most_two_more_installs_than_halving(shape):
    rng = random.Random(shape)
    for _ in range(20):
        versions = SHAPES[shape](rng)
        step = rng.randrange(1, len(versions))
        simulation = sure(versions, step)
        outcome = simulation.finish()
        assert (outcome.result.last_good, outcome.result.first_bad) == (versions[step - 1], versions[step])
        assert {versions[step - 1], versions[step]} <= set(probed(simulation))
        assert outcome.installs - ENDS <= halving(len(versions), step) + 2


@pytest.mark.slow
def test_no_weights_cost_any_culprit_more_than_that():
    def walk(prior, size, good, bad, spent):
        if bad - good == 1:
            assert spent <= halving(size, bad) + 2
            return
        place = prior.split(good, bad, most_installs(size - 1) - spent)
        walk(prior, size, good, place, spent + 1)
        walk(prior, size, place, bad, spent + 1)

    rng = random.Random(0)
    histories = [release_weights(shape(rng)) for shape in SHAPES.values() for _ in range(10)]
    histories += [[rng.choice([0, 1, 10, 1e9]) for _ in range(size)] for size in range(2, 70)]
    histories += [[2.0**place for place in range(size)] for size in range(2, 70)]
    for weights in histories:
        walk(Prior(weights), len(weights), 0, len(weights) - 1, 0)


def test_a_feature_release_that_does_not_install_is_not_named_on_suspicion():
    result = sure(SIX_BY_SIX, 18, untestable=[18]).finish().result
    assert (result.status, result.suspects) == ("range", ("1.3.0", "1.3.1"))


def test_a_favourite_needs_as_much_evidence_as_any_other():
    favoured, slighted = (sure(["1", "2", "3"], 1, weights=weights) for weights in ([1, 1e6, 1], [1, 1, 1e6]))
    confidences = [one.finish().result.confidence for one in (favoured, slighted)]
    assert confidences[0] == confidences[1] >= 0.99


def test_any_listing_can_name_its_favourites():
    versions = [str(place) for place in range(100)]
    simulation = sure(versions, 70, weights=[500 if version == "70" else 1 for version in versions])
    assert simulation.finish().result.first_bad == "70"
    assert probed(simulation) == ["0", "99", "69", "70"]


@pytest.mark.parametrize("other", [{"seeks_fix": True}, {"noun": Noun.NIGHTLY}])
def test_only_a_regression_among_releases_is_looked_for_by_version(other):
    listing = sure(SIX_BY_SIX, 1).log.listing
    assert Positions(listing).prior.beside_favourites(0, 11) == [5, 6]
    assert Positions(replace(listing, **other)).prior.beside_favourites(0, 11) == []


def test_several_workers_share_out_the_feature_releases():
    simulation = sure(in_series([12] * 3), 24, slots=4)
    assert simulation.finish().result.first_bad == "1.2.0"
    assert probed(simulation)[ENDS:] == ["1.0.11", "1.1.0", "1.1.11", "1.2.0"]


def test_the_prior_also_guides_a_hunt_that_has_to_find_its_good_end():
    versions = in_series([20] * 3)
    simulation = sure(versions, 40, good=None)
    assert simulation.finish().result.first_bad == "1.2.0"
    assert set(probed(simulation)[-2:]) == {"1.1.19", "1.2.0"}
    assert len(probed(simulation)) == 8


def test_cached_environments_are_tried_before_any_install():
    versions = [str(place) for place in range(64)]
    simulation = sure(versions, 41, cached=[0, 63, 5, 39, 43])
    outcome = simulation.finish()
    assert (outcome.result.first_bad, outcome.installs) == ("41", 2)


def test_a_hunt_stays_right_if_the_cache_changes_at_every_resume():
    rng = random.Random(0)
    for step in (6, 7, 23):
        simulation = sure(SIX_BY_SIX, step)
        recipes = [candidate.recipe for candidate in simulation.log.listing.candidates]
        while needs := Planner(simulation.log).plan(ready=rng.sample(recipes, 4)).needs:
            simulation.carry_out(needs[0])
        assert simulation.finish().result.first_bad == SIX_BY_SIX[step]


def test_the_first_install_is_foreseen_and_later_ones_are_guesses():
    simulation = sure(SIX_BY_SIX, 12)
    ahead = [recipe.version for recipe in simulation.plan().likely]
    plans = [simulation.take_a_step() for _ in range(30)]
    assert ahead == probed(simulation)[1:3]
    assert {recipe.version for plan in plans for recipe in plan.likely} == set(ahead)
    assert set(probed(simulation)[3:]) <= {recipe.version for plan in plans for recipe in plan.guesses}
    assert sure(SIX_BY_SIX, 12, cached=[9]).plan().likely == (simulation.log.listing.candidates[-1].recipe,)


def test_both_sides_of_a_lone_favourite_are_installed_together():
    simulation = sure(["1.0.0", "1.0.1", "1.0.2", "1.0.3", "1.1.0", "1.1.1", "1.1.2"], 4)
    plans = [simulation.take_a_step() for _ in range(30)]
    first, second = probed(simulation)[2:]
    at_the_first = next(plan for plan in plans if plan.needs and plan.needs[0].recipe.version == first)
    assert [recipe.version for recipe in at_the_first.likely] == [second]
