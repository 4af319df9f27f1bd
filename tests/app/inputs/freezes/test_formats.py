"""Each kind of file is read as its tool writes it, and as people save it."""

import json

import pytest

from app.inputs import freezes
from app.inputs.freezes.pins import Origin, Pin
from app.inputs.ranges.freeze_contents import chosen_pins
from bisect_core.model.errors import Problem
from tests.support.lock_files import FORMATS


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "gööd one").write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        return freezes.read("gööd one", str(tmp_path), "good")

    return read


def chosen(freeze, python="3.11.0", wanted=()):
    return {pin.name: pin.url or pin.version + pin.specifier for pin in chosen_pins(freeze, python, wanted)}


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_each_format_gives_the_same_pins_whatever_its_name(read, name, encoding):
    versions = {"gear": "1.0", "my-bolt": "2.10"}
    freeze = read(FORMATS[name](versions).replace("\n", "\r\n"), encoding)
    assert (chosen(freeze), freeze.unreadable) == (versions, [])


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_as_it_is_copied_from_an_issue_or_a_terminal(read, name):
    first, rest = (FORMATS[name]({"gear": "1.0"}) + "\n").split("\n", 1)
    freeze = read(f"```text\n\x1b[1m{first}\x1b[0m\n{rest}```\n".replace(" ", "\N{NO-BREAK SPACE}"))
    assert (chosen(freeze), freeze.unreadable) == ({"gear": "1.0"}, [])


def test_what_is_no_name_of_a_package_is_not_looked_up(read):
    freeze = read(json.dumps([{"name": name, "version": "1"} for name in ("gear", "~umpy", "../x", "")]))
    assert (chosen(freeze), freeze.unreadable) == ({"gear": "1"}, ["~umpy", "../x", ""])


def test_a_checkout_keeps_its_subfolder_and_loses_its_login(read):
    freeze = read("-e git+https://me:secret@example.org/w@abc#egg=widget&subdirectory=py\n???\n")
    assert freeze.pins == [Pin("widget", url="git+https://example.org/w@abc#subdirectory=py")]
    assert freeze.unreadable == ["???"]


@pytest.mark.parametrize(
    ("text", "origin"),
    [
        ("# Editable install with no version control (shop==2.0)\n-e /gone/shop\n", Origin.OUT_OF_REACH),
        ("Package Version Editable project location\nshop 2.0 /gone/shop\n", Origin.OUT_OF_REACH),
        ('[{"name": "shop", "version": "2.0", "editable_project_location": "/gone"}]', Origin.OUT_OF_REACH),
        ("shop 2.0 dev_0 <develop>\n", Origin.OUT_OF_REACH),
        ("shop @ https://example.org/shop-2.0-py3-none-any.whl?token=hunter22\n", Origin.OUT_OF_REACH),
        ("shop @ file:///gone/shop\n", Origin.OUT_OF_REACH),
        ("shop @ file:///gone/shop-2.0-py3-none-any.whl\n", Origin.INDEX),
        ("shop @ file:///croot/shop_1700000000/work\n", Origin.INDEX),
    ],
)
def test_no_index_stands_in_for_a_project_of_the_users(read, text, origin):
    ((name, url, found),) = [(pin.name, pin.url, pin.origin) for pin in read(text).pins]
    assert (name, url, found) == ("shop", "", origin)


UV_LOCK = """version = 1
requires-python = ">=3.9"
package = [
  { name = "click", version = "8.1", source = { registry = "https://example.org/simple" }, dependencies = [
    { name = "colorama", marker = "sys_platform == 'never'" } ] },
  { name = "click", version = "8.2", source = { registry = "https://example.org/simple" } },
  { name = "colorama", version = "0.4" },
  { name = "docs", version = "1" },
  { name = "fork", version = "2", source = { git = "https://me:pw@example.org/f?subdirectory=py&rev=v2#abc" } },
  { name = "http", version = "3", optional-dependencies = { socks = [{ name = "socks" }] } },
  { name = "socks", version = "1" },
  { name = "tester", version = "7" },
  { name = "torch", version = "2+cpu" },
  { name = "torch", version = "2+cu1" },
  { name = "gone", version = "1", source = { editable = "libs/gone" } },
  { name = "shop", version = "0.1", source = { virtual = "." }, dependencies = [
    { name = "click", version = "8.1", marker = "python_full_version < '3.10'" },
    { name = "click", version = "8.2", marker = "python_full_version >= '3.10'" },
    { name = "fork" }, { name = "gone" }, { name = "http", extra = ["socks"] },
  ], dev-dependencies = { dev = [{ name = "tester" }], docs = [{ name = "docs" }] }, optional-dependencies = { cpu = [
    { name = "torch", version = "2+cpu", marker = "extra == 'extra-4-shop-cpu'" } ], gpu = [
    { name = "torch", version = "2+cu1" }, { name = "colorama" } ] } },
]
"""


