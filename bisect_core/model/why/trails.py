"""What a run reports of the values that the script's own statements leave."""

from dataclasses import dataclass, field
from enum import StrEnum


@dataclass(frozen=True)
class Part:
    """A value, or one of its items, columns or public attributes."""

    path: str  # from the value to here, such as `['loss'].mean`
    form: str  # its type and shape
    shown: str = ""
    digest: int = 0  # of its content
    exact: int = 0  # the same, without the finite floats
    rounding: float = 0  # the share of its largest number up to which a gap is only in the last digits
    numbers: tuple[float, ...] = ()
    is_sampled: bool = False  # `numbers` can only understate a gap
    blend: float = 0  # of all the numbers, where they are sampled


class Role(StrEnum):
    ENTERS = "enters"  # a function's arguments arrive
    PRINTS = "prints"
    ACTS = "acts"  # an expression that is there for its effect
    RAISES = "raises"
    CATCHES_UP = "catches-up"  # the last pass of a loop, after some that were not followed


@dataclass(frozen=True)
class Move:
    """One statement, carried out once."""

    key: str  # the same in each run that goes this way
    file: str
    line: int
    text: str = ""
    turn: int = 0  # how often its loop or its function came here before
    roles: tuple[Role, ...] = ()
    values: dict[str, str] = field(default_factory=dict)  # the name of each variable's summary afterwards
    uses: tuple[tuple[str, str], ...] = ()  # an earlier move and one of its variables, or "" for them all
    guard: str = ""  # the move of the `if`, the loop or the `with` around it
    callback: str = ""  # shared by the moves of a function that a library calls on behalf of one move


@dataclass(frozen=True)
class LayerCall:
    """One call of a torch module. The last three fields name summaries."""

    name: str
    kind: str
    move: str
    turn: int
    inputs: str
    weights: str
    outputs: str


@dataclass(frozen=True)
class Trail:
    """The moves and the layers are in the order in which they ended."""

    moves: tuple[Move, ...] = ()
    layers: tuple[LayerCall, ...] = ()
    summaries: dict[str, tuple[Part, ...]] = field(default_factory=dict)
    is_cut: bool = False  # the script went on unwatched
