"""Whether a window can open. Asked first, because Qt aborts when it cannot, and blames the wrong library."""

import ctypes
import importlib.util
import os
import sys
from pathlib import Path

_DEBIAN_PACKAGES = (
    "libglib2.0-0 libegl1 libgl1 libxkbcommon0 libfontconfig1 libdbus-1-3 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0"
)


def obstacle() -> str | None:
    spec = importlib.util.find_spec("PySide6")
    if spec is None or spec.origin is None:
        return "PySide6 is not installed, so there is no window"
    if sys.platform != "linux":
        return None
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    qt = Path(spec.origin).with_name("Qt")
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        return "there is no display for the window; `firstbad run` does the same in the terminal"
    for library in [*qt.glob("lib/libQt6Widgets.so.6"), *qt.glob(f"plugins/platforms/libq{platform}.so")]:
        try:
            ctypes.CDLL(str(library))
        except OSError as error:
            missing = str(error).partition(":")[0]
            return (
                f"the window needs the library {missing}; on Debian or Ubuntu: apt install {_DEBIAN_PACKAGES}"
            )
    if platform == "xcb" and not _display_answers():
        return f"the display {os.environ['DISPLAY']} does not answer, so there is no window"
    return None


def _display_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return not failed
