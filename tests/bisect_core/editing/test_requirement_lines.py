"""The one reader of requirements files."""

import pytest

from bisect_core.editing.requirement_lines import (
    ConstraintLine,
    IncludeLine,
    IndexLine,
    IndexOption,
    LocationLine,
    OptionLine,
    RequirementLine,
    UnreadableLine,
    read_lines,
)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("widget[fast] >= 1.0 ; python_version > '3'", RequirementLine),
        ("widget @ https://example.org/widget.zip#sha256=00", RequirementLine),
        ("widget==1.0 --config-settings=a=b", RequirementLine),
        ("git+https://example.org/widget@main#egg=widget", LocationLine),
        ("widget-1.0-py3-none-any.whl[fast]", LocationLine),
        ("-e './my prøject@2'", LocationLine),
        (r"wheels\widget", LocationLine),
        ("-rbase.txt", IncludeLine),
        ("--constraint=limits.txt", ConstraintLine),
        ("--no-index", IndexLine),
        ("--pre", OptionLine),
        ("widget 1.0", UnreadableLine),
        ("widget==1 https://me:secret@example.org/", UnreadableLine),
    ],
)
def test_each_kind_of_line(text, kind):
    (line,) = read_lines(f"# first\n\n  {text}  # a remark\n")
    assert type(line) is kind


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_places_hold_through_continuations_hashes_and_comments(newline):
    text = "\ufeff# not continued \\\nwidget>=1, \\\n  <3 \\\n  --hash=sha256:00\n  # via x\ngadget ; os_name != 'a'"
    text = text.replace("\n", newline)
    widget, gadget = read_lines(text)
    assert str(widget.requirement) == "widget<3,>=1"
    assert text[widget.place.start :].startswith("widget")
    assert text[: widget.specifier_end].endswith("<3")
    assert gadget.specifier == ""
    assert text[: gadget.specifier_end].endswith("gadget")


def test_variables_are_filled_in_where_they_are_set():
    (line,) = read_lines('-i "https://${TOKEN}@example.org/${UNSET}"', {"TOKEN": "a#b"})
    assert line.option is IndexOption.INDEX_URL
    assert line.value == "https://a#b@example.org/${UNSET}"
