"""Which nightlies are tested, and with which companions."""

import sys
from contextlib import closing

import pytest
from packaging.version import Version

from app.hunt.replies import Replier
from bisect_core.candidates.nightlies import variant_of
from bisect_core.model.environments import Build, Candidate, Listing, Metadata, Package, Recipe
from bisect_core.model.errors import Unavailable
from bisect_core.model.lookups import Nightlies, ReleasesOf, Reply
from bisect_core.model.options import with_values
from bisect_core.model.request import Request
from envs.indexes import pip_config
from envs.install import pythons
from envs.projects.companions import of_another_night
from envs.provider import Provider
from envs.system.processes import ignore
from envs.system.stopping import Stop
from testbed.simulation import PYTHONS, Simulation
from tests.support.widget import BAD, GOOD

RUNTIME = "nvidia-cuda-runtime-cu12"
ELSEWHERE = "py3-none-macosx_11_0_arm64" if sys.platform == "linux" else "py3-none-manylinux_2_28_x86_64"


def request_for(index, **options):
    return with_values(Request(), {"package": "widget", "index_url": index.url, **options})


def replier(index, **options):
    own = Listing((Candidate(Recipe("1.1", PYTHONS)),))
    return Replier(request_for(index, **options), own, [pythons.named(sys.executable)], Stop())


def build_of(index, feed, version):
    python = pythons.named(sys.executable)
    recipe = Recipe(version, (python.series,), index=feed.url)
    with closing(Provider(request_for(index), {python.series: python}, pip_config.load())) as provider:
        return provider.build(recipe, Stop(), ignore)


def describe_widget(home, text):
    (home / "projects").mkdir(parents=True)
    (home / "projects/widget.toml").write_text(text)


def with_runtime(version, runtime, name=RUNTIME):
    packages = (Package("demo", version), Package(name, runtime))
    return {"packages": packages, "metadata": {"demo": Metadata((f"{name}=={runtime}",))}}


@pytest.mark.parametrize(
    ("contents", "variant"),
    [
        (with_runtime("2.9.0", "12.8.90"), "cu128"),
        (with_runtime("2.14.0", "13.0.3.0", "cuda-toolkit"), "cu130"),
        (with_runtime("2.9.0+rocm6.4", "1.0", "other"), "rocm6.4"),
        (with_runtime("3.0+gitabcdef12", "1.0", "other"), None),
        (with_runtime("2.9.0", "12.8.90") | {"metadata": {}}, None),  # another package brought it
    ],
)
def test_the_variant_of_a_release(contents, variant):
    assert variant_of(Build(Recipe("", PYTHONS), 0, **contents), "demo") == variant


def test_a_release_from_the_main_index_gets_the_nightlies_of_its_cuda(index, feed, firstbad):
    index.publish("nvidia_cuda_runtime_cu12", "12.6.77", days_ago=900)
    index.history(GOOD, BAD, requires=[f"{RUNTIME}==12.6.77"])
    for day in (1, 2, 3):
        night = f"1.1.dev2026100{day}"
        feed.publish("widget", f"{night}+cu126", BAD if day > 1 else GOOD, requires=[f"{RUNTIME}==12.6.77"])
        feed.publish("widget", f"{night}+cpu", GOOD)
    result = firstbad.hunt("--nightly-index", feed.url)
    assert result["nightlies"] == ["1.1.dev20261001+cu126", "1.1.dev20261002+cu126"]


def test_only_this_platforms_nightlies_of_one_variant_are_listed(index, feed, home):
    describe_widget(home, f'nightly_index = "{feed.url}"')
    feed.publish("widget", "1.1.dev20261001+cpu")
    for day in (1, 2):
        feed.publish("widget", f"1.1.dev2026100{day}", tag=ELSEWHERE)

    listed = replier(index).reply(Nightlies()).listing
    assert [candidate.label for candidate in listed.candidates] == ["1.1.dev20261001+cpu"]
    reply = replier(index).reply(Nightlies(variant="cu124"))
    assert not reply.listing.candidates
    assert "no nightly of widget for cu124" in reply.problem
    assert replier(index, nightly_index=feed.url).reply(Nightlies(variant="cu124")).listing.candidates


