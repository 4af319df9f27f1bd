"""How a file of the good side differs from that of the bad side."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from bisect_core.model.written_files import WrittenFile

MOST_MISMATCHES = 200  # that are listed; all are counted

# The way to a value. It has the row and the column of a table, the keys of JSON, the name and the index of
# an array, or the frame, x, y and channel of a picture.
Address = tuple[str | int, ...]


class Unit(StrEnum):
    ROW = "row"
    VALUE = "value"
    PIXEL = "pixel"
    LINE = "line"


class Aspect(Enum):
    VALUE = auto()
    SHAPE = auto()  # the rows of a table, the shape of an array or the size of a picture
    DTYPE = auto()
    PHRASE = auto()  # how often the text at the address occurs


@dataclass(frozen=True)
class Mismatch:
    """A place where the sides differ, as it is shown. A side that lacks the place has None."""

    place: str
    good: str | None
    bad: str | None


@dataclass(frozen=True)
class NumericGap:
    place: str
    good: float
    bad: float

    @property
    def size(self) -> float:
        return abs(self.bad - self.good)


@dataclass(frozen=True)
class Telltale:
    """One fact by which a test can tell the two files apart."""

    aspect: Aspect
    address: Address
    good: object
    bad: object


@dataclass(frozen=True)
class Pictures:
    """Three PNG files."""

    good: bytes
    bad: bytes
    difference: bytes


@dataclass(frozen=True, kw_only=True)
class ContentDifference:
    unit: Unit
    differing: int
    total: int
    mismatches: tuple[Mismatch, ...]  # the most telling first
    gap: NumericGap | None = None  # the largest
    telltale: Telltale | None = None
    pictures: Pictures | None = None
    omits_noise: bool = False  # places that differ between runs of the good side were left out
    is_only_noise: bool = False  # there are no others, so those are listed


@dataclass(frozen=True, kw_only=True)
class FileDifference:
    path: str
    good: WrittenFile | None  # with its content, if that was kept
    bad: WrittenFile | None
    is_symptom: bool
    is_steady: bool  # the good side writes the very same bytes in each run
    content: ContentDifference | None  # None if only one side writes it
