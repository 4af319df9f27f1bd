"""Was the change announced?"""

import pytest

from tests.support.widget import ENDS


@pytest.mark.parametrize(
    ("warning", "is_announced"),
    [
        ("spin() is deprecated and will be removed in 1.1", True),
        ("spin() with no speed is deprecated and will be removed in 3.0", False),
        ("the colour option is deprecated", False),
        ("widget.paint is deprecated; see https://example.invalid/spin/paint", False),
    ],
)
def test_only_a_warning_of_this_very_change_is_quoted(index, firstbad, warning, is_announced):
    warns = f"import warnings\ndef spin():\n    warnings.warn({warning!r}, DeprecationWarning)\n    return 0"
    index.history(warns, "", links=["Changelog, https://example.invalid/changes"])
    result = firstbad.run(*ENDS)
    assert bool(result["deprecation"]) == is_announced == result["advice"].startswith("Migrate")
    if is_announced:
        assert result["deprecation"] == {
            "category": "DeprecationWarning",
            "message": warning,
            "changelog": "https://example.invalid/changes",
        }