def test_a_projects_feed_that_lacks_the_package_asks_for_no_password(index, feed, home):
    describe_widget(home, f'nightly_index = "{feed.url}"')
    assert "no nightly of widget" in replier(index).reply(Nightlies()).problem
    assert "password" in replier(index, nightly_index=feed.url).reply(Nightlies()).problem


def test_a_resumed_hunt_lists_a_dependency_that_the_feed_lacks(index, feed, home):
    index.publish("gear", "1.0")
    feed.publish("widget", "1.1")
    assert replier(index, extra_index_urls=(feed.url,)).reply(ReleasesOf("gear")).listing.candidates


def test_a_nightly_that_does_not_resolve_is_told_from_a_lapsed_password(index, feed, home):
    feed.publish("widget", "1.1.dev20261001", requires=["nonexistent"])
    assert "does not install" in build_of(index, feed, "1.1.dev20261001").error
    feed.login = "ann:changed"
    with pytest.raises(Unavailable, match="password"):
        build_of(index, feed, "1.1.dev20261001")


def test_a_feed_gives_its_own_build_of_a_release_or_none(index, feed, home):
    index.publish("gear", "1.0")
    index.history(GOOD, GOOD, GOOD)
    feed.publish("widget", "1.0+cu126", requires=["gear"])
    feed.publish("widget", "1.1+cu126", requires=["gear>1"])
    assert {one.version for one in build_of(index, feed, "1.0").packages} == {"1.0", "1.0+cu126"}
    assert build_of(index, feed, "1.1").error
    assert build_of(index, feed, "1.2").error


def test_a_nightly_gets_the_library_and_the_plug_in_of_its_own_night(index, feed, home):
    """In the shape of JAX, which accepts any earlier ones."""
    describe_widget(home, 'companions = ["lib<={version}"]')
    for name in ("lib", "plugin"):
        index.publish(name, "1.0")
    for day in (1, 2, 3):
        night = f"1.1.dev2026100{day}"
        feed.publish("widget", night, requires=[f"lib>=1.0,<={night}", f"plugin>=1.0,<={night}"])
        feed.publish("lib", night)
        if day != 2:
            feed.publish("plugin", night)
    assert {one.version for one in build_of(index, feed, "1.1.dev20261001").packages} == {"1.1.dev20261001"}
    assert "plugin" in build_of(index, feed, "1.1.dev20261002").error


def test_a_listed_companion_goes_by_its_line(home):
    describe_widget(home, 'companions = ["Widget_Lib<={version}", "audio>=0.dev0"]')
    others = [Package("widget-lib", "1.0"), Package("audio", "1.1.dev20261002")]
    pins = of_another_night(Package("widget", "1.1.dev20261001+cpu"), others)
    assert pins == ["widget-lib==1.1.dev20261001"]


class ChangeOfCuda(Simulation):
    """Release 0 is a cu126 build. Release 1 and the nightlies before it are cu128 builds."""

    def __init__(self, first_bad):
        def runs(version, _):
            return {"exit_status": int(version >= Version(first_bad))}

        def builds(recipe):
            return with_runtime(recipe.version, "12.6.77" if recipe.version == "0" else "12.8.90")

        super().__init__(runs, 2, builds=builds, nightly_index="nightlies")

    def place_of(self, recipe):
        return Version(recipe.version)

    def look_up(self, lookup):
        recipes = [Recipe(f"1.dev{day}+{lookup.variant}", PYTHONS) for day in (1, 2, 3)]
        return Reply(lookup, listing=Listing(tuple(map(Candidate, recipes))))


def test_a_change_of_variant_is_not_taken_for_the_first_nightlys():
    assert ChangeOfCuda("1.dev2").finish().result.nightlies == ("1.dev1+cu128", "1.dev2+cu128")
    result = ChangeOfCuda("1.dev1").finish().result
    assert result.nightlies is None
    assert "they are cu128 builds" in result.message
