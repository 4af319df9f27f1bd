import itertools
import os

import pytest

from envs.run.mirror.places import HOME_VARIABLES
from tests.support.hooked import hooked_environment
from tests.support.mirrors import Slot


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    return hooked_environment(tmp_path_factory.mktemp("environment"))


@pytest.fixture
def users_home(tmp_path, home, monkeypatch):
    path = tmp_path / "home"
    path.mkdir()
    for name in list(os.environ):
        if name in HOME_VARIABLES or name.startswith(("HF_", "TORCH_", "KERAS_", "PYTHONPATH")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(path))
    monkeypatch.setenv("USERPROFILE", str(path))
    return path


@pytest.fixture
def work(users_home):
    path = users_home / "prøject" / "work"
    path.mkdir(parents=True)
    return path


@pytest.fixture
def new_slot(environment, tmp_path, work):
    numbers = itertools.count()

    def make(folder=work, environment=environment, **options):
        return Slot(environment, tmp_path / f"scrätch {next(numbers)}", folder, **options)

    return make