def test_uv_lock_is_walked_for_one_interpreter_and_the_extras_that_are_wanted(read):
    freeze = read(UV_LOCK)
    fork = "git+https://example.org/f@abc#subdirectory=py"
    usual = {"click": "8.2", "fork": fork, "gone": "1", "http": "3", "socks": "1", "tester": "7"}
    assert chosen(freeze) == usual
    assert chosen(freeze, "3.9.1") == {**usual, "click": "8.1"}
    assert chosen(freeze, wanted=["torch", "docs"]) == {**usual, "torch": "2+cpu", "docs": "1"}
    assert [pin.name for pin in freeze.pins if pin.origin is Origin.OUT_OF_REACH] == ["gone"]
    assert (freeze.requires_python, freeze.index_urls) == (">=3.9", ["https://example.org/simple"])


def poetry_entry(name, version, *more):
    return "\n".join(["[[package]]", f'name = "{name}"', f'version = "{version}"', *more, ""])


def test_poetry_lock_has_markers_by_group(read):
    freeze = read(
        poetry_entry("click", "8.1", 'groups = ["main"]', "markers = \"python_version == '3.9'\"")
        + poetry_entry("click", "8.2", 'groups = ["main"]', "markers = \"python_version > '3.9'\"")
        + poetry_entry("both", "1", 'groups = ["main", "dev"]', "markers = {main = \"os_name == 'no'\"}")
        + poetry_entry("other", "1", 'groups = ["main"]', "markers = {main = \"os_name == 'no'\"}")
        + poetry_entry("fast", "1", 'groups = ["main"]', "markers = \"extra == 'speed'\"")
        + poetry_entry(
            "fork", "1", 'source = {type = "git", url = "git@example.org:f.git", resolved_reference = "abc"}'
        )
        + '[extras]\nspeed = ["fast"]\n[metadata]\npython-versions = "^3.9"\n'
    )
    usual = {"click": "8.2", "both": "1", "fork": "git+ssh://git@example.org/f.git@abc"}
    assert (chosen(freeze), chosen(freeze, wanted=["fast"])) == (usual, {**usual, "fast": "1"})
    assert freeze.requires_python == ">=3.9,<4"


def test_an_older_poetry_lock_has_markers_on_its_edges(read):
    freeze = read(
        poetry_entry(
            "tester",
            "7",
            "[package.dependencies]",
            'tomli = {version = ">=1", markers = "python_version < \'3.11\'"}',
            'Num = [{version = "^1.2", markers = "python_version < \'3.11\'"}, {version = ">=2", markers = "python_version >= \'3.11\'"}]',
        )
        + poetry_entry("tomli", "2")
        + poetry_entry("num", "1.26")
        + poetry_entry("num", "2.1")
        + poetry_entry("fast", "1", "optional = true")
        + '[extras]\nspeed = ["fast"]\n'
    )
    assert chosen(freeze) == {"tester": "7", "num": "2.1"}
    assert chosen(freeze, "3.10.0", ["fast"]) == {"tester": "7", "num": "1.26", "tomli": "2", "fast": "1"}


def test_pylock_has_groups_and_the_wheels_of_one_interpreter(read):
    text = 'lock-version = "1.0"\ncreated-by = "x"\ndefault-groups = ["main"]\nextras = ["speed"]\n'
    for name, marker in [("a", "'main' in dependency_groups"), ("b", "'speed' in extras")]:
        wheel = f'{{url = "https://example.org/{name}-1-cp39-cp39-win32.whl", hashes = {{md5 = "0"}}}}'
        text += f'[[packages]]\nname = "{name}"\nmarker = "{marker}"\nwheels = [{wheel}]\n'
    freeze = read(text)
    assert (chosen(freeze), chosen(freeze, wanted=["b"])) == ({"a": "1"}, {"a": "1", "b": "1"})
    assert freeze.python == "3.9"


def test_pipfile_lock_has_categories_and_variables_in_its_sources(read, monkeypatch):
    monkeypatch.setenv("LOGIN", "me:pw")
    meta = {"requires": {"python_version": "3.10"}, "sources": [{"url": "https://${LOGIN}@example.org/s"}]}
    default = {"a": {"version": "==1"}, "win": {"version": "==1", "markers": "os_name == 'no'"}}
    table = {
        "_meta": meta,
        "default": default,
        "develop": {"b": {"version": "==2"}},
        "docs": {"c": {"version": "==3"}},
    }
    freeze = read(json.dumps(table))
    assert (chosen(freeze), chosen(freeze, wanted=["c"])["c"]) == ({"a": "1", "b": "2"}, "3")
    assert (freeze.python, freeze.index_urls) == ("3.10", ["https://me:pw@example.org/s"])


