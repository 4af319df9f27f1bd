"""The first value that differs."""

from dataclasses import dataclass

from bisect_core.model.runs import Verdict


@dataclass(frozen=True, kw_only=True)
class Contrast:
    """How a value differs between the two sides."""

    part: str = ""  # the item, column or attribute that differs, such as `['loss']`
    good: str  # its type, its shape and a little of its content
    bad: str
    gap: float | None = None  # the largest between two numbers at the same place
    gap_is_lower_bound: bool = False
    is_rounding: bool = False
    varies_on: Verdict | None = None  # the side on which it is not the same from run to run


@dataclass(frozen=True, kw_only=True)
class LayerDivergence(Contrast):
    """The first layer of a torch model whose inputs agree and whose outputs do not."""

    name: str  # its path, from the variable that holds the model
    kind: str
    call: int = 1  # which of the layer's calls in one statement
    weights_differ: bool = False


@dataclass(frozen=True, kw_only=True)
class Divergence(Contrast):
    line: int
    name: str  # a variable, `f()` for what a function returns, or a layer where no variable holds its output
    file: str = ""  # or a notebook's cell
    text: str = ""  # of the line
    turn: int = 1  # which pass of its loop, or call of its function
    skipped_turns: bool = False  # it may have parted in an earlier pass, which was not followed
    is_used: bool = True  # the statement that fails or prints was seen to depend on it
    follows_noise: bool = False  # it is computed from numbers that differ from run to run
    runs: int = 0  # on each side
    layer: LayerDivergence | None = None
