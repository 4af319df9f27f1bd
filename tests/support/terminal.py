"""The real command on a pseudo-terminal, and the screen that a user would see there."""

import os
import select
import subprocess
import sys
import time

import pyte

from testbed import ENTRY_POINT

CTRL_C = "\x03"
_PATIENCE = 120  # seconds
_ROWS = 40
# Only a process that has the terminal as its controlling one gets a signal from Ctrl-C.
_LOG_IN = "import os, sys; os.login_tty(0); os.execv(sys.executable, [sys.executable, *sys.argv[1:]])"
_SETTINGS_OF_THE_TESTERS_TERMINAL = ("COLUMNS", "LINES", "NO_COLOR", "FORCE_COLOR", "COLORTERM")


class Terminal:
    def __init__(self, arguments, columns=100):
        import termios  # Windows has none, and skips these tests

        self.screen = pyte.HistoryScreen(columns, _ROWS, history=10_000)
        self.received = b""
        self._stream = pyte.ByteStream(self.screen)
        self._fd, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (_ROWS, columns))
        variables = {**os.environ, "TERM": "xterm-256color", "PYTHONUTF8": "1"}
        for name in _SETTINGS_OF_THE_TESTERS_TERMINAL:
            variables.pop(name, None)
        command = [sys.executable, "-c", _LOG_IN, ENTRY_POINT, *arguments]
        self._process = subprocess.Popen(command, stdin=theirs, env=variables)
        os.close(theirs)

    @property
    def lines(self):
        """What has scrolled away, and then what is on the screen."""
        return ["".join(cell.data for cell in row).rstrip() for row in self._rows()]

    @property
    def text(self):
        return "\n".join(self.lines).rstrip()

    @property
    def last_line(self):
        return self.text.rpartition("\n")[2]

    def colour_of(self, words):
        """Return the colour in which these words first appear."""
        for line, row in zip(self.lines, self._rows(), strict=True):
            if words in line:
                return row[line.index(words)].fg
        raise AssertionError(f"{words!r} is not in:\n{self.text}")

    def type(self, keys):
        os.write(self._fd, keys.encode())

    def wait_for(self, *texts):
        """Wait until the terminal shows all of these at once."""
        self.wait_until(lambda: all(text in self.text for text in texts))

    def wait_until(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            assert self._read(deadline), f"the command has ended, with:\n{self.text}"

    def finish(self):
        """Read to the end, and return the exit status."""
        deadline = time.monotonic() + _PATIENCE
        while self._read(deadline):
            pass
        return self._process.wait(_PATIENCE)

    def close(self):
        self._process.kill()
        self._process.wait()
        os.close(self._fd)

    def _rows(self):
        rows = [*self.screen.history.top, *(self.screen.buffer[y] for y in range(_ROWS))]
        columns = range(self.screen.columns)
        for row in rows:
            yield [row[x] for x in columns]

    def _read(self, deadline):
        """Show what the command writes next, or return False if it has closed the terminal."""
        remaining = deadline - time.monotonic()
        assert remaining > 0, f"it never happened:\n{self.text}"
        readable, _, _ = select.select([self._fd], [], [], remaining)
        if not readable:
            return True
        try:
            data = os.read(self._fd, 65536)
        except OSError:  # Linux reports the end as an error
            return False
        self.received += data
        self._stream.feed(data)
        return bool(data)
