"""How the bundle's test recognises a symptom in a written file.

It looks at one fact in which the two sides differ, so the noise in the rest of the file does not matter.
"""

import math

from bisect_core.evidence.file_differences import Aspect, FileDifference, Telltale
from bisect_core.model.written_files import FileKind, WrittenFile, is_sampled, portable_path
from bisect_core.report.case import LARGEST_BUNDLED_FILE, Case

_LONGEST_PHRASE = 2000
_SHEETS_OF_A_WORKBOOK = """\
def sheets(name):
    with zipfile.ZipFile(name) as book:
        return [book.read(part) for part in sorted(book.namelist()) if re.match("xl/(work|shared)[sS]", part)]
"""
_LOAD_JSON = """\
try:
    found = json.loads(text)
except ValueError:
    found = [json.loads(line) for line in text.split("\\n") if line.strip()]
"""


def is_bad(case: Case) -> list[str] | None:
    """Return the body of the test's helper, or None if no fact about the file is known to be steady."""
    difference = case.file_difference
    assert difference
    lines = _running(difference.path)
    if difference.good is None:
        return [*lines, "return is_written"]
    if difference.bad is None:
        return [*lines, "return not is_written"]
    looking = _looking(case, difference, difference.good)
    if looking is None:
        return None
    return [
        *lines,
        "if not is_written:",
        "    return True",
        "try:",
        *(f"    {line}" for line in looking),
        "except (LookupError, OSError, TypeError, ValueError) as error:",
        "    print(path, 'is not as expected:', repr(error))",
        "    return True",
    ]


def _running(path: str) -> list[str]:
    """A file that an earlier run left behind must not count, and one of the user's must not be deleted."""
    place = f"os.path.expanduser({path!r})" if path.startswith("~/") else f"os.path.join(HERE, {path!r})"
    return [
        f"path = {place}",
        "os.makedirs(os.path.dirname(path), exist_ok=True)",
        "earlier = os.path.exists(path) and os.stat(path).st_mtime_ns",
        "done = run()",
        "print(done.stdout[-2000:], done.stderr[-2000:])",
        "is_written = os.path.exists(path) and os.stat(path).st_mtime_ns != earlier",
    ]


def _looking(case: Case, difference: FileDifference, good: WrittenFile) -> list[str] | None:
    telltale = difference.content.telltale if difference.content else None
    packages = set.intersection(*({one.name.lower() for one in side.build.packages} for side in case.sides))
    if telltale and (lines := _by_telltale(good, telltale, packages)):
        return lines
    is_bundled = good.content is not None and good.size <= LARGEST_BUNDLED_FILE
    if good.path.lower().endswith(".xlsx") and is_bundled:
        copy = f"os.path.join(HERE, {'good/' + portable_path(good.path)!r})"
        return [*_SHEETS_OF_A_WORKBOOK.splitlines(), f"return sheets(path) != sheets({copy})"]
    if difference.is_steady and not is_sampled(good.digest):
        return [
            "with open(path, 'rb') as stream:",
            f"    return hashlib.sha256(stream.read()).hexdigest() != {good.digest!r}",
        ]
    return None


def _by_telltale(good: WrittenFile, telltale: Telltale, packages: set[str]) -> list[str] | None:
    """Return None where the tested environments have nothing that reads the file."""
    name = good.path.lower()
    match good.kind:
        case FileKind.TABLE if not name.endswith(".xlsx"):
            return [*_reading_text(name), *_in_a_table(name, telltale)]
        case FileKind.JSON:
            return [*_reading_text(name), *_LOAD_JSON.splitlines(), *_in_json(telltale)]
        case FileKind.TEXT | FileKind.LOG if len(str(telltale.address[0])) <= _LONGEST_PHRASE:
            return [*_reading_text(name), f"return text.count({telltale.address[0]!r}) != {telltale.good}"]
        case FileKind.ARRAY if "numpy" in packages and not name.endswith(".safetensors"):
            return _in_an_array(name, telltale)
        case FileKind.IMAGE if "pillow" in packages:
            return _in_a_picture(telltale)
    return None


def _reading_text(name: str) -> list[str]:
    opener = "gzip.open" if name.endswith(".gz") else "open"
    return [
        f"with {opener}(path, 'rt', encoding='utf-8-sig', errors='replace') as stream:",
        "    text = stream.read()",
    ]


def _in_a_table(name: str, telltale: Telltale) -> list[str]:
    delimiter = r"'\t'" if ".tsv" in name else r"max(',;\t', key=text.partition('\n')[0].count)"
    lines = [f"found = [row for row in csv.reader(io.StringIO(text), delimiter={delimiter}) if row]"]
    if telltale.aspect is Aspect.SHAPE:
        return [*lines, f"return len(found) != {telltale.good}"]
    if telltale.good is Ellipsis:
        row, column = telltale.address
        return [*lines, f"return len(found[{row}]) > {column}"]
    return [*lines, _unlike_good(_subscripts("found", telltale.address), telltale)]


def _in_json(telltale: Telltale) -> list[str]:
    value = _subscripts("found", telltale.address)
    if telltale.good is Ellipsis:
        return ["try:", f"    {value}", "except (LookupError, TypeError):", "    return False", "return True"]
    return [_unlike_good(value, telltale)]


def _in_an_array(name: str, telltale: Telltale) -> list[str]:
    member, *index = telltale.address
    # A dot parts an archive's member from a field of its records, unless it is in the member's own name.
    lines = ["import numpy", "found = numpy.load(path)"]
    if member and name.endswith(".npz") and "." in str(member):
        lines += [
            f"for key in [{member!r}] if {member!r} in found else {str(member).split('.')!r}:",
            "    found = found[key]",
        ]
    elif member:
        lines.append(f"found = {_subscripts('found', tuple(str(member).split('.')))}")
    match telltale.aspect:
        case Aspect.SHAPE:
            return [*lines, f"return found.shape != {telltale.good}"]
        case Aspect.DTYPE:
            return [*lines, f"return found.dtype.name != {telltale.good!r}"]
    return [*lines, _unlike_good(f"found[{tuple(index)}].item()", telltale)]


def _in_a_picture(telltale: Telltale) -> list[str]:
    frame, *place = telltale.address
    lines = ["from PIL import Image", "found = Image.open(path)"]
    if frame:
        lines.append(f"found.seek({frame})")
    if telltale.aspect is Aspect.SHAPE:
        return [*lines, f"return found.size != {telltale.good}"]
    x, y, *channel = place
    value = f"found.getpixel(({x}, {y}))"
    if channel:
        value = f"found.convert('RGBA').getpixel(({x}, {y})){channel}"
    return [*lines, _unlike_good(value, telltale)]


def _subscripts(name: str, address: tuple[str | int, ...]) -> str:
    return name + "".join(f"[{step!r}]" for step in address)


def _unlike_good(value: str, telltale: Telltale) -> str:
    """A number may be off by half the way to the bad one, which forgives another machine's last digits."""
    try:
        good = float(str(telltale.good))
        tolerance = abs(float(str(telltale.bad)) - good) / 2
    except ValueError:
        tolerance = 0
    if 0 < tolerance < math.inf:
        return f"return not abs(float({value}) - {good!r}) < {tolerance!r}"
    if isinstance(telltale.good, str | list):
        return f"return {value} != {telltale.good!r}"
    return f"return repr({value}) != {repr(telltale.good)!r}"
