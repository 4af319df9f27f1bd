"""A machine whose driver supports CUDA 12.4, and whose pip knows a site with variants."""

import ctypes
import os

import pynvml
import pytest

from tests.support.variant_site import VariantSite


@pytest.fixture
def site(home, gpus, simulated_driver, monkeypatch):
    monkeypatch.setattr(pynvml, "nvmlLib", ctypes.CDLL(str(simulated_driver), os.RTLD_LOCAL))
    monkeypatch.setattr(pynvml, "_nvmlGetFunctionPointer_cache", {})
    served = VariantSite(home)
    monkeypatch.setenv("PIP_INDEX_URL", served.url)
    yield served
    served.close()
