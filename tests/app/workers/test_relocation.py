"""What travels to a worker follows from how each option is declared."""

from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import pytest

from app.workers import messages, relocation
from app.workers.remote import RemoteWorker
from app.workers.server import Session
from bisect_core.model.options import Option, Section, Travel, options_of, texts_in, with_values
from bisect_core.model.request import Request, Script, Workload
from envs.indexes.pip_config import local_path
from envs.system.stopping import Stop


@dataclass(frozen=True)
class NewGroup:
    datasets: Annotated[tuple[str, ...], Option(travel=Travel.WITH_ITS_FILES)] = ()
    remark: Annotated[str, Option()] = ""


@dataclass(frozen=True)
class WiderRequest(Request):
    new: Annotated[NewGroup, Section.RUN] = field(default_factory=NewGroup)


class DirectChannel:
    """Leads to a real session in this process."""

    name = "there"

    def __init__(self):
        self.session = Session()

    def call(self, message, stop, on_answer):
        self.session.handle(messages.decode_message(message), lambda one: on_answer(messages.encode(one)))

    def ping(self):
        self.session.keep_alive()

    def close(self):
        self.session.close()


@pytest.fixture
def worker(home):
    with closing(RemoteWorker(DirectChannel(), Request(), Stop())) as connected:
        yield connected


@pytest.fixture
def work(tmp_path):
    folder = tmp_path / "my wørk"
    (folder / "data").mkdir(parents=True)
    (folder / "data/table.csv").write_text("1,2")
    return folder


def test_a_new_option_travels_as_it_is_declared(worker, work, home):
    url = (work / "data").as_uri()
    request = WiderRequest(workload=Workload(folder=str(work)), new=NewGroup((url,), url))
    there, moved = relocation.relocate(request, worker, Stop())
    copy = local_path(there.new.datasets[0])
    assert copy.is_relative_to(home)
    assert (copy / "table.csv").read_text() == "1,2"
    assert moved == {url: copy.as_uri()}
    assert there.new.remark == url


def test_every_option_that_names_files_leads_to_their_copies(worker, work):
    url = (work / "data").as_uri()
    values = {}
    for one in options_of(Request()):
        if one.option.travel is Travel.WITH_ITS_FILES:
            in_its_shape = {tuple: (url,), dict: {"index": (url,)}}
            values[one.name] = in_its_shape.get(type(one.value_in(Request())), url)
    assert {"find_links", "requirements", "versions", "nightly_index"} <= values.keys()

    request = with_values(Request(workload=Workload(folder=str(work))), values)
    there, moved = relocation.relocate(request, worker, Stop())
    for one in options_of(there):
        if one.name in values:
            assert list(texts_in(one.value_in(there))) == [moved[url]], one.name


def test_the_script_and_its_folder_keep_their_places_to_each_other(worker, work, home):
    (work / "scripts").mkdir()
    script = Script("repro.py", "open('data/table.csv')", str(work / "scripts/repro.py"))
    there, _ = relocation.relocate(Request(workload=Workload(str(work), script)), worker, Stop())
    folder = Path(there.workload.folder)
    assert folder.is_relative_to(home)
    assert (folder / "data/table.csv").read_text() == "1,2"
    assert (folder / "scripts").is_dir()
    assert there.workload.script.path == str(folder / "scripts/repro.py")


def test_an_index_that_no_index_rules_out_is_not_sent(worker, work):
    values = {"folder": str(work), "index_url": (work / "data").as_uri(), "no_index": True}
    _, moved = relocation.relocate(with_values(Request(), values), worker, Stop())
    assert moved == {}
