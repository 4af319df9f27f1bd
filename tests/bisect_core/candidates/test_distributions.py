"""The table of well-known distributions."""

import sys

import pytest
from packaging.utils import canonicalize_name

from bisect_core.candidates.distribution_table import NAMED_AS_THEIR_MODULE, PROVIDERS_OF_MODULE
from bisect_core.candidates.distributions import WELL_KNOWN, corrections_of, distribution_of, is_standard


def test_every_name_is_canonical_and_no_module_is_listed_twice():
    assert {name for name in WELL_KNOWN if name != canonicalize_name(name)} == set()
    modules = {name.replace("-", "_") for name in NAMED_AS_THEIR_MODULE}
    assert modules.isdisjoint(PROVIDERS_OF_MODULE)
    assert modules.isdisjoint(sys.stdlib_module_names)


def test_the_innermost_package_that_is_listed_decides():
    assert distribution_of("mpl_toolkits.basemap.cm") == "basemap"
    assert distribution_of("mpl_toolkits.mplot3d") == "matplotlib"
    assert distribution_of("zope.event.classhandler") == "zope-event"


def test_a_module_of_any_python_is_standard_unless_a_distribution_stands_in_for_it():
    assert all(map(is_standard, ["os.path", "imp", "tomllib", "annotationlib"]))
    assert not is_standard("distutils")


@pytest.mark.parametrize(
    ("module", "first"),
    [("nunpy", ["numpy"]), ("pnadas", ["pandas"]), ("pil", []), ("numpy", []), ("widget", [])],
)
def test_a_misspelling_is_corrected(module, first):
    assert corrections_of(module)[:1] == first
