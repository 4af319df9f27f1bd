"""Freeze files are read as people and their tools save them."""

import pytest

from app.inputs import freezes
from app.inputs.freezes import Pin


def read(folder, text, encoding="utf-8"):
    (folder / "gööd one.txt").write_bytes(text.encode(encoding))
    return freezes.read("gööd one.txt", str(folder), "good")


@pytest.mark.parametrize(
    "text",
    [
        "gear==1.0\nMy_Bolt==2.0 \\\n  --hash=sha256:00\npip==24.0\n",
        "Package Version\n------- -------\ngear    1.0\nMy_Bolt 2.0     /home/me/bolt\n",
        "# Name Version Build Channel\ngear 1.0 py_0 conda-forge\nmy-bolt 2.0 py_0 pkgs/main\n",
        "gear=1.0=py_0\nmy_bolt @ file:///gone/my_bolt-2.0-py3-none-any.whl\n",
        "-c limits.txt\ngear===1.0\n# Editable install with no version control (my-bolt==2.0)\n-e /gone/bolt\n",
    ],
    ids=["freeze", "pip list", "conda list", "conda export", "editable"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_each_form_gives_the_same_pins(tmp_path, text, encoding):
    freeze = read(tmp_path, text.replace("\n", "\r\n"), encoding)
    assert freeze.pins == [Pin("gear", "1.0"), Pin("my-bolt", "2.0")]
    assert freeze.unreadable == []


def test_a_checkout_keeps_its_subfolder_and_loses_its_login(tmp_path):
    freeze = read(tmp_path, "-e git+https://me:secret@example.org/w@abc#egg=widget&subdirectory=py\n???\n")
    assert freeze.pins == [Pin("widget", url="git+https://example.org/w@abc#subdirectory=py")]
    assert freeze.unreadable == ["???"]