def test_an_environment_yml_that_a_person_wrote(read):
    specs = ["python=3.10", "numpy=1.26", "pandas >=2, <3", "scipy", "pytorch::pytorch 2.1.*", "attrs==23.1"]
    freeze = read("dependencies:\n" + "".join(f"  - {spec}  # why\n" for spec in specs))
    expected = {"numpy": "==1.26.*", "pandas": ">=2,<3", "scipy": ">=0", "torch": "==2.1.*", "attrs": "23.1"}
    assert (chosen(freeze), freeze.python, freeze.is_outline) == (expected, "3.10", True)


@pytest.mark.parametrize(
    ("row", "name", "origin"),
    [
        ("tk 8.6.13 noxft_h1df4ec4_4", "tk", Origin.CONDA_NATIVE),
        ("icu 78.3 py310h44b86e0_2", "icu", Origin.CONDA_NATIVE),
        ("mkl=2023.1.0", "mkl", Origin.CONDA_NATIVE),
        ("libfoo=1.0", "libfoo", Origin.CONDA_UNLIKELY),
        ("unheard-of 1.0 h1df4ec4_4", "unheard-of", Origin.CONDA_UNLIKELY),
        ("libfoo 1.0 py311h1df4ec4_4", "libfoo", Origin.CONDA_LIKELY),
        ("charset-normalizer 3.5.2 h1114479_0", "charset-normalizer", Origin.CONDA),
        ("pytorch 2.1.0 py3.11_cuda12.1_cudnn8.9.2_0 pytorch", "torch", Origin.CONDA),
        ("python-graphviz 0.20 pyh22cad53_0", "graphviz", Origin.CONDA),
        ("tk 0.1.0 pypi_0 pypi", "tk", Origin.INDEX),
    ],
)
def test_condas_names(read, row, name, origin):
    assert [(pin.name, pin.origin) for pin in read(row).pins] == [(name, origin)]


@pytest.mark.parametrize(
    ("text", "python"),
    [
        ("#\n# This file is autogenerated by pip-compile with Python 3.9\n#\na==1", "3.9"),
        ("# by uv:\n#    uv pip compile --python-version 3.12 a.in\na==1", "3.12"),
        ("# by uv:\n#    uv pip compile --universal --python-version 3.8 a.in\na==1", None),
        ("Using Python 3.13.1 environment at: .venv\nPackage Version\na 1", "3.13"),
        ("a @ https://example.org/a-1-cp310-cp310-linux_x86_64.whl", "3.10"),
        ("python 3.10.4 h5f976f7_2\na 1 py_0", "3.10"),
        ("a 1 py311h06a4308_0\nb 1 py311_0\nicu 78 py310h44b86e0_2", "3.11"),
    ],
)
def test_the_interpreter_that_a_file_names(read, text, python):
    assert read(text).python == python


REFUSED = {
    "binary": (b"\x7fELF\2\1\1\0\0" * 9, "is a binary file"),
    "large": (lambda: b"#" * 20_000_001, "the limit for such a file is 20.0 MB"),
    "many lines": ("\n" * 250_001, "the limit is 250,000 lines"),
    "prose": (("word " * 9000 + "\n") * 50, "the limit for such a file is 2.0 MB"),
    "long": ("a==1\n" * 5001, "the limit is 5,000 packages"),
    "wide": ("a" * 50_001, "the limit is 50,000 characters"),
    "deep JSON": ("[" * 100_000, "nested too deeply"),
    "deep marker": ("a==1; " + "(" * 999, "nested too deeply"),
    "deep TOML": ("[[package]]\n" + "a." * 9999 + "b = 1", "nested too deeply"),
    "deep YAML": ("dependencies:\n" + "- " * 9999, "nested too deeply"),
    "cut off": ('version = 1\n[[package]]\nname = "a', "cannot be read: Unterminated string"),
    "wrong shape": (
        "version = 1\n[[package]]\nname = 3",
        "Expected `str`, got `int` - at `$.package[0].name`",
    ),
    "conflict": ("a==1\n<<<<<<< HEAD\nb==1\n=======\nb==2\n>>>>>>> x\n", "merge conflict"),
    "pyproject.toml": ('[project]\nname = "shop"\n', "is not a lock file"),
    "conda-lock": (
        "version: 1\npackage:\n- name: tk\n  version: 8.6.13\n  dependencies: {}\n",
        "is not a lock file",
    ),
    "pixi": (
        "version: 6\npackages:\n- conda: https://example.org/noarch/a-1-py_0.conda\n  size: 1\n",
        "is not a lock file",
    ),
    "other JSON": ('{"cells": []}', "is not a lock file"),
    "a script": ("import widget\nwidget.spin()\npass\n", "is not a lock file"),
    "empty": ("\n", "names no package"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_what_is_no_such_file_is_refused_by_name(read, kind):
    content, words = REFUSED[kind]
    with pytest.raises(Problem) as raised:
        read(content() if callable(content) else content)
    assert str(raised.value).startswith("gööd one") and words in str(raised.value)
    assert raised.value.field == "good"
