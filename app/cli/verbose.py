"""`--verbose`: shows on standard error what the modules log, without any credential."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from app.cli.showing.output import harmless
from app.hunt import credentials
from bisect_core.model.secrets import redact

# Libraries are left out: what they log is of little use here, and may hold the headers of a request.
_OUR_PACKAGES = ("app", "bisect_core", "envs", "kernels_bench")
_LINE_FORMAT = "%(asctime)s.%(msecs)03d %(name)s: %(message)s"


@contextmanager
def logging_to_screen(is_verbose: bool) -> Iterator[None]:
    """Show our modules' log for as long as this lasts, or else keep every log off the screen."""
    # With no handler at all, `logging` would print warnings by itself.
    silence = logging.NullHandler()
    screen = _StandardError()
    screen.setFormatter(_SafeFormatter(_LINE_FORMAT, datefmt="%H:%M:%S"))
    shown = [logging.getLogger(name) for name in _OUR_PACKAGES if is_verbose]

    logging.root.addHandler(silence)
    for logger in shown:
        logger.setLevel(logging.DEBUG)
        logger.addHandler(screen)
    try:
        yield
    finally:
        logging.root.removeHandler(silence)
        for logger in shown:
            logger.setLevel(logging.NOTSET)
            logger.removeHandler(screen)


class _SafeFormatter(logging.Formatter):
    """Filters credentials and escape codes out of the finished text, which includes any traceback."""

    def format(self, record: logging.LogRecord) -> str:
        text = harmless(super().format(record))
        return redact(text, credentials.secrets_in_use())


class _StandardError(logging.StreamHandler[TextIO]):
    """Writes to whatever `sys.stderr` is at the time.

    A live display replaces it with a stream that prints above the display, and not through it.
    """

    def emit(self, record: logging.LogRecord) -> None:
        self.stream = sys.stderr
        super().emit(record)
