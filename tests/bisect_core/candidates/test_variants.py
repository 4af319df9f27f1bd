"""Which variants a driver can run, and which are used."""

import pytest

from bisect_core.candidates import variants
from bisect_core.model.environments import Package, variant_in

NAMES = ["cpu", "cu92", "cu102", "cu118", "cu121", "cu124", "cu126", "cu128", "cu130", "rocm6.4"]


@pytest.mark.parametrize(
    ("driver", "fitting"),
    [
        ((12, 4), "cu124 cu121 cu126 cu128 cu118 cu102 cu92"),
        ((11, 4), "cu118 cu102 cu92"),
        ((10, 1), "cu92"),
    ],
)
def test_a_driver_runs_later_minors_from_cuda_11_on(driver, fitting):
    assert variants.fitting_variants(NAMES, driver) == fitting.split()


@pytest.mark.parametrize(
    ("packages", "cuda"),
    [
        ({"nvidia-cuda-runtime-cu12": "12.6.77", "nvidia-cudnn-cu12": "9.5.1.17"}, (12, 6)),
        ({"cuda-toolkit": "13.0.2", "nvidia-cufft": "12.0.0.61"}, (13, 0)),
        ({"nvidia-cudnn-cu13": "9.20.0.48"}, (13, 0)),
        ({"nvidia-ml-py": "13.580.82"}, None),
    ],
)
def test_the_cuda_of_a_wheel(packages, cuda):
    assert variants.cuda_among([Package(*pair) for pair in packages.items()]) == cuda


def test_the_variant_that_reaches_furthest_goes_before_the_preferred_one():
    offers = [{"a", "b"}, set(), {"b", "c"}, {"a", "c"}, {"a", "c"}]
    assert variants.cover(offers, ["a", "b", "c"]) == ["b", None, "b", "a", "a"]


def test_a_commit_in_a_version_is_no_variant():
    assert [variant_in(one) for one in ("3.0+git1234abc", "2.5+rocm6.2.4", "2.5")] == [
        "",
        "rocm6.2.4",
        "",
    ]
