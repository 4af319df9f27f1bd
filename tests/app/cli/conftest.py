"""The fixtures that the command line's tests share."""

import sys

import pytest

from tests.support.terminal import Terminal


@pytest.fixture
def on_terminal(folder):
    """Start the command on a terminal of its own, in the user's folder."""
    if sys.platform == "win32":
        pytest.skip("needs a pseudo-terminal")
    started = []

    def start(*arguments, **options):
        started.append(Terminal(arguments, **options))
        return started[-1]

    yield start
    for terminal in started:
        terminal.close()
