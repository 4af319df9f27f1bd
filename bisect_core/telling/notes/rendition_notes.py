"""The words in a written file's rendition. Renditions are saved and compared, so these must not change."""

DAMAGED_FILE = "damaged or half written"


def shape_of(array: str) -> str:
    return f"{array} shape".lstrip()


def dtype_of(array: str) -> str:
    return f"{array} dtype".lstrip()


def row_of(sheet: str, number: int) -> str:
    return f"{sheet} row {number}".lstrip()


def span(first: object, last: object) -> str:
    return f"{first} to {last}"


def weighted_by_place(total: object) -> str:
    return f"by place {total}"
