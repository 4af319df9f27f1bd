"""The specifier that avoids the bad releases."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from bisect_core.candidates.specifiers import specifier
from bisect_core.model.runs import Verdict
from testbed.simulation import ReleaseHistory
from tests.support.histories import backported


@pytest.mark.slow
@given(st.lists(st.text("gb", min_size=1, max_size=6), min_size=1, max_size=4), st.data())
def test_the_specifier_never_admits_a_release_seen_to_be_bad(branches, data):
    truth = backported(["g" + branches[0] + "b", *branches[1:]])
    bad_end = data.draw(st.sampled_from([version for version, (_, is_bad) in truth.items() if is_bad]))
    result = ReleaseHistory(truth, "1.0.0", bad_end).finish().result
    admitted = SpecifierSet(result.specifier)
    assert truth[result.first_bad][1]
    assert not (result.first_fixed and truth[result.first_fixed][1])
    for probe in result.probes:
        assert (probe.candidate in admitted) != truth[probe.candidate][1], probe


@given(st.dictionaries(st.integers(0, 11), st.sampled_from(Verdict)), st.integers(0, 11))
def test_any_verdicts_give_a_specifier_that_agrees_with_them(seen, bad):
    versions = list(
        map(Version, "1.0 1.0.1 1.0.2 1.1rc1 1.1 1.1.post1 1.1.1+cpu 2.0.dev1 2.0 2.0.1 2.0.2 1!0.1".split())
    )
    seen[bad] = Verdict.BAD
    admitted = SpecifierSet(specifier(versions, seen), prereleases=True)
    for place, verdict in seen.items():
        assert verdict is Verdict.SKIP or (versions[place] in admitted) == (verdict is Verdict.GOOD)
