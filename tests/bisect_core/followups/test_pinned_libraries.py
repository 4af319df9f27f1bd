"""Each release of torch pins its CUDA libraries and Triton, so they change with it."""

import pytest

from bisect_core.model.environments import Candidate, Metadata, Recipe
from bisect_core.model.result import Blame
from testbed.simulation import PYTHONS
from tests.support.stacks import NEWEST, Stack

CUDNN = "nvidia-cudnn-cu12"
LIBRARIES = ["nvidia-cublas-cu12", CUDNN, "nvidia-nccl-cu12", "triton"]


class Torch(Stack):
    """A hunt between two releases of torch, which pin release 0 and release 5 of every library."""

    def __init__(self, causes, **ties):
        super().__init__(["torch", *LIBRARIES], causes, **ties)
        ends = tuple(Candidate(Recipe(str(at), PYTHONS)) for at in (0, NEWEST))
        self._begin(ends, {"package": "torch", "good": "0", "bad": str(NEWEST)})

    def place_of(self, recipe):
        if recipe.held:
            return super().place_of(recipe)
        return tuple((name, int(recipe.version)) for name in sorted(["torch", *LIBRARIES]))

    def _contents(self, recipe):
        version = dict(self.place_of(recipe))["torch"]
        pins = Metadata(tuple(f"{name}=={version}" for name in LIBRARIES))
        return super()._contents(recipe) | {"metadata": {"torch": pins}}


# As the real one does, this torch may refuse a cuDNN that is older than its own.
@pytest.mark.slow
@pytest.mark.parametrize("capped", [(), [(CUDNN, "torch")]])
@pytest.mark.parametrize("library", [CUDNN, "triton"])
def test_a_pinned_library_is_blamed_down_to_its_release(library, capped):
    result = Torch([{library: 3}], capped=capped).finish().result
    assert (result.first_bad, result.blame) == ("5", Blame(library, "2", "3"))


@pytest.mark.parametrize("capped", [(), [(CUDNN, "torch")]])
def test_torch_is_blamed_once_its_libraries_are_cleared(capped):
    outcome = Torch([{"torch": 5}], capped=capped).finish()
    assert outcome.result.blame == Blame("torch", "0", "5")
    assert "are not the cause" in outcome.result.message
    assert outcome.installs <= 5


def test_a_library_that_does_harm_only_with_the_new_torch():
    result = Torch([{"torch": 5, "triton": 3}]).finish().result
    assert result.blame is None
    assert {blame.package for blame in result.blamed_together} == {"torch", "triton"}


def test_only_what_cannot_run_apart_is_left_in_doubt():
    result = Torch([{"triton": 3}], unspoken=[("torch", "triton")]).finish().result
    assert result.blame is None
    assert "cannot be tested apart from triton 0 → 5, so" in result.message
