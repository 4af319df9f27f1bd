"""Finds out whether a window can open. Qt itself aborts when it cannot, and blames the wrong library."""

import ctypes
import importlib.util
import logging
import os
import sys
from pathlib import Path

from bisect_core.telling.notes import machine_notes

logger = logging.getLogger(__name__)


def obstacle() -> str | None:
    """Return why no window can open, or None if one can."""
    spec = importlib.util.find_spec("PySide6")
    if spec is None or spec.origin is None:
        return machine_notes.no_qt()
    if sys.platform != "linux":
        return None

    platform = _qt_platform()
    uses_x11 = platform == "xcb"
    display = os.environ.get("DISPLAY", "")
    if uses_x11 and not display:
        return machine_notes.no_display()
    if library := _missing_library(Path(spec.origin).with_name("Qt"), platform):
        return machine_notes.missing_library(library)
    if uses_x11 and not _x_server_answers():
        return machine_notes.silent_display(display)
    return None


def _qt_platform() -> str:
    """Return the name of the platform plug-in that Qt will choose."""
    if chosen := os.environ.get("QT_QPA_PLATFORM"):
        return chosen
    if os.environ.get("WAYLAND_DISPLAY"):
        return "wayland"
    return "xcb"


def _missing_library(qt_folder: Path, platform: str) -> str | None:
    """Load Qt's widgets and its plug-in, and return the first system library that they lack."""
    for pattern in ("lib/libQt6Widgets.so.6", f"plugins/platforms/libq{platform}.so"):
        for library in qt_folder.glob(pattern):
            try:
                ctypes.CDLL(str(library))
            except OSError as error:
                logger.debug("Cannot load %s: %s", library, error)
                # The dynamic loader's message starts with the name of the file that it did not find.
                return str(error).partition(":")[0]
    return None


def _x_server_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    has_failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return not has_failed
