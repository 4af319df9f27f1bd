"""The page about this machine."""

import ctypes
import os

import pynvml
from PySide6.QtCore import Qt

from tests.support.widget import BAD, GOOD
from tests.support.window import CONTROL, User


def test_the_machine_page_checks_and_clears(index, user):
    index.history(GOOD, BAD)
    user.start()
    user.see("widget 1.1 is the first bad release")
    user.press(Qt.Key.Key_M, CONTROL)
    machine = user.page
    user.wait(
        lambda: machine.environments.topLevelItemCount() == 2 and machine.checks.topLevelItemCount() > 3
    )
    user.click(machine.clear_button)
    user.wait(lambda: machine.environments.topLevelItemCount() == 0)


def test_the_cards_are_listed_live_and_a_variant_is_suggested(
    index, simulated_driver, folder, monkeypatch, qtbot, qapp
):
    monkeypatch.setattr(pynvml, "nvmlLib", ctypes.CDLL(str(simulated_driver), os.RTLD_LOCAL))
    monkeypatch.setattr(pynvml, "_nvmlGetFunctionPointer_cache", {})
    monkeypatch.setenv("GPU_SIM_PROCESSES", str(folder / "on-gpus"))
    index.history(GOOD, GOOD, name="torch")
    user = User(qtbot)
    user.wait(lambda: "GPU 1  Simulated RTX A6000" in user.window.sidebar.gpus.text())
    (folder / "on-gpus").write_text("1 1 2048")
    user.wait(lambda: "2048 of 49140 MiB, load 90%" in user.window.sidebar.gpus.text())
    user.paste("import torch")
    assert user.form.options.plain.box("variant").itemText(0) == "cu124  (suggested)"
    user.window.close()
