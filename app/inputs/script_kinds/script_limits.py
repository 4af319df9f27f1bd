"""How large a script may be. It may be nested as deeply as Python itself can compile."""

import re
from pathlib import Path

from bisect_core.telling.problems import input_problems, system_problems
from envs.system import files

MOST_CODE_BYTES = 5 * 10**6
MOST_NOTEBOOK_BYTES = 150 * 10**6  # with its outputs

_SAMPLE_LENGTH = 4096
_CONTROL_CHARACTER = re.compile(r"[\x01-\x06\x0e-\x19\x1c-\x1f]")  # a terminal leaves bells and escapes
_MOST_CONTROL_SHARE = 0.02


def read_within(path: Path) -> bytes:
    """Return the content of a file, having read no more than is allowed even of a pipe or a device."""
    most = MOST_NOTEBOOK_BYTES if path.suffix.lower() == ".ipynb" else MOST_CODE_BYTES
    try:
        with path.open("rb") as file:
            is_too_large = path.stat().st_size > most
            data = b"" if is_too_large else file.read(most + 1)
    except OSError as error:
        raise system_problems.cannot_read(str(path), error.strerror, "script") from None
    if is_too_large or len(data) > most:
        raise input_problems.script_too_large(path.name, most)
    if len(data) > MOST_CODE_BYTES:
        # Decoding all of a binary file would take seconds.
        check_code(files.decode(data[:_SAMPLE_LENGTH]), path.name)
    return data


def check_code(text: str, name: str) -> None:
    """Raise a Problem if the text is too long for a script, or is what a binary file decodes to."""
    if len(text) > MOST_CODE_BYTES:
        raise input_problems.too_much_code(name, MOST_CODE_BYTES)
    sample = text[:_SAMPLE_LENGTH]
    controls = len(_CONTROL_CHARACTER.findall(sample))
    if "\0" in text or controls > max(_MOST_CONTROL_SHARE * len(sample), 1):
        raise input_problems.script_is_binary(name)
