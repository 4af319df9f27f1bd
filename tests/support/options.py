"""A value for every declared option, so that the tests of drift cover a new one without being told of it."""

from bisect_core.model.options import Shape, declared
from bisect_core.model.request import Request

OPTIONS = declared(Request)
WORKED_OUT = {
    "imported",
    "optional",
    "alternatives",
    "is_guessed",
    "is_variant_ours",
    "ends_are_environments",
}  # each time that a hunt starts
AWKWARD = """-x "it's" $HOME café;*"""


def sample(one, folder):
    """Return a value other than the option's default, as awkward to quote as the option allows."""
    particular = {
        "package": "widget[extra]",
        "folder": str(folder),
        "versions": ("1.0", "wheels/a b.whl"),
        "gpus": ("0,1", "2"),
    }
    by_shape = {
        Shape.SWITCH: not one.default,
        Shape.TEXT: AWKWARD,
        Shape.INTEGER: 7,
        Shape.DECIMAL: 0.75,
        Shape.WORDS: (AWKWARD, "--", "", "plain"),
        Shape.VARIABLES: {"GREETING": f"a={AWKWARD}", "EMPTY": ""},
    }
    return particular.get(one.name, by_shape[one.shape])
