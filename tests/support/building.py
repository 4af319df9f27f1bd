"""Builds environments in the test's own process."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from bisect_core.model.environments import Recipe
from bisect_core.model.request import Indexes, Request, Setup, Target
from envs.indexes import pip_config
from envs.install import pythons
from envs.provider import Provider
from envs.system.processes import ignore
from envs.system.stopping import Stop

MEGABYTES = {"data.txt": "x" * 2_000_000}  # the files of a wheel that is large enough to count


@contextmanager
def provider_of_widget(requirements=(), **indexes):
    """Provide what a new hunt of widget would have."""
    config = pip_config.load()
    request = Request(
        target=Target("widget"),
        setup=Setup(requirements=tuple(requirements)),
        indexes=config.complete(Indexes(**indexes)),
    )
    with closing(Provider(request, pythons.available(sys.executable), config)) as provider:
        yield provider


def build_all(provider, *versions):
    """Build these versions at once."""

    def build(version):
        return provider.build(Recipe(version, tuple(provider.pythons)), Stop(), ignore)

    with ThreadPoolExecutor() as pool:
        builds = list(pool.map(build, versions))
    assert [one.error for one in builds] == [None] * len(versions)
    return builds


def source_in(provider, build, package):
    with provider.open(build, Stop(), ignore) as (environment, _):
        return (environment.site / package / "__init__.py").read_text()
