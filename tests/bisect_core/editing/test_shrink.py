"""Cutting a script down to what shows the bug."""

import pytest

from bisect_core.editing import reduction


def long_script():
    needed = [
        "import widget",
        "speed = 3",
        "options = {'speed': speed}",
        "turns = widget.spin(**options)",
        "print('turns', turns)",
    ]
    lines = []
    for block, line in enumerate(needed):
        lines += [
            f"def helper_{block}(x):",
            "    if x:",
            "        return x + 1",
            "    return 0",
            "",
            f"total_{block} = 0",
        ]
        for step in range(11):
            lines += [
                f"for i in range({step}):",
                f"    total_{block} += helper_{block}(i)",
                f"print(total_{block}, {step})",
            ]
        lines += ["if True:", "    unused = 1", f"    {line}"] if block == 3 else [line]
    return "\n".join(lines) + "\n"


def runs_of_the_bad_side(result):
    """The good side's count grows with the control runs, which are of the whole script."""
    return next(probe["runs"] for probe in result["probes"] if probe["candidate"] == "1.1")


@pytest.mark.parametrize(
    "wrong", ["return speed + 2", "raise ValueError(speed)"], ids=["output", "exception"]
)
def test_200_lines_shrink_to_those_that_matter(index, firstbad, folder, wrong):
    index.history("def spin(speed):\n    return speed", f"def spin(speed):\n    {wrong}")
    before = runs_of_the_bad_side(firstbad.hunt(script=long_script()))
    done = firstbad("shrink", "last", "--out", "small.py")
    small = (folder / "small.py").read_text()
    assert len(long_script().splitlines()) >= 200
    assert len(small.splitlines()) <= 5, small
    assert done.stderr.count(" s)\n") < 300
    assert (folder / "repro.py").read_text() == long_script()
    assert runs_of_the_bad_side(firstbad.json("show", "last")) == before
    assert small in firstbad("report", "last", "--out", "bundle").stdout
    assert "helper_0" in firstbad("report", "last", "--original").stdout
    assert firstbad.regression_tests("1.0", "1.1") == (0, 1)
    assert "never changed" in firstbad.refusal("shrink", "last", "--out", "repro.py")


def test_a_cut_keeps_lines_where_they_were():
    script = "@staticmethod\ndef f():\n    pass\ntry:\n    a = 1\n    boom()\nexcept KeyError:\n    pass\nelse:\n    b = 2\n"
    cuts = reduction.cuts(script)
    cut = next(cuts)
    with pytest.raises(StopIteration) as stop:
        while True:
            cut = cuts.send(cut.split("\n")[5].strip() == "boom()")
    assert stop.value.value == "boom()\n"
